//! Which operations and responses of an API file a run exercised.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ApiCoverage {
    pub id: String,
    pub title: String,
    pub version: String,
    pub sha256: String,
    /// All of them, in the file's order.
    pub operations: Vec<OperationCoverage>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OperationCoverage {
    pub id: Option<String>,
    /// Such as `GET /parts/{id}`.
    pub route: String,
    /// The documented ones that an answer matched.
    pub exercised: Vec<String>,
    pub unexercised: Vec<String>,
    /// The statuses that came and that the file does not document.
    pub undocumented: Vec<u16>,
}

impl OperationCoverage {
    pub fn is_exercised(&self) -> bool {
        !self.exercised.is_empty() || !self.undocumented.is_empty()
    }
}

impl ApiCoverage {
    /// Such as "2 of 9 operations and 3 of 40 responses".
    pub fn summary(&self) -> String {
        let (all, count) =
            (&self.operations, |of: fn(&OperationCoverage) -> usize| self.operations.iter().map(of).sum::<usize>());
        let (seen, unseen) = (count(|it| it.exercised.len()), count(|it| it.unexercised.len()));
        format!(
            "{} of {} operations and {seen} of {} responses",
            count(|it| it.is_exercised().into()),
            all.len(),
            seen + unseen
        )
    }
}
