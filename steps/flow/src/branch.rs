use testlab_sdk::prelude::*;

const OPERATORS: [&str; 24] = [
    "not_null",
    "is_null",
    "not_empty",
    "equals",
    "not_equals",
    "contains",
    "not_contains",
    "is_in",
    "matches_regex",
    "one_of",
    "none_of",
    "has_key",
    "not_has_key",
    "gt",
    "gte",
    "lt",
    "lte",
    "length_equals",
    "length_gt",
    "length_lt",
    "between",
    "is_absent",
    "unique",
    "is_type",
];

/// Runs one of two lists of steps, by whether its conditions hold.
#[derive(Deserialize, JsonSchema)]
pub struct If {
    /// What to test.
    #[schemars(length(min = 1))]
    conditions: Vec<Condition>,
    /// Whether all conditions must hold, or any one.
    #[serde(default, rename = "match")]
    matching: Match,
    /// The steps to run if they hold.
    #[schemars(length(min = 1))]
    then: Steps<nested::Branch>,
    /// The steps to run if they do not.
    #[serde(default, rename = "else")]
    otherwise: Steps<nested::Branch>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Condition {
    /// The value to test, usually a reference.
    input: Json,
    /// A path into `input`.
    path: String,
    /// An operator, as in checks.
    #[schemars(extend("enum" = OPERATORS))]
    operator: String,
    /// The operand; `[min, max]` for `between`.
    value: Json,
}

impl Default for Condition {
    fn default() -> Self {
        Self { input: Json::default(), path: String::new(), operator: "not_null".into(), value: Json::default() }
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Match {
    #[default]
    All,
    Any,
}

#[derive(Serialize, JsonSchema)]
pub struct Branched {
    /// Whether the conditions held.
    condition_result: bool,
    /// The list that ran; `none` if they did not hold and there is no `else`.
    branch_taken: Taken,
    /// The output of each step that ran.
    outputs: Vec<Json>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Taken {
    Then,
    Else,
    None,
}

impl Step for If {
    const ID: &str = "flow/if";
    type Output = Branched;

    fn run(self) -> Result<Branched> {
        let results = self.conditions.iter().map(Condition::holds).collect::<Result<Vec<_>>>()?;
        let condition_result = match self.matching {
            Match::All => !results.contains(&false),
            Match::Any => results.contains(&true),
        };
        let (branch_taken, steps) = match condition_result {
            true => (Taken::Then, self.then),
            false if self.otherwise.is_empty() => (Taken::None, self.otherwise),
            false => (Taken::Else, self.otherwise),
        };
        Ok(Branched { condition_result, branch_taken, outputs: steps.run()? })
    }
}

impl Condition {
    fn holds(&self) -> Result<bool> {
        let path = Some(self.path.as_str()).filter(|path| !path.is_empty());
        expressions::holds(&self.input, path, &self.operator, &self.value)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use testlab_sdk::testing::TestHost;

    use super::*;

    fn run(with: Value) -> Result<Value> {
        TestHost::new()
            .on_holds(testlab_language::holds)
            .on_nested(|list, position, _| match position {
                2 => Err(Failure::connector("third step")),
                _ => Ok(json!(format!("{list} {position}"))),
            })
            .run::<If>(with)
    }

    #[test]
    fn runs_then_when_all_conditions_hold() {
        let conditions =
            json!([{"input": 0}, {"input": {"n": 3}, "path": "n", "operator": "between", "value": [1, 3]}]);
        assert_eq!(
            run(json!({"conditions": conditions, "then": [{}, {}], "else": [{}]})).unwrap(),
            json!({"condition_result": true, "branch_taken": "then", "outputs": ["then 0", "then 1"]})
        );
    }

    #[test]
    fn one_true_condition_is_enough_only_for_any() {
        let mut with = json!({"conditions": [{"input": 1}, {}], "then": [{}]});
        assert_eq!(
            run(with.clone()).unwrap(),
            json!({"condition_result": false, "branch_taken": "none", "outputs": []})
        );
        with["else"] = json!([{}]);
        assert_eq!(run(with.clone()).unwrap()["outputs"], json!(["else 0"]));
        with["match"] = json!("any");
        assert_eq!(run(with).unwrap()["branch_taken"], "then");
    }

    #[test]
    fn a_nested_failure_keeps_its_code_and_origin() {
        let failure = run(json!({"conditions": [{"input": 1}], "then": [{}, {}, {}, {}]})).unwrap_err();
        assert_eq!(failure, Failure::connector("third step"));
    }

    #[test]
    fn the_operators_are_those_of_checks() {
        assert_eq!(BTreeSet::from(OPERATORS), testlab_language::operator_names().collect());
    }
}
