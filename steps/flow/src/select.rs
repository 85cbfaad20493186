use std::collections::HashSet;

use testlab_sdk::contract::{Checkpoint, CheckpointKind, Direction};
use testlab_sdk::operator::{Action, Choice, Presentation, Question};
use testlab_sdk::prelude::*;

/// Asks the operator to pick one of several options. `--choose STEP=X` answers with a value, or a position from 1.
#[derive(Deserialize, JsonSchema)]
pub struct Select {
    /// The options, each a value or an object with one. No value may repeat.
    #[schemars(length(min = 1))]
    options: Vec<Written>,
    /// Takes an only option without asking.
    #[schemars(extend("default" = true))]
    auto_select_single: bool,
    /// Seconds to wait for the answer.
    #[schemars(extend("default" = 300, "exclusiveMinimum" = 0))]
    timeout_s: Seconds,
    /// What to tell the operator.
    action: Option<Action>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Written {
    Plain(#[schemars(length(min = 1))] String),
    Described {
        /// What the step outputs if the option is picked.
        #[schemars(length(min = 1))]
        value: String,
        /// What the operator sees; by default, the value.
        label: Option<String>,
        /// More about the option, for the operator.
        description: Option<String>,
        /// Data that goes into the output with the value.
        #[serde(default)]
        details: Map<String, Value>,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct Selected {
    /// `single` if nobody was asked.
    selected_by: SelectedBy,
    /// The option's value.
    value: String,
    /// The option's label.
    label: String,
    /// The option's details.
    #[schemars(with = "Map<String, Value>")]
    details: Value,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SelectedBy {
    Operator,
    Single,
}

impl Step for Select {
    const ID: &str = "flow/select";
    type Output = Selected;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Operator]).checkpoint(Checkpoint {
            direction: Direction::Internal,
            kind: CheckpointKind::Select,
            via: None,
            timeout_parameter: Some("timeout_s".into()),
            action_parameter: Some("action".into()),
        })
    }

    fn run(self) -> Result<Selected> {
        let choices: Vec<_> = self.options.into_iter().map(Written::into_choice).collect();
        let mut seen = HashSet::new();
        if let Some(repeated) = choices.iter().find(|choice| !seen.insert(&choice.id)) {
            return Err(Failure::authoring(format!(
                "Two options have the value '{}'; each needs its own",
                repeated.id
            )));
        }
        let mut question =
            Question { presentation: Presentation::Dropdown, choices, timeout: self.timeout_s, action: self.action };
        let (selected_by, position) = match question.choices.len() {
            1 if self.auto_select_single => (SelectedBy::Single, 0),
            _ => (SelectedBy::Operator, operator::choose(&question)?),
        };
        let Choice { id, label, details, .. } = question.choices.swap_remove(position);
        Ok(Selected { selected_by, value: id, label, details })
    }
}

impl Written {
    fn into_choice(self) -> Choice {
        match self {
            Self::Plain(value) => Choice { label: value.clone(), id: value, description: None, details: json!({}) },
            Self::Described { value, label, description, details } => {
                let label = label.filter(|label| !label.is_empty()).unwrap_or_else(|| value.clone());
                Choice { id: value, label, description, details: details.into() }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn an_only_option_is_taken_unless_the_test_insists_on_asking() {
        let host = TestHost::new().choice(0);
        let output = host.run::<Select>(json!({"options": ["a"]})).unwrap();
        assert_eq!(output, json!({"selected_by": "single", "value": "a", "label": "a", "details": {}}));
        assert_eq!(host.questions(), []);
        let output = host.run::<Select>(json!({"options": ["a"], "auto_select_single": false})).unwrap();
        assert_eq!(output["selected_by"], "operator");
    }

    #[test]
    fn the_operator_sees_the_action_and_picks_an_option_with_details() {
        let host = TestHost::new().choice(1);
        let options = json!(["a", {"value": "b", "label": "Bee", "details": {"kg": 1.5}, "other": 1}]);
        let output = host.run::<Select>(json!({"options": options, "action": {"recommendation": "Take b"}})).unwrap();
        assert_eq!(output, json!({"selected_by": "operator", "value": "b", "label": "Bee", "details": {"kg": 1.5}}));
        let question = host.questions().remove(0);
        assert_eq!(question.timeout, Seconds(300.0));
        assert_eq!(question.action.unwrap().recommendation, ["Take b"]);
    }

    #[test]
    fn repeated_values_are_the_authors_fault() {
        let failure = TestHost::new().run::<Select>(json!({"options": ["a", {"value": "a"}]})).unwrap_err();
        assert_eq!(failure.origin, Origin::Authoring);
    }
}
