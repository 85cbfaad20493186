//! Explains a `POLICY_MISMATCH`.

use serde_json::Value;
use testlab_contract::code;

use crate::text::{items, plain};

/// How each offer differs from the expected policy that is closest to it. Empty for any other error.
pub fn difference(error_code: &str, context: Option<&Value>) -> Vec<String> {
    let Some(context) = context.filter(|_| error_code == code::POLICY_MISMATCH) else { return Vec::new() };
    let mut lines = Vec::new();
    for (index, conditions) in items(&context["expected_policies"]).iter().enumerate() {
        lines.push(format!("Expected policy {}:", index + 1));
        lines.extend(marked(' ', conditions, ""));
    }
    let offers = items(&context["offers"]);
    lines.extend(offers.iter().flat_map(offer_lines));
    let unlisted = context["offers_compared"].as_u64().unwrap_or(0).saturating_sub(offers.len() as u64);
    if unlisted > 0 {
        lines.push(format!("{unlisted} more offers did not match either."));
    }
    lines
}

fn offer_lines(offer: &Value) -> Vec<String> {
    let closest = offer["closest_expected_policy"].as_u64().unwrap_or(0).saturating_add(1);
    let (offer_id, asset_id) = (plain(&offer["offer_id"]), plain(&offer["asset_id"]));
    let mut lines = vec![format!("Offer {offer_id} of asset {asset_id}, against policy {closest}:")];
    lines.extend(marked('-', &offer["expected_not_offered"], "  (expected, not offered)"));
    lines.extend(marked('+', &offer["offered_not_expected"], "  (offered, not expected)"));
    if lines.len() == 1 {
        lines.push("    the same conditions in another structure, such as `or` for `and`".to_owned());
    }
    lines
}

fn marked<'a>(mark: char, conditions: &'a Value, note: &'a str) -> impl Iterator<Item = String> + 'a {
    items(conditions).iter().map(move |condition| format!("  {mark} {}{note}", plain(condition)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_offer_is_a_difference() {
        let context = json!({"offers_compared": 3, "expected_policies": [["Purpose eq a"]], "offers": [
            {"asset_id": "twins", "offer_id": "o1", "closest_expected_policy": 0,
             "offered_not_expected": ["Purpose eq b"], "expected_not_offered": ["Purpose eq a"]},
            {"asset_id": "twins", "offer_id": "o2", "closest_expected_policy": 0},
        ]});
        let expected = [
            "Expected policy 1:",
            "    Purpose eq a",
            "Offer o1 of asset twins, against policy 1:",
            "  - Purpose eq a  (expected, not offered)",
            "  + Purpose eq b  (offered, not expected)",
            "Offer o2 of asset twins, against policy 1:",
            "    the same conditions in another structure, such as `or` for `and`",
            "1 more offers did not match either.",
        ];
        assert_eq!(difference(code::POLICY_MISMATCH, Some(&context)), expected);
        assert!(difference(code::STEP_FAILED, Some(&context)).is_empty());
        assert!(difference(code::POLICY_MISMATCH, Some(&json!(7))).is_empty());
    }
}
