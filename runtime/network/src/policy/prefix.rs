//! The engine's connector is shared between runs, so what a run creates there by hand must carry the run's prefix.

use serde_json::Value;
use testlab_contract::Failure;

use super::area::Position;

const EDC_PREFIXES: [&str; 3] = ["", "edc:", "https://w3id.org/edc/v0.0.1/ns/"];

/// Judges a POST at `position` of the engine's management API.
pub(super) fn guard(position: Position, body: &[u8], prefix: &str) -> Result<(), Failure> {
    let segments = match position {
        Position::Outside => return Ok(()),
        Position::Inside(segments) => segments,
        Position::Ambiguous => {
            return Err(Failure::authoring(
                "a POST to the engine's connector may not disguise `..` or `/` in its path. Write the path plainly",
            ));
        }
    };
    let segments: Vec<_> = segments.iter().map(String::as_str).collect();
    let ["v3" | "v4alpha", collection @ ("assets" | "policydefinitions" | "contractdefinitions")] = segments[..] else {
        return Ok(());
    };
    let body = serde_json::from_slice(body).unwrap_or(Value::Null);
    match unmet_need(&body, collection == "contractdefinitions", prefix) {
        None => Ok(()),
        Some(need) => Err(Failure::authoring(format!(
            "a POST to the {collection} of the engine's connector needs {need} that starts with the run's prefix, \
             `{prefix}`. Put `${{{{ execution.resource_prefix }}}}` in front of it"
        ))),
    }
}

fn unmet_need(body: &Value, is_definition: bool, prefix: &str) -> Option<&'static str> {
    let is_scoped = |value: &Value| value.as_str().is_some_and(|text| text.starts_with(prefix));
    let selects_own_assets = |criterion: &Value| {
        member_is(criterion, "operandLeft", |left| EDC_PREFIXES.iter().any(|edc| *left == format!("{edc}id")))
            && member_is(criterion, "operator", |operator| operator == "=" || operator == "like")
            && member_is(criterion, "operandRight", is_scoped)
    };
    let is_narrow = |selector: &Value| selector.as_array().is_some_and(|list| list.iter().any(selects_own_assets));
    if !body.get("@id").map_or_else(|| member_is(body, "id", is_scoped), is_scoped) {
        Some("a JSON object with an `@id`")
    } else if !is_definition {
        None
    } else if !member_is(body, "accessPolicyId", is_scoped) {
        Some("an `accessPolicyId`")
    } else if !member_is(body, "contractPolicyId", is_scoped) {
        Some("a `contractPolicyId`")
    } else if !member_is(body, "assetsSelector", is_narrow) {
        Some("an `assetsSelector` list with an entry on `id`, with `=` or `like`, and a right operand")
    } else {
        None
    }
}

/// Whether the object has the member `name`, bare or with an EDC prefix, and every such member satisfies `holds`.
fn member_is(object: &Value, name: &str, holds: impl Fn(&Value) -> bool) -> bool {
    let mut spellings = EDC_PREFIXES.iter().filter_map(|edc| object.get(format!("{edc}{name}"))).peekable();
    spellings.peek().is_some() && spellings.all(holds)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn post(path: &str, body: &Value) -> Result<(), Failure> {
        guard(Position::Inside(path.split('/').map(str::to_owned).collect()), body.to_string().as_bytes(), "run:")
    }

    fn definition(selector: Value) -> Value {
        json!({"@id": "run:d", "accessPolicyId": "run:p", "edc:contractPolicyId": "run:p", "assetsSelector": selector})
    }

    #[test]
    fn an_id_needs_the_prefix() {
        assert_eq!(post("v3/assets", &json!({"@id": "run:a"})), Ok(()));
        assert_eq!(post("v4alpha/policydefinitions", &json!({"id": "run:a"})), Ok(()));
        for body in [json!({"@id": "a", "id": "run:a"}), json!({}), json!([{"@id": "run:a"}]), json!("run:a")] {
            assert_eq!(post("v3/assets", &body).unwrap_err().code, "AUTHORING_ERROR", "{body}");
        }
    }

    #[test]
    fn queries_are_left_alone() {
        assert_eq!(post("v3/assets/request", &json!({})), Ok(()));
    }

    #[test]
    fn a_definition_selects_only_the_runs_assets() {
        let selector =
            |left, operator, right| json!([{"operandLeft": left, "operator": operator, "operandRight": right}]);
        assert_eq!(post("v3/contractdefinitions", &definition(selector("edc:id", "like", "run:%"))), Ok(()));
        for wide in [json!([]), selector("id", "!=", "run:a"), selector("id", "like", "%"), selector("x", "=", "run:")]
        {
            assert!(post("v3/contractdefinitions", &definition(wide)).unwrap_err().message.contains("assetsSelector"));
        }
    }

    #[test]
    fn a_second_spelling_cannot_smuggle_a_policy() {
        let mut body = definition(json!([{"operandLeft": "id", "operator": "=", "operandRight": "run:a"}]));
        body["edc:accessPolicyId"] = json!("foreign");
        assert!(post("v3/contractdefinitions", &body).unwrap_err().message.contains("accessPolicyId"));
    }
}
