//! JSON that a guest hands to the host.

use serde_json::Value;
use testlab_contract::{Failure, json_size};

use crate::component::Component;

impl Component {
    pub(crate) fn check_parsed_size(&self, text: &str) -> Result<(), Failure> {
        if json_size::exceeds(text.as_bytes(), self.limits().guest_memory_bytes) {
            return Err(self.out_of_memory());
        }
        Ok(())
    }

    /// `what` names the text in a failure, as in "an output".
    pub(crate) fn parse(&self, text: &str, what: &str) -> Result<Value, Failure> {
        self.check_parsed_size(text)?;
        serde_json::from_str(text).map_err(|error| self.fault(format_args!("gave {what} that is not JSON: {error}")))
    }

    pub(crate) fn parse_optional(&self, text: Option<String>, what: &str) -> Result<Option<Value>, Failure> {
        text.map(|text| self.parse(&text, what)).transpose()
    }
}
