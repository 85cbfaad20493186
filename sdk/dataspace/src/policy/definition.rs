use serde_json::{Map, Value, json};

use super::{RULE_KINDS, expand_shorthand};
use crate::Release;
use crate::jsonld::{edc_context, listed};
use crate::release::{ODRL_CONTEXT, SATURN_POLICY_CONTEXTS};

/// A policy to be stored in a connector, as a test writes it.
#[derive(Clone, Debug)]
pub struct PolicyConfig(Value);

impl PolicyConfig {
    /// Reads ODRL or the shorthand, bare or inside `{policy: …}`.
    pub fn read(mut config: Map<String, Value>) -> Self {
        let policy = match config.get_mut("policy") {
            Some(inner) if inner.is_object() => inner.take(),
            _ => Value::Object(config),
        };
        Self(expand_shorthand(policy))
    }

    /// The `policy_id` that the test chose.
    pub fn id(&self) -> Option<&str> {
        self.0["policy_id"].as_str().filter(|id| !id.is_empty())
    }

    /// The body of `POST /v3/policydefinitions`.
    pub fn definition(&self, id: &str, release: Release) -> Value {
        let given = ["@context", "context"].into_iter().map(|key| &self.0[key]).find(|value| !value.is_null());
        let context = given.cloned().unwrap_or_else(edc_context);
        let (context, mut policy) = match release {
            Release::Jupiter => (context, json!({"@context": ODRL_CONTEXT, "@type": "odrl:Set"})),
            Release::Saturn => (with_saturn_contexts(listed(&context)), json!({"@type": "Set"})),
        };
        for kind in RULE_KINDS {
            let rules = &self.0[kind];
            let as_written = release == Release::Jupiter && !rules.is_null();
            policy[kind] = if as_written { rules.clone() } else { listed(rules).into() };
        }
        json!({"@context": context, "@type": "PolicyDefinition", "@id": id, "policy": policy})
    }
}

fn with_saturn_contexts(given: &[Value]) -> Value {
    let lacking = SATURN_POLICY_CONTEXTS.into_iter().map(Value::from).filter(|context| !given.contains(context));
    lacking.chain(given.iter().cloned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(value: Value) -> PolicyConfig {
        PolicyConfig::read(serde_json::from_value(value).unwrap())
    }

    #[test]
    fn saturn_lists_the_rules_and_adds_the_contexts_that_are_lacking() {
        let [odrl, catena_x] = SATURN_POLICY_CONTEXTS;
        let policy = config(json!({"policy": {"@context": [catena_x], "@id": "x", "permissions": {"action": "use"}}}));
        let body = policy.definition("p", Release::Saturn);
        assert_eq!(body["@context"], json!([odrl, catena_x]));
        assert_eq!(
            body["policy"],
            json!({"@type": "Set", "permission": [{"action": "use"}], "prohibition": [], "obligation": []})
        );
    }

    #[test]
    fn jupiter_sends_rules_and_context_as_written() {
        let policy = config(json!({"policy_id": "p", "context": {"ex": "urn:x:"}, "permission": {"action": "use"}}));
        let body = policy.definition("p", Release::Jupiter);
        assert_eq!(policy.id(), Some("p"));
        assert_eq!(body["@context"], json!({"ex": "urn:x:"}));
        assert_eq!(body["policy"]["@type"], "odrl:Set");
        assert_eq!(body["policy"]["permission"], json!({"action": "use"}));
    }
}
