//! JSON that a guest hands to the host.

use serde_json::Value;
use testlab_contract::Failure;

use crate::component::Component;

/// About what the host needs for one parsed value, which the guest can spell in two bytes.
const BYTES_PER_VALUE: usize = 64;

impl Component {
    pub(crate) fn check_parsed_size(&self, text: &str) -> Result<(), Failure> {
        let limit = usize::try_from(self.limits().guest_memory_bytes).unwrap_or(usize::MAX);
        if text.len() > limit / BYTES_PER_VALUE && parsed_size(text) > limit {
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

/// Estimates the memory that parsing would take, before any is taken.
pub(crate) fn parsed_size(text: &str) -> usize {
    let (mut values, mut in_string, mut escaped) = (1_usize, false, false);
    for byte in text.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values.saturating_mul(BYTES_PER_VALUE).saturating_add(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_punctuation_outside_strings_counts_as_values() {
        assert_eq!(parsed_size("[0,0,0]"), 4 * BYTES_PER_VALUE + 7);
        assert_eq!(parsed_size(r#""[\",,""#), BYTES_PER_VALUE + 7);
    }
}
