use std::collections::BTreeSet;

use serde_json::json;
use testlab_language::{holds, operator_names};

use crate::parse;

/// An operator, then `[subject, operand]` pairs that pass, then pairs that fail.
const TABLE: [(&str, &str, &str); 23] = [
    ("not_null", "[0], [false]", "[null]"),
    ("is_null", "[null]", r#"[""]"#),
    ("not_empty", r#"["0"], [[[]]]"#, "[0], [false], [{}]"),
    (
        "equals",
        r#"[7, "7"], [7, 7.0], [true, "TRUE"], [null, "None"], [[1], "[1]"]"#,
        r#"[1.0, "1"], [true, "1"], ["a", "A"]"#,
    ),
    ("not_equals", r#"[null, ""]"#, r#"["7", 7]"#),
    ("contains", r#"[123, 2], [["alpha"], "lph"], [{"a": true}, true]"#, r#"[null, "None"], [{"a": true}, "true"]"#),
    ("not_contains", r#"[null, "x"], ["a", "A"]"#, r#"[["ab"], "a"]"#),
    ("is_in", r#"["b", "abc"], [true, "is true"], ["a", ["a"]]"#, r#"["", "a"], [null, "None"], [true, [true]]"#),
    ("one_of", r#"[1, [1.0]], ["a", "a"], [null, [null]]"#, r#"[1, ["1"]], [[1], [1]], ["a", "ab"]"#),
    ("none_of", "[null, []]", "[1, [true]]"),
    ("has_key", r#"[{"a.b": null}, "a.b"]"#, r#"[{"7": 1}, 7], ["a", "a"], [{"a": 1}, "A"], [{"a": 1}, ["a"]]"#),
    ("not_has_key", r#"[[1], 0], [null, ["a"]], [{}, "a"]"#, r#"[{"a": null}, "a"], [{}, ["a"]]"#),
    ("matches_regex", r#"["x20", 20]"#, r#"[20, "20"], [null, ""], ["(", "("]"#),
    ("gt", r#"[" 1e2 ", 99], ["1_0", 9], ["inf", 1e308], [true, 0]"#, r#"[1, 1], ["1__0", 0], ["nan", 0], [[2], 1]"#),
    ("gte", "[1, 1.0]", "[1, 2], [null, 0]"),
    ("lt", r#"[1, "1.5"]"#, r#"[1, 1], ["a", "b"]"#),
    ("lte", "[1, 1]", "[2, 1]"),
    ("between", r#"[1, [1, 1]], ["2", ["1", 3]]"#, "[2, [3, 1]], [2, [null, 3]], [2, [1]], [2, 2]"),
    ("length_equals", r#"["ü😀", 2], [[1], " 1"], [{"a": 1}, 1.9]"#, r#"[[1], "1.0"], [12, 2], [null, 0], [[1], [1]]"#),
    ("length_gt", r#"[[], -1], ["ab", "+1"]"#, "[[1], 1]"),
    ("length_lt", "[[], 1]", "[[1], 1.9], [[], 1e999]"),
    (
        "unique",
        r#"[[], 0], [[1, "1", true, [1]], 0]"#,
        r#"[[1, 1.0], 0], [[{"a": 1, "b": 2}, {"b": 2, "a": 1}], 0], ["a", 0]"#,
    ),
    (
        "is_type",
        r#"[2.0, "integer"], [null, null], [[], ["object", "array"]]"#,
        r#"[2.5, "integer"], ["1", "number"], [1, "int"]"#,
    ),
];

#[test]
fn every_operator_passes_and_fails_what_it_should() {
    assert_eq!(
        BTreeSet::from(TABLE.map(|(name, ..)| name)),
        operator_names().filter(|name| *name != "is_absent").collect()
    );
    for (operator, passing, failing) in TABLE {
        for (pairs, verdict) in [(passing, true), (failing, false)] {
            for pair in parse(&format!("[{pairs}]")).as_array().unwrap() {
                assert_eq!(holds(&pair[0], None, operator, &pair[1]), Ok(verdict), "{operator} {pair}");
            }
        }
    }
}

#[test]
fn a_path_is_applied_first_and_an_unknown_operator_is_an_error() {
    assert_eq!(holds(&json!({"a": [5]}), Some("a.0"), "equals", &json!(5)), Ok(true));
    assert!(holds(&json!(1), None, "equal", &json!(1)).unwrap_err().message.contains("did you mean `equals`"));
}

#[test]
fn stored_reply_headers_match_in_any_case_and_other_objects_do_not() {
    let date = "Sat, 26 Dec 2026 08:00:00 GMT";
    for (object, is_headers) in [
        (json!({"location": "/X", "content-length": "0"}), true),
        (json!({"location": "/X", "date": date}), true),
        (json!({"location": "/X", "date": "2026-12-26"}), false),
        (json!({"location": "/X", "content-length": 0}), false),
        (json!({"location": "/X", "content-length": "0", "partId": "7"}), false),
    ] {
        let verdicts = [
            testlab_language::extract(&object, "Location").is_ok(),
            holds(&object, Some("LOCATION"), "equals", &json!("/X")).unwrap(),
            holds(&object, None, "has_key", &json!("Location")).unwrap(),
            !holds(&object, None, "not_contains", &json!("Locat")).unwrap(),
        ];
        assert_eq!(verdicts, [is_headers; 4], "{object}");
        assert!(!holds(&object, None, "contains", &json!("/x")).unwrap());
    }
}

#[test]
fn integers_of_any_width_are_ordered_exactly() {
    let huge = "9".repeat(400);
    for (low, high) in [
        ("9007199254740992", "9007199254740993"),
        ("-9007199254740993", "-9007199254740992"),
        ("9007199254740992.0", r#""9007199254740993""#),
        ("99999999999999999999999", "100000000000000000000000"),
        (&huge, &format!("{huge}0")),
    ] {
        let [low, high] = [low, high].map(parse);
        let verdicts = ["lt", "lte", "gt", "gte"].map(|operator| holds(&low, None, operator, &high).unwrap());
        assert_eq!(verdicts, [true, true, false, false], "{low} {high}");
        assert_eq!(holds(&high, None, "between", &json!([low, low])), Ok(false));
    }
}
