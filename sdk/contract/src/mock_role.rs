use serde::{Deserialize, Serialize};

/// What a step does with mocks. It tells the compiler whether tests that run side by side would get in each other's way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum MockRole {
    /// It opens one mock.
    Endpoint {
        /// The parameter that holds the mock's path.
        path_parameter: String,
        /// The parameter that names a variable for the mock's URL.
        #[serde(default)]
        url_parameter: Option<String>,
        /// The members of the output that hold the mock's URL, or its start.
        #[serde(default)]
        url_outputs: Vec<String>,
    },
    /// It stands in for a whole service, at paths of its own choice, and gives no URL.
    StandIn,
    /// It waits for a call to a mock.
    Wait {
        /// The parameter that holds the mock, as an object with its `path`.
        mock_parameter: String,
    },
    /// It only looks up a mock that another step opened.
    Lookup,
}

impl MockRole {
    /// The names of the parameters that this role refers to.
    pub fn parameters(&self) -> Vec<&String> {
        match self {
            Self::Endpoint { path_parameter, url_parameter, .. } => {
                std::iter::once(path_parameter).chain(url_parameter).collect()
            }
            Self::StandIn | Self::Lookup => Vec::new(),
            Self::Wait { mock_parameter } => vec![mock_parameter],
        }
    }
}
