use testlab_sdk::prelude::*;

/// A longer value is left out, not cut: the masker would not recognise half a secret.
const LONGEST_PRINTED: usize = 64 * 1024;

/// Prints a value, with its secrets masked, and gives it as the output.
#[derive(Deserialize, JsonSchema)]
pub struct Log {
    /// What to print.
    #[serde(default)]
    value: Json,
    /// The label to print it under; by default, the step's id.
    #[serde(default)]
    message: String,
}

impl Step for Log {
    const ID: &str = "util/log";
    type Output = Json;

    fn run(self) -> Result<Json> {
        let label = if self.message.is_empty() { context::get().step_id } else { self.message };
        let shown = match self.value.as_str() {
            json if json.len() > LONGEST_PRINTED => format!("({} bytes, too long to print)", json.len()),
            json => self.value.text().unwrap_or_else(|| json.to_owned()),
        };
        trace::info(&format!("{label}: {shown}"));
        Ok(self.value)
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn printed(with: Value) -> String {
        let host = TestHost::new();
        assert_eq!(host.run::<Log>(with.clone()).unwrap(), with["value"]);
        host.logs().remove(0).1
    }

    #[test]
    fn prints_under_the_message_or_the_step_id() {
        assert_eq!(printed(json!({"message": "part", "value": "a \"b\""})), "part: a \"b\"");
        assert_eq!(printed(json!({"value": {"n": [1, 2.0]}})), r#"step: {"n":[1,2.0]}"#);
        assert_eq!(printed(json!({})), "step: null");
    }

    #[test]
    fn a_huge_value_is_output_but_not_printed() {
        assert_eq!(printed(json!({"value": "x".repeat(LONGEST_PRINTED)})), "step: (65538 bytes, too long to print)");
    }
}
