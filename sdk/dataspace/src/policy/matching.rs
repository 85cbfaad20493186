use serde_json::{Map, Value};

use super::RULE_KINDS;
use super::terms::{list_in_text, release_of, shortest};
use crate::Release;
use crate::jsonld::listed;

type Node = Map<String, Value>;

/// As [`matches_in`], in the release whose protocol the form of `offer` shows.
pub fn matches(offer: &Value, expected: &Value) -> bool {
    matches_in(release_of(offer), offer, expected)
}

/// Whether `offer` satisfies the `expected` policy. A Catena-X term that is no full IRI is one of `release`.
///
/// Ids, types, contexts, order and the ODRL and Catena-X prefixes make no difference. The offer may have further rules
/// of an expected kind, and further values in a right operand that is a list.
pub fn matches_in(release: Release, offer: &Value, expected: &Value) -> bool {
    match (offer, expected) {
        (Value::Object(offer), Value::Object(expected)) => {
            nodes_agree(&normal_node(offer, release), &normal_node(expected, release))
        }
        _ => false,
    }
}

pub(super) fn normal(value: &Value, release: Release) -> Value {
    match value {
        Value::String(text) => shortest(text, release).into(),
        Value::Array(items) => normal_list(items, release),
        Value::Object(node) => match wrapped_value(node) {
            Some(inner) => normal(inner, release),
            None => normal_node(node, release).into(),
        },
        other => other.clone(),
    }
}

/// What a node stands for if it is only a reference or a literal.
fn wrapped_value(node: &Node) -> Option<&Value> {
    let mut members = node.iter().filter(|(key, _)| *key != "@type");
    match (members.next(), members.next()) {
        (Some((key, value)), None) if key == "@id" || key == "@value" => Some(value),
        _ => None,
    }
}

fn normal_list(items: &[Value], release: Release) -> Value {
    if let [only] = items {
        return normal(only, release);
    }
    let mut items: Vec<Value> = items.iter().map(|item| normal(item, release)).collect();
    items.sort_by_cached_key(Value::to_string);
    Value::Array(items)
}

fn normal_node(node: &Node, release: Release) -> Node {
    let mut normalised: Node = node
        .iter()
        .filter(|(key, _)| !matches!(key.as_str(), "@id" | "@type" | "@context"))
        .filter(|(_, value)| !value.as_array().is_some_and(Vec::is_empty))
        .map(|(key, value)| (shortest(key, release), normal(value, release)))
        .collect();
    if let Some(operand) = normalised.get_mut("rightOperand")
        && let Some(items) = operand.as_str().and_then(list_in_text)
    {
        *operand = normal_list(&items, release);
    }
    normalised.sort_keys();
    normalised
}

fn agree(offered: &Value, expected: &Value) -> bool {
    match (offered, expected) {
        (Value::Object(offered), Value::Object(expected)) => nodes_agree(offered, expected),
        (Value::Array(offered), Value::Array(expected)) => {
            offered.len() == expected.len() && offered.iter().zip(expected).all(|(left, right)| agree(left, right))
        }
        _ => offered == expected,
    }
}

fn nodes_agree(offered: &Node, expected: &Node) -> bool {
    if offered.contains_key("leftOperand") && expected.contains_key("leftOperand") {
        return constraints_agree(offered, expected);
    }
    let member_agrees = |(key, wanted): (&String, &Value)| match offered.get(key) {
        Some(rules) if RULE_KINDS.contains(&key.as_str()) => {
            listed(wanted).iter().all(|wanted| listed(rules).iter().any(|rule| agree(rule, wanted)))
        }
        Some(value) => agree(value, wanted),
        None => false,
    };
    offered.len() == expected.len() && expected.iter().all(member_agrees)
}

fn constraints_agree(offered: &Node, expected: &Node) -> bool {
    let same = |key| offered.get(key) == expected.get(key);
    let covered = match (offered.get("rightOperand"), expected.get("rightOperand")) {
        (Some(offered), Some(wanted)) => {
            offered == wanted || !wanted.is_null() && listed(wanted).iter().all(|item| listed(offered).contains(item))
        }
        (offered, wanted) => offered == wanted,
    };
    same("leftOperand") && same("operator") && covered
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn atom(left: &str, right: Value) -> Value {
        json!({"leftOperand": left, "operator": "eq", "rightOperand": right})
    }

    fn using(constraint: Value) -> Value {
        json!({"permission": [{"action": "use", "constraint": constraint}]})
    }

    #[test]
    fn order_and_lists_of_one_make_no_difference() {
        let (a, b) = (atom("A", json!("x")), atom("B", json!(["y"])));
        assert!(matches(&using(json!([{"and": [a, b]}])), &using(json!({"and": [atom("B", json!("y")), a]}))));
    }

    #[test]
    fn structure_values_and_types_do() {
        let (a, b) = (atom("A", json!(1)), atom("B", json!(true)));
        assert!(!matches(&using(json!({"or": [a, b]})), &using(json!({"and": [a, b]}))));
        assert!(!matches(&using(json!({"and": [a, b]})), &using(json!({"and": [a]}))));
        assert!(!matches(&using(a.clone()), &using(atom("A", json!("1")))));
        assert!(!matches(&using(a.clone()), &using(atom("B", json!(1)))));
        assert!(!matches(&using(a), &using(json!({"leftOperand": "A", "operator": "neq", "rightOperand": 1}))));
    }

    #[test]
    fn the_offer_may_have_more_values_but_not_fewer() {
        let (wide, narrow) = (using(atom("P", json!(["a", "b", "c"]))), using(atom("P", json!(["c", "a"]))));
        assert!(matches(&wide, &narrow));
        assert!(!matches(&narrow, &wide));
        assert!(!matches(&wide, &using(atom("P", Value::Null))));
    }

    #[test]
    fn the_offer_may_have_more_rules_but_no_other_kind_of_rule() {
        let expected = json!({"permission": {"action": "use"}});
        assert!(matches(&json!({"permission": [{"action": "access"}, {"action": "use"}]}), &expected));
        assert!(!matches(&json!({"permission": {"action": "use"}, "prohibition": {"action": "use"}}), &expected));
    }

    #[test]
    fn a_policy_matches_its_own_offer_whatever_the_prefixes_and_context() {
        let mut written = using(atom("Membership", json!("active")));
        written["@context"] = json!({"ex": "urn:example:"});
        let prefixed = json!({
            "@id": "offer-1", "@type": "odrl:Offer", "odrl:prohibition": [],
            "odrl:permission": {"odrl:action": {"@id": "odrl:use"}, "odrl:constraint": {
                "odrl:leftOperand": {"@id": "cx-policy:Membership"},
                "odrl:operator": {"@id": "odrl:eq"},
                "odrl:rightOperand": "active",
            }},
        });
        let expanded = prefixed.to_string().replace("odrl:", crate::jsonld::ODRL);
        let expanded = expanded.replace("cx-policy:", "https://w3id.org/catenax/policy/");
        let expanded = expanded.replace(r#""active""#, r#"[{"@value": "active"}]"#);
        assert!(matches(&prefixed, &written));
        assert!(matches(&serde_json::from_str(&expanded).unwrap(), &written));
        assert!(matches(&json!({"@id": "offer-2", "@type": "Offer"}), &json!({})));
    }

    #[test]
    fn a_bare_term_is_that_of_the_release_and_a_full_iri_is_itself() {
        let with = |namespace: &str| using(atom(&format!("{namespace}Membership"), json!("active")));
        let (bare, old, new) = (with(""), with(crate::jsonld::JUPITER_POLICY), with(crate::jsonld::SATURN_POLICY));
        for (release, own, other) in [(Release::Saturn, &new, &old), (Release::Jupiter, &old, &new)] {
            assert!(matches_in(release, own, &bare) && matches_in(release, &bare, own));
            assert!(!matches_in(release, other, &bare) && !matches_in(release, other, own));
            assert!(matches_in(release, other, other) && !matches_in(release, &bare, other));
        }
        assert!(!matches(&old, &bare));
    }

    #[test]
    fn the_connectors_own_terms_match_their_full_iris_but_no_bare_term() {
        for (offered, full, bare) in [
            ("edc:UsagePurpose", "https://w3id.org/edc/v0.0.1/ns/UsagePurpose", "UsagePurpose"),
            ("tx:Membership", "https://w3id.org/tractusx/v0.0.1/ns/Membership", "Membership"),
        ] {
            let offer = using(atom(offered, json!("x")));
            assert!(matches(&offer, &using(atom(full, json!("x")))), "{full}");
            assert!(!matches(&offer, &using(atom(bare, json!("x")))), "{bare}");
        }
    }

    #[test]
    fn the_date_of_force_matches_as_either_protocol_spells_it() {
        let spellings = ["inForceDate", "edc:inForceDate", "https://w3id.org/edc/v0.0.1/ns/inForceDate"];
        let policies = spellings.map(|left| using(atom(left, json!("2030-01-01T00:00:00Z"))));
        assert!(policies.iter().all(|offer| policies.iter().all(|expected| matches(offer, expected))));
    }

    #[test]
    fn a_list_that_came_back_as_text_is_still_that_list() {
        for text in [
            r#"["a:1", "b"]"#,
            r#"[{"@value":"a:1"},{"@value":"b"}]"#,
            "[a:1, b]",
            "[{@value={valueType=STRING, chars=a:1, string=a:1}}, {@value={string=b, chars=b, valueType=STRING}}]",
        ] {
            let offer = using(atom("P", json!(text)));
            assert!(matches(&offer, &using(atom("P", json!(["b", "a:1"])))), "{text}");
            assert!(!matches(&offer, &using(atom("P", json!(["a:1", "c"])))), "{text}");
        }
    }
}
