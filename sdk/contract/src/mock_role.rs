use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Need, Step};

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
}

impl MockRole {
    /// The names of the parameters that this role refers to.
    pub fn parameters(&self) -> Vec<&String> {
        match self {
            Self::Endpoint { path_parameter, url_parameter, .. } => {
                std::iter::once(path_parameter).chain(url_parameter).collect()
            }
            Self::StandIn => Vec::new(),
            Self::Wait { mock_parameter } => vec![mock_parameter],
        }
    }
}

impl Step {
    /// Its [`mock`](Self::mock), or the default for a step that needs mocks and does not say what for.
    pub fn mock_role(&self) -> Option<MockRole> {
        self.mock.clone().or_else(|| self.needs.contains(&Need::Mocks).then(|| default_role(self)).flatten())
    }
}

/// Guesses the role of a step whose contract has no `mock`, as in components that are already released. It assumes that
/// the step names its parameters and outputs as the built-in steps do.
fn default_role(step: &Step) -> Option<MockRole> {
    let parameter = |name: &str| step.params["properties"].get(name).map(|_| name.to_owned());
    if let Some(mock_parameter) = parameter("mock") {
        return step.checkpoint.is_some().then_some(MockRole::Wait { mock_parameter });
    }
    let outputs = || step.output["properties"].as_object().into_iter().flat_map(|members| members.keys());
    if let Some(path_parameter) = parameter("path") {
        let url_outputs = outputs().filter(|name| name.ends_with("_url")).cloned().collect();
        return Some(MockRole::Endpoint { path_parameter, url_parameter: parameter("id"), url_outputs });
    }
    let is_closed = step.output["additionalProperties"] == false
        || matches!(&step.output["type"], Value::String(name) if name != "object");
    (is_closed && outputs().next().is_none()).then_some(MockRole::StandIn)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn role(mut step: Value) -> Value {
        step["id"] = json!("acme/mock");
        step["params"] = json!({"properties": step["params"]});
        json!(serde_json::from_value::<Step>(step).unwrap().mock_role())
    }

    #[test]
    fn a_stated_role_wins_over_the_names() {
        let stand_in = json!({"kind": "stand_in"});
        assert_eq!(role(json!({"needs": ["mocks"], "params": {"path": {}}, "output": {}, "mock": stand_in})), stand_in);
    }

    #[test]
    fn a_released_contract_keeps_the_role_that_its_names_gave_it() {
        let output = json!({"properties": {"hook_url": {}, "key": {}}});
        assert_eq!(
            role(json!({"needs": ["mocks"], "params": {"path": {}, "id": {}}, "output": output})),
            json!({"kind": "endpoint", "path_parameter": "path", "url_parameter": "id", "url_outputs": ["hook_url"]})
        );
        let checkpoint = json!({"direction": "inbound", "kind": "wait"});
        assert_eq!(
            role(json!({"needs": ["mocks"], "params": {"mock": {}}, "output": {}, "checkpoint": checkpoint})),
            json!({"kind": "wait", "mock_parameter": "mock"})
        );
        assert_eq!(role(json!({"needs": ["mocks"], "output": {"type": "null"}})), json!({"kind": "stand_in"}));
    }

    #[test]
    fn other_steps_have_no_role() {
        assert_eq!(role(json!({"params": {"path": {}}, "output": {}})), Value::Null);
        assert_eq!(role(json!({"needs": ["mocks"], "params": {"mock": {}}, "output": {}})), Value::Null);
        assert_eq!(role(json!({"needs": ["mocks"], "output": {"type": "object"}})), Value::Null);
    }
}
