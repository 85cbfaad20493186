use serde_json::json;
use testlab_contract::{HANDLE_PREFIX, HandleUse};
use testlab_language::{HandlePlace, did_you_mean, find_handles, lower, same_value, text, truthy};

use crate::parse;

#[test]
fn values_are_spelled_as_python_spells_them() {
    for (json, spelled) in [
        ("[null, true, -0, 123456789012345678901234567890]", "[None, True, 0, 123456789012345678901234567890]"),
        (
            "[2.0, 1.50, 1e2, -0.0, 1e15, 1e16, 0.0001, 0.00001]",
            "[2.0, 1.5, 100.0, -0.0, 1000000000000000.0, 1e+16, 0.0001, 1e-05]",
        ),
        ("[1.5e-7, 1e100, 1e999, -1e999]", "[1.5e-07, 1e+100, inf, -inf]"),
        (r#"{"k": "it's", "b": "'\"", "e": {}}"#, r#"{'k': "it's", 'b': '\'"', 'e': {}}"#),
        (r#"["\\\n\u0000\u007f\u00a0\u200b\udb40\udc01"]"#, r"['\\\n\x00\x7f\xa0\u200b\U000e0001']"),
        (r#"["ü😀e\u0301"]"#, "['ü😀e\u{301}']"),
    ] {
        assert_eq!(text(&parse(json)), spelled);
    }
    assert_eq!([lower(&json!(true)), lower(&json!([true])), lower(&json!("It's"))], ["true", "[True]", "It's"]);
}

#[test]
fn only_null_false_zero_and_the_empty_are_not_truthy() {
    assert!(!parse(r#"[null, false, 0, -0.0, "", [], {}]"#).as_array().unwrap().iter().any(truthy));
    assert!(parse(r#"[true, 0.1, "0", " ", [[]], {"a": null}]"#).as_array().unwrap().iter().all(truthy));
}

#[test]
fn numbers_are_the_same_by_their_exact_value() {
    let same = |a, b| same_value(&parse(a), &parse(b));
    assert!(same(r#"{"a": [1, 0], "b": 1e2}"#, r#"{"b": 100, "a": [true, -0.0]}"#));
    assert!(same("9007199254740992", "9007199254740992.0"));
    assert!(!same("9007199254740993", "9007199254740992.0") && !same("9007199254740993", "9007199254740992"));
    assert!(!same("2", "true") && !same("1", r#""1""#) && !same("[1]", "[1, 1]") && !same("1", "1e999"));
}

#[test]
fn only_a_close_name_is_suggested() {
    let suggested = ["Tiemout", "second", "query", "x", "colour"]
        .map(|wrong| did_you_mean(wrong, ["timeout", "seconds", "query_params", "y"]));
    assert_eq!(suggested, [Some("timeout"), Some("seconds"), Some("query_params"), None, None]);
}

#[test]
fn handles_are_found_with_their_place_and_judged_by_it() {
    use HandlePlace::{Deep, InText, Member, Whole};
    let handle = format!("{HANDLE_PREFIX}{}", "0f".repeat(16));
    let places = |value| find_handles(&value).into_iter().map(|(_, place)| place).collect::<Vec<_>>();
    assert_eq!(places(json!(handle)), [Whole]);
    assert_eq!(
        places(json!({&handle: 1, "a": handle, "b": [handle], "c": format!("Bearer {handle}")})),
        [InText, Member, Deep, InText]
    );

    let permitted = |by, is_key| {
        [Whole, Member, Deep, InText].into_iter().filter(|place| place.permitted(by, is_key)).collect::<Vec<_>>()
    };
    assert_eq!(permitted(Some(HandleUse::Headers), true), [Member]);
    assert_eq!(permitted(Some(HandleUse::Token), false), [Whole]);
    assert_eq!(permitted(Some(HandleUse::Document), false), [Whole, Member, Deep]);
    assert_eq!(
        [permitted(None, false), permitted(Some(HandleUse::Token), true), permitted(Some(HandleUse::Document), true)]
            .concat(),
        []
    );
}
