//! ODRL policies: the shorthand in which tests write them, matching against offers, and policy definitions.

mod definition;
mod matching;
mod mismatch;
mod terms;

use serde_json::{Map, Value};
use testlab_sdk::Failure;

pub use definition::PolicyConfig;
pub use matching::{matches, matches_in};
pub use mismatch::mismatch;

pub(crate) const ACCEPTS_NOTHING: &str =
    "`expected_policies` is empty, which accepts no offer; leave it out to accept any";
const RULE_KINDS: [&str; 3] = ["permission", "prohibition", "obligation"];

/// Renames the shorthand keys (`permissions`, `left_operand` and so on) to ODRL's, at any depth.
pub fn expand_shorthand(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(expand_shorthand).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, inner)| (odrl_key(&key).to_owned(), expand_shorthand(inner))).collect()
        }
        other => other,
    }
}

fn odrl_key(key: &str) -> &str {
    match key {
        "permissions" => "permission",
        "prohibitions" => "prohibition",
        "obligations" => "obligation",
        "constraints" => "constraint",
        "left_operand" => "leftOperand",
        "right_operand" => "rightOperand",
        other => other,
    }
}

/// Parses JSON text and opens `{policy: …}` for as long as either applies. Errors name `parameter`.
pub fn unwrap(mut value: Value, parameter: &str) -> Result<Value, Failure> {
    loop {
        value = match value {
            Value::String(text) => serde_json::from_str(&text).map_err(|error| {
                Failure::authoring(format!("`{parameter}` is text that is not JSON ({error}); give a policy"))
            })?,
            Value::Object(mut members) => match members.shift_remove("policy") {
                Some(inner) => inner,
                None => return Ok(Value::Object(members)),
            },
            other => return Ok(other),
        };
    }
}

/// Reads `expected_policies`: one policy or a list, in ODRL or the shorthand, or as JSON text. Null gives `None`, which
/// accepts any offer.
pub fn expected(value: Value) -> Result<Option<Vec<Value>>, Failure> {
    let entries = match unwrap(value, "expected_policies")? {
        Value::Null => return Ok(None),
        Value::Array(entries) => entries,
        one => vec![one],
    };
    entries.into_iter().map(expected_entry).collect::<Result<_, _>>().map(Some)
}

fn expected_entry(entry: Value) -> Result<Value, Failure> {
    let mut policy: Map<String, Value> = match expand_shorthand(unwrap(entry, "expected_policies")?) {
        Value::Object(policy) => policy,
        other => return Err(Failure::authoring(format!("`expected_policies` holds {other}; give policy objects"))),
    };
    // These two tell `create_policy` how to store the policy; no offer has them.
    policy.shift_remove("policy_id");
    policy.shift_remove("context");
    Ok(Value::Object(policy))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use testlab_sdk::contract::Origin;

    use super::*;

    #[test]
    fn expected_policies_may_be_text_wrapped_or_listed() {
        let policy = json!({"policy_id": "p", "permissions": [{"constraints": {"left_operand": "A"}}]});
        let want = Some(vec![json!({"permission": [{"constraint": {"leftOperand": "A"}}]})]);
        let text = json!(policy.to_string());
        for given in [policy.clone(), text.clone(), json!({"policy": [{"policy": text}]}), json!([policy])] {
            assert_eq!(expected(given).unwrap(), want);
        }
        assert_eq!(expected(Value::Null).unwrap(), None);
        assert_eq!(expected(json!([])).unwrap(), Some(vec![]));
    }

    #[test]
    fn what_is_no_policy_is_the_authors_fault() {
        for given in [json!("use"), json!(7), json!([[]])] {
            assert_eq!(expected(given).unwrap_err().origin, Origin::Authoring);
        }
    }
}
