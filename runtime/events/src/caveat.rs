//! What keeps a verdict from being a clean one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caveat {
    pub kind: CaveatKind,
    /// What it is about: test files, variables, criteria, steps or places.
    pub names: Vec<String>,
    /// What the kind means.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CaveatKind {
    Skipped,
    Partial,
    Overridden,
    Incomplete,
    Paused,
    HiddenOrigin,
    NoChecks,
    Doubtful,
    Replay,
    /// The run failed, but none of its failures is the system's.
    CouldNotTest,
    /// In a session, a test was played more than once.
    Repeated,
    /// From a later release.
    #[serde(other)]
    Other,
}

impl Caveat {
    pub fn new(kind: CaveatKind, names: Vec<String>) -> Self {
        Self { kind, names, text: kind.words().1.to_owned() }
    }
}

impl CaveatKind {
    /// Those that a pass of a real system can have.
    pub const OF_A_RUN: [Self; 8] = [
        Self::Skipped,
        Self::Partial,
        Self::Overridden,
        Self::Incomplete,
        Self::Paused,
        Self::HiddenOrigin,
        Self::NoChecks,
        Self::Doubtful,
    ];

    pub fn as_str(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Skipped => ("skipped", "The operator skipped tests."),
            Self::Partial => ("partial", "Tests were left out, so this is no verdict on the whole TCK."),
            Self::Overridden => (
                "overridden",
                "The operator set variables that are no inputs of the TCK. If one is meant to be set, declare it with \
                 `source: input`.",
            ),
            Self::Incomplete => {
                ("incomplete", "A criterion did not pass, or checks were skipped or failed in teardown.")
            }
            Self::Paused => ("paused", "The run was paused, which stops its clocks and its mocks."),
            Self::HiddenOrigin => {
                ("hidden_origin", "A mask covers where a call went, as when an address is also given as a key.")
            }
            Self::NoChecks => ("no_checks", "The run evaluated no check."),
            Self::Doubtful => ("doubtful", "Checks or steps passed in a way that may be an accident."),
            Self::CouldNotTest => (
                "could_not_test",
                "No failure is one of the system under test: each comes from the set-up, the TCK or the player.",
            ),
            Self::Replay => ("replay", "This is a replay of recorded replies. No system was tested."),
            Self::Repeated => ("repeated", "Tests were played again, and only their latest attempts count."),
            Self::Other => ("other", ""),
        }
    }
}

/// One requirement of a standard, such as a CAC, and how the run covered it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Criterion {
    /// The extension key that names it, such as `cac`.
    pub key: String,
    pub id: String,
    pub status: Coverage,
    /// Why some of its checks did not run.
    pub reasons: Vec<String>,
}

impl Criterion {
    pub fn unchecked(key: &str, id: &str) -> Self {
        Self { key: key.to_owned(), id: id.to_owned(), ..Self::default() }
    }

    pub fn is_met(&self) -> bool {
        matches!(self.status, Coverage::Passed | Coverage::Warning)
    }

    /// By key, and then with numbers in their order: `CAC-9` before `CAC-10`.
    pub fn natural_order(&self, other: &Self) -> std::cmp::Ordering {
        self.key.cmp(&other.key).then_with(|| alphanumeric_sort::compare_str(&self.id, &other.id))
    }
}

/// When results are combined, the later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Coverage {
    #[default]
    Unchecked,
    Passed,
    /// Only soft checks failed.
    Warning,
    /// A step or a test that names it did not run to its end.
    Incomplete,
    Failed,
}

impl Coverage {
    pub fn of_check(passed: bool, severity: crate::Severity) -> Self {
        match (passed, severity) {
            (true, _) => Self::Passed,
            (false, crate::Severity::Soft) => Self::Warning,
            (false, crate::Severity::Hard) => Self::Failed,
        }
    }
}
