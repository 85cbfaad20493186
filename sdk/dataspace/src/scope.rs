use testlab_sdk::prelude::*;

/// The prefix that keeps one run's assets, policies and contract definitions apart from everything else in a connector.
#[derive(Clone, Debug)]
pub struct Scope(String);

impl Scope {
    /// `testlab:RUN_ID:`.
    pub fn current() -> Self {
        Self(format!("testlab:{}:", context::get().run_id))
    }

    /// The prefix itself.
    pub fn prefix(&self) -> &str {
        &self.0
    }

    /// `id` with the prefix, unless it is empty or has it already.
    pub fn apply(&self, id: &str) -> String {
        if id.is_empty() || id.starts_with(&self.0) { id.to_owned() } else { format!("{}{id}", self.0) }
    }

    /// The id of something new: `id`, else a UUID, with the prefix.
    pub fn new_id(&self, id: Option<&str>) -> String {
        match id {
            Some(id) if !id.is_empty() => self.apply(id),
            _ => self.apply(&random::uuid()),
        }
    }
}
