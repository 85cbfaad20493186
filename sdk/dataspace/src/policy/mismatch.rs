use testlab_sdk::prelude::*;

use super::matching::normal;
use super::terms::release_of;
use super::{ACCEPTS_NOTHING, RULE_KINDS};
use crate::Release;
use crate::catalog::Offer;
use crate::jsonld::{self, Vocabulary};

const OFFERS_LISTED: usize = 20;

/// One atomic constraint of a policy.
struct Condition {
    /// The constraint as the policy writes it.
    shown: String,
    /// The rule's kind and the normalised constraint, so that a mere difference in notation is not reported.
    meaning: (&'static str, Value),
}

/// The `POLICY_MISMATCH` failure, whose context sets each offer beside the closest expected policy.
pub fn mismatch(counter_party_address: &str, offers: &[Offer<'_>], expected: &[Value]) -> Failure {
    let release = offers.first().map(|offer| release_of(offer.policy)).unwrap_or_default();
    let expected: Vec<Vec<Condition>> = expected.iter().map(|policy| conditions(policy, release)).collect();
    let (offers, message) = if expected.is_empty() {
        (&[][..], ACCEPTS_NOTHING.to_owned())
    } else {
        let compared = offers.len();
        (offers, format!("no offer of {counter_party_address} matches an expected policy ({compared} compared)"))
    };
    let context = json!({
        "counter_party_address": counter_party_address,
        "offers_compared": offers.len(),
        "expected_policies": expected.iter().map(|policy| missing_from(&[], policy)).collect::<Vec<_>>(),
        "offers": offers.iter().take(OFFERS_LISTED).map(|offer| comparison(offer, &expected, release)).collect::<Vec<_>>(),
    });
    Failure::sut(message).with_code(code::POLICY_MISMATCH).with_context(context)
}

fn comparison(offer: &Offer<'_>, expected: &[Vec<Condition>], release: Release) -> Value {
    let offered = conditions(offer.policy, release);
    let (closest, (surplus, lacking)) = expected
        .iter()
        .map(|wanted| (missing_from(wanted, &offered), missing_from(&offered, wanted)))
        .enumerate()
        .min_by_key(|(_, (surplus, lacking))| surplus.len() + lacking.len())
        .unwrap_or_default();
    json!({
        "asset_id": offer.dataset.asset_id(),
        "offer_id": offer.id(),
        "constraints": missing_from(&[], &offered),
        "closest_expected_policy": closest,
        "offered_not_expected": surplus,
        "expected_not_offered": lacking,
    })
}

/// Those of `conditions` that `others` lacks.
fn missing_from<'a>(others: &[Condition], conditions: &'a [Condition]) -> Vec<&'a str> {
    let missing = conditions.iter().filter(|condition| others.iter().all(|other| other.meaning != condition.meaning));
    missing.map(|condition| condition.shown.as_str()).collect()
}

fn conditions(policy: &Value, release: Release) -> Vec<Condition> {
    let mut found = Vec::new();
    for kind in RULE_KINDS {
        for rule in Vocabulary::ODRL.list(policy, kind) {
            flatten(kind, Vocabulary::ODRL.list(rule, "constraint"), release, &mut found);
        }
    }
    found
}

fn flatten(kind: &'static str, constraints: &[Value], release: Release, found: &mut Vec<Condition>) {
    for constraint in constraints {
        for group in ["and", "or", "xone", "andSequence"] {
            flatten(kind, Vocabulary::ODRL.list(constraint, group), release, found);
        }
        if Vocabulary::ODRL.member(constraint, "leftOperand").is_some() {
            let parts = ["leftOperand", "operator", "rightOperand"]
                .map(|part| Vocabulary::ODRL.member(constraint, part).map(spelled).unwrap_or_default())
                .join(" ");
            let shown = if kind == "permission" { parts } else { format!("{kind}: {parts}") };
            found.push(Condition { shown, meaning: (kind, normal(constraint, release)) });
        }
    }
}

fn spelled(operand: &Value) -> String {
    match operand {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(spelled).collect::<Vec<_>>().join(", "),
        other => jsonld::iri(other).map_or_else(|| other.to_string(), str::to_owned),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Dataset;

    fn atom(left: &str, right: Value) -> Value {
        json!({"leftOperand": left, "operator": "eq", "rightOperand": right})
    }

    #[test]
    fn each_offer_is_set_beside_the_closest_policy_and_spelling_is_no_difference() {
        let dataset = json!({"@id": "parts", "odrl:hasPolicy": {
            "@id": "offer-1",
            "odrl:permission": {"odrl:constraint": {"odrl:and": [
                {"odrl:leftOperand": {"@id": "cx-policy:A"}, "odrl:operator": "odrl:eq", "odrl:rightOperand": 1},
                atom("B", json!(["x", "y"])),
            ]}},
            "odrl:prohibition": {"odrl:constraint": atom("C", json!(true))},
        }});
        let offers: Vec<_> = Dataset(&dataset).offers().collect();
        let far = json!({"permission": {"constraint": atom("Z", json!("z"))}});
        let near = json!({"permission": {"constraint": [atom("A", json!(1)), atom("B", json!("z"))]}});

        let failure = mismatch("http://provider.test", &offers, &[far, near]);

        assert_eq!(failure.code, code::POLICY_MISMATCH);
        let context = failure.context.unwrap();
        assert_eq!(context["expected_policies"], json!([["Z eq z"], ["A eq 1", "B eq z"]]));
        assert_eq!(
            context["offers"],
            json!([{
                "asset_id": "parts", "offer_id": "offer-1", "closest_expected_policy": 1,
                "constraints": ["cx-policy:A odrl:eq 1", "B eq x, y", "prohibition: C eq true"],
                "offered_not_expected": ["B eq x, y", "prohibition: C eq true"],
                "expected_not_offered": ["B eq z"],
            }])
        );
    }

    #[test]
    fn a_long_catalog_is_counted_in_full_and_listed_in_part() {
        let dataset = json!({"@id": "parts", "hasPolicy": vec![json!({"@id": "offer"}); 25]});
        let offers: Vec<_> = Dataset(&dataset).offers().collect();
        let context = mismatch("http://provider.test", &offers, &[json!({})]).context.unwrap();
        assert_eq!(context["offers_compared"], 25);
        assert_eq!(context["offers"].as_array().unwrap().len(), OFFERS_LISTED);
    }
}
