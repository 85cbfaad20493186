use serde_json::{Value, json};
use testlab_language::{Hop, bind, binding_faults, conforms, join_faults};

use crate::parse;

fn bound(property: Value, value: Value) -> Result<Value, String> {
    let with = bind(&json!({"properties": {"p": property}}), json!({"p": value}));
    with.map(|with| with["p"].clone()).map_err(|faults| join_faults(&faults))
}

#[test]
fn scalars_are_converted_to_their_declared_type() {
    for (kind, written, converted, refused) in [
        (
            "integer",
            r#"[2.0, " 07 ", "3.0", true, "-12345678901234567890123"]"#,
            "[2, 7, 3, 1, -12345678901234567890123]",
            r#"[1.5, "x", 1e999, null]"#,
        ),
        ("number", r#"[2.5, "0.01", "5", false]"#, "[2.5, 0.01, 5, 0]", r#"["", "inf", []]"#),
        ("boolean", r#"["Yes", "f", 1, 0.0]"#, "[true, false, true, false]", r#"[2, "maybe"]"#),
        ("string", r#"["5"]"#, r#"["5"]"#, "[5, true]"),
        ("array", "[[]]", "[[]]", r#"["[]", {}]"#),
    ] {
        assert_eq!(bound(json!({"items": {"type": kind}}), parse(written)), Ok(parse(converted)));
        for value in parse(refused).as_array().unwrap() {
            assert!(bound(json!({"type": kind}), value.clone()).is_err(), "{kind} {value}");
        }
    }
}

#[test]
fn a_union_converts_only_what_fits_no_branch_as_it_is() {
    let union = |other: &str| json!({"anyOf": [{"type": "integer", "minimum": 1}, {"type": other}]});
    assert_eq!(bound(union("string"), json!("5")), Ok(json!("5")));
    assert_eq!(bound(json!({"type": ["integer", "string"]}), json!("5")), Ok(json!("5")));
    assert_eq!(bound(union("null"), json!("5")), Ok(json!(5)));
    assert_eq!(bound(union("null"), json!("0")).unwrap_err(), "`p` must be at least 1");
    assert_eq!(bound(union("null"), json!([])).unwrap_err(), "`p` must be an integer or null, not a list");
}

#[test]
fn each_constraint_names_what_it_wants_and_never_the_value() {
    for (property, value, wish) in [
        (json!({"enum": ["a", 1]}), json!(true), r#"be "a" or 1"#),
        (json!({"oneOf": [{"const": "a"}, {"const": "b"}]}), json!("hush"), r#"be "a" or "b""#),
        (json!({"exclusiveMinimum": 0}), json!(0), "be above 0"),
        (json!({"type": "integer", "maximum": 9}), json!("10"), "be at most 9"),
        (json!({"multipleOf": 0.1}), json!(0.35), "be a multiple of 0.1"),
        (json!({"maxLength": 2}), json!("hush"), "have at most 2 characters"),
        (json!({"minItems": 1}), json!([]), "have at least 1 item"),
        (json!({"uniqueItems": true}), json!(["hush", "hush"]), "not repeat an item"),
        (json!({"allOf": [{"pattern": "^a"}]}), json!("hush"), "match `^a`"),
        (json!(false), json!(1), "be left out"),
    ] {
        assert_eq!(bound(property, value), Err(format!("`p` must {wish}")));
    }
}

fn request() -> Value {
    json!({"type": "object", "required": ["url"], "properties": {
        "url": {"type": "string"},
        "method": {"type": "string", "default": "GET"},
        "timeout": {"type": ["number", "null"], "default": null},
        "headers": {"type": "object", "additionalProperties": {"type": "string"}},
        "filters": {"type": "array", "items": {"properties": {"operator": {"default": "="}}}},
    }})
}

#[test]
fn defaults_are_filled_at_every_depth_and_a_null_collection_is_left_out() {
    let with = bind(&request(), json!({"url": "u", "headers": null, "filters": [{"extra": 1}]}));
    assert_eq!(with, Ok(json!({"url": "u", "filters": [{"extra": 1, "operator": "="}], "method": "GET"})));
    assert_eq!(bind(&json!({"type": "object"}), Value::Null), Ok(json!({})));
}

#[test]
fn all_faults_are_found_each_with_its_place() {
    let faults = bind(&request(), json!({"metod": "PUT", "headers": {"X-N": 5}})).unwrap_err();
    let expected = "`metod` is not a known key; did you mean `method`?; `headers.X-N` must be text, not a number; `url` is required";
    assert_eq!(join_faults(&faults), expected);
    assert_eq!(faults[1].at, [Hop::Key("headers".into()), Hop::Key("X-N".into())]);
}

#[test]
fn before_the_run_a_reference_stands_for_anything() {
    let with = json!({"url": "${{ a }}/x", "timeout": "${{ b }}", "headers": "${{ c }}", "filters": "none"});
    assert_eq!(join_faults(&binding_faults(&request(), &with)), "`filters` must be a list, not text");
}

#[test]
fn an_output_is_neither_converted_nor_completed() {
    assert_eq!(conforms(&request(), &json!({"url": "u", "undeclared": 1})), Ok(()));
    assert_eq!(conforms(&json!({"type": "integer"}), &json!(2.0)), Ok(()));
    assert_eq!(conforms(&request(), &json!({"timeout": "5", "headers": null})).unwrap_err().len(), 3);
    assert!(conforms(&json!({"oneOf": [{"type": "integer"}, {"type": "number"}]}), &json!(1)).is_err());
}

#[test]
fn deeply_nested_unions_take_no_exponential_time() {
    let schema = (0..60).fold(json!({"type": "integer"}), |inner, _| json!({"anyOf": [inner, {"type": "null"}]}));
    assert_eq!(bound(schema, json!("1")), Ok(json!(1)));
}
