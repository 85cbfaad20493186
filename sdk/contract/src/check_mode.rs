use serde::{Deserialize, Serialize};

/// The rules by which a run judges its checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckMode {
    /// The language's inherited rules. A check that passes only by them is doubtful.
    #[default]
    Loose,
    /// The manifest says `checks: exact`.
    Exact,
    /// The operator asked for exact rules on a loose TCK, so a check must pass by both.
    Both,
}

impl CheckMode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Loose => "loose",
            Self::Exact => "exact",
            Self::Both => "both",
        }
    }

    /// Whether what fails by exact rules fails the run.
    pub fn enforces_exact(self) -> bool {
        self != Self::Loose
    }
}
