//! The built-in `cac` extension.

use testlab_sdk::contract::KeyRole;
use testlab_sdk::prelude::*;

testlab_sdk::export! {
    name: "cac",
    summary: "Ties tests, steps and checks to the conformity assessment criteria of a standard.",
    keys: [Criteria],
}

/// The criteria that this covers, each as `STANDARD:VERSION:ID`. The standard and its version must be listed under
/// `metadata.standards`.
#[derive(Deserialize, JsonSchema)]
struct Criteria(Vec<String>);

impl Key for Criteria {
    const NAME: &str = "cac";
    const PLACES: &[KeyPlace] = &[KeyPlace::Test, KeyPlace::Step, KeyPlace::Check];
    const ROLE: Option<KeyRole> = Some(KeyRole::Criteria);

    fn check(self, metadata: &Value) -> Vec<Finding> {
        let standards = metadata["standards"].as_array().into_iter().flatten();
        let listed: Vec<_> =
            standards.map(|entry| format!("{}:{}", text(&entry["id"]), text(&entry["version"]))).collect();
        self.0.iter().filter_map(|criterion| fault(criterion, &listed)).map(Finding::error).collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn fault(criterion: &str, listed: &[String]) -> Option<String> {
    let parts: Vec<_> = criterion.split(':').collect();
    if parts.len() != 3 || parts.contains(&"") || criterion.contains(char::is_whitespace) {
        return Some(format!("the criterion `{criterion}` must be STANDARD:VERSION:ID, three parts with no spaces"));
    }
    let standard = parts[..2].join(":");
    let others = if listed.is_empty() { String::new() } else { format!(", or name one of {}", listed.join(", ")) };
    (!listed.contains(&standard))
        .then(|| format!("the criterion `{criterion}` names {standard}; add that to `metadata.standards`{others}"))
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn faults(criteria: &[&str]) -> Vec<Finding> {
        let metadata = json!({"standards": [{"id": "CX-2", "version": "v1"}, {"id": "CX-7", "version": 2.0}]});
        TestHost::new().check::<Criteria>(json!(criteria), metadata)
    }

    #[test]
    fn a_listed_standard_passes_even_if_its_version_is_a_number() {
        assert_eq!(faults(&["CX-2:v1:A", "CX-7:2.0:B"]), []);
    }

    #[test]
    fn each_bad_criterion_is_named() {
        let bad = ["cx-2:v1:A", "CX-7:2:B", "CX-2:v1", "CX-2:v1:", "CX-2:v1:A:B", "CX-2:v1:A B"];
        let faults = faults(&bad);
        assert_eq!(faults.len(), bad.len());
        for (fault, criterion) in faults.iter().zip(bad) {
            assert!(!fault.warning && fault.message.contains(criterion), "{fault:?}");
        }
    }

    #[test]
    fn with_no_standards_the_remedy_is_to_add_one() {
        let faults = TestHost::new().check::<Criteria>(json!(["A:1:x"]), json!({}));
        assert_eq!(faults, [Finding::error("the criterion `A:1:x` names A:1; add that to `metadata.standards`")]);
    }
}
