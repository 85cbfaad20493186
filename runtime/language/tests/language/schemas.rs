use serde_json::{Map, Value, json};
use testlab_language::{CheckError, CheckResult, Checker, OutputFields};

use crate::{output, parse};

fn check(checker: &Checker, schema: &Value, subject: Value) -> Result<CheckResult, CheckError> {
    let with = json!({"input": "value", "schema": schema});
    checker.evaluate("validate/schema", &with, &output(subject), &OutputFields::default())
}

fn passes(schema: &Value, subject: Value) -> bool {
    check(&Checker::new(Default::default()), schema, subject).unwrap().passed
}

fn in_draft(draft: &str, mut schema: Value) -> Value {
    schema["$schema"] = format!("http://json-schema.org/{draft}/schema#").into();
    schema
}

#[test]
fn each_draft_has_its_own_meaning() {
    let required =
        json!({"properties": {"a": {"required": true, "type": ["null", {"type": "integer", "divisibleBy": 2}]}}});
    let extends = json!({"type": "any", "extends": {"dependencies": {"a": "b"}}, "disallow": "array", "not": {}});
    for (schema, fitting, other) in [
        (json!({"prefixItems": [{"type": "integer"}, {"format": "email"}]}), json!([2.0, "x"]), json!([2.5])),
        (json!(r#"{"required": ["a"]}"#), json!(r#"{"a": 1}"#), json!("not JSON")),
        (json!({"items": {"pattern": r"^\w+$"}}), json!(["größe\n", 1]), json!(["a b"])),
        (json!({"items": {"pattern": r"^\p{Lu}"}}), json!(["Ü", "A"]), json!(["ü"])),
        (in_draft("unheard-of", json!({"prefixItems": [false]})), json!([]), json!([1])),
        (
            in_draft("draft-07", json!({"items": [{"format": "email", "contentEncoding": "base64"}, false]})),
            json!(["!"]),
            json!([1, 2]),
        ),
        (in_draft("draft-04", json!({"minimum": 4, "exclusiveMinimum": true})), json!(5), json!(4)),
        (in_draft("draft-03", required.clone()), json!({"a": 4}), json!({"a": 3})),
        (in_draft("draft-03", required), json!({"a": null}), json!({})),
        (in_draft("draft-03", extends.clone()), json!({"a": 1, "b": 2}), json!({"a": 1})),
        (in_draft("draft-03", extends), json!(1), json!([])),
    ] {
        assert!(passes(&schema, fitting) && !passes(&schema, other), "{schema}");
    }
}

#[test]
fn a_schema_that_is_not_valid_fails_the_check() {
    let required = in_draft("draft-03", json!({"required": []}));
    for schema in [
        json!(true),
        json!(null),
        json!("{"),
        json!({"type": "nope"}),
        json!({"items": [{}]}),
        json!({"pattern": "("}),
        required,
    ] {
        assert!(!passes(&schema, json!({})), "{schema}");
    }
}

#[test]
fn the_message_names_places_and_quotes_no_value() {
    let schema = json!({"items": {"properties": {"pin": {"type": "integer"}}}});
    let message =
        check(&Checker::new(Default::default()), &schema, json!(vec![json!({"pin": "hush"}); 7])).unwrap().message;
    assert!(message.contains("at /4/pin") && message.ends_with("and 2 more") && !message.contains("hush"), "{message}");
}

#[test]
fn the_caller_fetches_remote_references() {
    let (checker, schema) =
        (Checker::new(Default::default()), json!({"$ref": "http://schemas.test/a/one.json#/$defs/x"}));
    for (uri, document) in [
        ("http://schemas.test/a/one.json", json!({"$defs": {"x": {"$ref": "two.json"}}})),
        ("http://schemas.test/a/two.json", json!({"type": "integer"})),
    ] {
        assert_eq!(check(&checker, &schema, json!(1)), Err(CheckError::NeedsSchema(uri.into())));
        checker.provide_schema(uri, document);
    }
    assert_eq!([json!(1), json!([])].map(|subject| check(&checker, &schema, subject).unwrap().passed), [true, false]);
}

#[test]
fn any_other_reference_is_a_step_error() {
    for reference in ["file:///no/such/schema.json", "sibling.json", "#/$defs/absent", "urn:x:y"] {
        let outcome = check(&Checker::new(Default::default()), &json!({"$ref": reference}), json!(1));
        assert!(
            matches!(&outcome, Err(CheckError::Failed(failure)) if failure.code == "AUTHORING_ERROR"),
            "{outcome:?}"
        );
    }
}

#[test]
fn fetching_without_end_is_cut_off() {
    let (checker, schema) = (Checker::new(Default::default()), json!({"$ref": "http://schemas.test/next"}));
    (0..100).for_each(|number| checker.provide_schema(&format!("http://schemas.test/{number}"), json!({})));
    assert!(matches!(check(&checker, &schema, json!(1)), Err(CheckError::Failed(_))));
}

/// `links` definitions, each made from a reference to the next. The last is `end`.
fn chain(links: usize, link: impl Fn(Value) -> Value, end: Value) -> Value {
    let definitions = (0..links).map(|at| (at.to_string(), link(json!({"$ref": format!("#/$defs/{}", at + 1)}))));
    json!({"$ref": "#/$defs/0", "$defs": definitions.chain([(links.to_string(), end)]).collect::<Map<_, _>>()})
}

#[test]
fn cycles_and_long_chains_do_not_overflow_the_stack() {
    assert!(!passes(&json!({"$ref": "#", "type": "array"}), json!(1)));
    let lists = json!({"type": "array", "items": {"$ref": "#"}});
    assert!(!passes(&chain(1000, |next| json!({"allOf": [next]}), lists), nested_lists(20)));
}

fn nested_lists(depth: usize) -> Value {
    (0..depth).fold(json!(1), |inner, _| json!([inner]))
}

#[test]
fn references_that_double_at_each_level_get_their_verdict() {
    for (keyword, last, verdict) in [("allOf", "integer", true), ("allOf", "null", false), ("anyOf", "null", false)] {
        for draft in ["draft-07", "the-default"] {
            let schema = chain(80, |next| json!({keyword: [next, next]}), json!({"type": last}));
            assert_eq!(passes(&in_draft(draft, schema), json!(1)), verdict, "{keyword} {last}");
        }
    }
}

#[test]
fn a_deep_subject_cannot_blow_up_a_recursive_union() {
    let list = json!({"type": "array", "items": {"$ref": "#"}});
    assert!(!passes(&json!({"oneOf": [list, list]}), nested_lists(100)));
}

#[test]
fn doubling_inside_a_cycle_is_cut_off() {
    for keyword in ["allOf", "anyOf"] {
        for draft in ["draft-07", "the-default"] {
            let end = json!({"allOf": [{"$ref": "#/$defs/0"}, {"type": if keyword == "allOf" { "integer" } else { "null" }}]});
            let schema = in_draft(draft, chain(80, |next| json!({keyword: [next, next]}), end));
            let outcome = check(&Checker::new(Default::default()), &schema, json!(1));
            assert!(
                matches!(&outcome, Err(CheckError::Failed(failure)) if failure.code == "LIMIT_EXCEEDED"),
                "{outcome:?}"
            );
        }
    }
}

#[test]
fn a_number_with_a_huge_exponent_is_judged() {
    assert!(!passes(&json!({"multipleOf": 7, "maximum": 1}), parse("1e999999999")));
}

#[test]
fn addresses_need_not_be_strict_uris() {
    for (draft, id_keyword, id, name) in [
        ("draft-04", "id", "urn:samm:io.example:1.0.0#Part", "urn_samm_Größe"),
        ("draft-07", "$id", "urn:samm:io.example:1.0.0#Part", "List<a b>[0]"),
        ("the-default", "$id", "my schema", "100%"),
    ] {
        let reference = format!("#/components/schemas/{name}");
        let schema = json!({id_keyword: id, "items": {"$ref": reference}, "components": {"schemas": {name: {"type": "string"}}}});
        let schema = in_draft(draft, schema);
        assert!(passes(&schema, json!(["a"])) && !passes(&schema, json!([1])), "{schema}");
    }
}

#[test]
fn a_dangling_reference_matters_only_when_it_is_reached() {
    for reference in ["#/$defs/absent", "#/$defs/a b", "#anchor", "../other.json#/a", "http://schemas.test/gone.json"] {
        for draft in ["draft-07", "the-default"] {
            let properties = json!({"a": {"not": {"$ref": reference}}, "b": {"type": "string"}});
            let schema =
                in_draft(draft, json!({"properties": properties, "definitions": {"x": {"$ref": "unused.json"}}}));
            assert!(passes(&schema, json!({"b": "x"})) && !passes(&schema, json!({"b": 1})), "{schema}");
            assert!(check(&Checker::new(Default::default()), &schema, json!({"a": 1})).is_err(), "{schema}");
        }
    }
}

#[test]
fn dependencies_is_a_keyword_only_up_to_draft_7() {
    let schema = json!({"dependencies": {"a": ["b"]}});
    assert!(passes(&schema, json!({"a": 1})) && !passes(&in_draft("draft-07", schema), json!({"a": 1})));
}

#[test]
fn classes_in_the_patterns_of_properties_are_unicode() {
    let schema = json!({"patternProperties": {r"^\w+$": {"type": "string"}}, "additionalProperties": false});
    assert!(passes(&schema, json!({"größe": "x"})) && !passes(&schema, json!({"größe": 1})));
}

#[test]
fn a_condition_on_a_missing_group_makes_the_schema_invalid() {
    for schema in [
        json!({"properties": {"a": {"pattern": "(?(1)|)"}}}),
        json!({"properties": {"a": {"pattern": r"\p{L}(?(<1>)|)|(?(1)|)"}}}),
        json!({"allOf": [{"patternProperties": {"(?(1)|)": {}}}]}),
        json!({"$ref": "#/default/0/0", "default": [[{"patternProperties": {"(?(1)|)": {}}}]]}),
    ] {
        let result = check(&Checker::new(Default::default()), &schema, json!({"a": "b"})).unwrap();
        assert!(!result.passed && result.message.contains("the schema is not valid"), "{schema}: {result:?}");
    }
}

#[test]
fn a_reference_to_what_is_no_schema_makes_the_schema_invalid() {
    let hidden = json!({"patternProperties": {"(?(1)|)": {}}});
    for schema in [
        json!({"$ref": "#/$defs/a/const", "$defs": {"a": {"const": hidden}}}),
        json!({"$dynamicRef": "#/%65num/0", "enum": [hidden, {"a": "b"}]}),
        json!({"$ref": "#/$defs", "$defs": hidden}),
    ] {
        let result = check(&Checker::new(Default::default()), &schema, json!({"a": "b"})).unwrap();
        assert!(!result.passed && result.message.contains("which is no schema"), "{schema}: {result:?}");
    }
    let named_like_keywords = json!({
        "items": {"$ref": "#/$defs/enum/properties/properties"},
        "$defs": {"enum": {"properties": {"properties": {"type": "string", "default": {"a": 1}}}}},
    });
    assert!(passes(&named_like_keywords, json!(["a"])) && !passes(&named_like_keywords, json!([1])));
}

#[test]
fn a_reference_to_what_is_no_schema_matters_only_once_it_is_reached() {
    let schema = json!({"properties": {"a": {"$ref": "#/$defs"}, "b": {"type": "string"}}, "$defs": {}});
    assert!(passes(&schema, json!({"b": "x"})) && !passes(&schema, json!({"b": 1})));
    assert!(!passes(&schema, json!({"a": 1})));
}

#[test]
fn a_schema_may_be_named_like_a_keyword_under_an_unknown_one() {
    for name in ["enum", "const", "properties", "definitions", "dependencies"] {
        let target = json!({"type": "object", "required": ["id"], "properties": {"next": {"$ref": format!("#/components/schemas/{name}")}}});
        let schema =
            json!({"$id": "urn:a", "items": target["properties"]["next"], "components": {"schemas": {name: target}}});
        assert!(passes(&schema, json!([{"id": 1, "next": {"id": 2}}])), "{name}");
        assert!(!passes(&schema, json!([{"id": 1, "next": {}}])), "{name}");

        let checker = Checker::new(Default::default());
        checker.provide_schema("http://schemas.test/api", json!({"components": schema["components"]}));
        let remote = json!({"$ref": format!("http://schemas.test/api#/components/schemas/{name}")});
        assert!(check(&checker, &remote, json!({"id": 1})).unwrap().passed, "{name}");
        assert!(!check(&checker, &remote, json!({})).unwrap().passed, "{name}");
    }
    let outcome = check(&Checker::new(Default::default()), &json!({"$ref": "#/parts/enum"}), json!(1));
    assert!(
        matches!(&outcome, Err(CheckError::Failed(failure)) if failure.message.contains("`#/parts/enum`")),
        "{outcome:?}"
    );
}

#[test]
fn a_runaway_pattern_gives_no_verdict() {
    let schema = json!({"items": {"not": {"pattern": "(?=[^!]*!)a"}}});
    let outcome = check(&Checker::new(Default::default()), &schema, json!(["a".repeat(1_000_000)]));
    assert!(matches!(&outcome, Err(CheckError::Failed(failure)) if failure.code == "LIMIT_EXCEEDED"));
}

#[test]
fn no_verdict_is_given_before_a_document_that_decides_it_is_fetched() {
    let uri = "http://schemas.test/part.json";
    for schema in [
        json!({"not": {"$ref": uri, "unevaluatedProperties": false}}),
        in_draft("draft-07", json!({"not": {"$ref": uri, "type": "string"}})),
    ] {
        let checker = Checker::new(Default::default());
        assert_eq!(check(&checker, &schema, json!({"a": 1})), Err(CheckError::NeedsSchema(uri.into())), "{schema}");
        checker.provide_schema(uri, json!({"properties": {"a": {}}}));
        assert!(!check(&checker, &schema, json!({"a": 1})).unwrap().passed, "{schema}");
    }
}
