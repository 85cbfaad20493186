//! Exact rules, and the doubts that they cast on loose passes.

use std::sync::Arc;

use serde_json::{Value, json};
use testlab_contract::CheckMode::{self, Both, Exact, Loose};
use testlab_language::{
    CheckError, Checker, Judgement, OutputFields, Readings, Response, Subject, Trial, extract_exactly, holds_exactly,
    path_fault, schema_faults,
};

fn reply() -> Value {
    json!({
        "items": [{"id": "P-10", "state": "BAD", "n": 1.0}, {"id": "P-11", "state": "OK", "n": 2}],
        "tags": ["red", "blue"], "n": "1", "count": 2, "flag": true, "owner": null, "none": [], "at": "yesterday",
        "error": {"message": "NullPointerException"}, "grid": [[1, 2], [3, 4]], "a[0]": "literal",
        "account": {"password": "abc"},
    })
}

fn try_judge(mode: CheckMode, uses: &str, with: Value) -> Result<Judgement, CheckError> {
    let (body, headers) = (Arc::new(reply()), Arc::new(json!({"x-count": "2", "x-session": "s1"})));
    let response = Some(Response { status_code: 200, headers, body: Arc::clone(&body), duration_ms: 1.0 });
    let readings = &Readings { plain: Subject { output: body, response, ..Subject::default() }, parsed: None };
    let (fields, came_as_text) = (&OutputFields { names: Vec::new(), open: true }, &|value: &Value| value == "200");
    Checker::new(Default::default())
        .judge(&Trial { uses, with: &with, loose_with: None, readings, fields, came_as_text }, mode)
}

/// `field` is an input, or an input and a path with a space between them.
fn judge(mode: CheckMode, field: &str, operator: &str, value: Value) -> Judgement {
    let (input, path) = field.split_once(' ').map_or((field, None), |(input, path)| (input, Some(path)));
    try_judge(mode, &format!("validate/field/{operator}"), json!({"input": input, "path": path, "value": value}))
        .unwrap()
}

/// `+` passes, `?` passes doubtfully and `-` fails.
fn marks(judge: impl Fn(CheckMode) -> Judgement) -> String {
    let mark = |Judgement { result, doubt }| if !result.passed { '-' } else { doubt.map_or('+', |_| '?') };
    [Loose, Exact, Both].map(judge).map(mark).iter().collect()
}

#[test]
fn each_check_has_its_verdict_by_loose_exact_and_both_rules() {
    for (field, operator, value, expected) in [
        ("body itmes.0.state", "not_equals", json!("BAD"), "?--"),
        ("itmes", "not_contains", json!("BAD"), "?--"),
        ("body items[0].state", "not_equals", json!("BAD"), "?--"),
        ("body items[0].state", "equals", json!("BAD"), "-+-"),
        ("grid[-1][0]", "equals", json!(3), "-+-"),
        ("body a[0]", "equals", json!("literal"), "+++"),
        ("tags", "contains", json!("re"), "?--"),
        ("tags", "contains", json!("red"), "+++"),
        ("tags", "not_contains", json!("re"), "-+-"),
        ("error", "contains", json!("message"), "+++"),
        ("error", "not_contains", json!("Exception"), "-?-"),
        ("items", "not_contains", json!("BAD"), "-?-"),
        ("error.message", "not_contains", json!("Exception"), "---"),
        ("n", "equals", json!(1), "?--"),
        ("n", "not_equals", json!(1), "-?-"),
        ("count", "not_equals", json!(3), "+++"),
        ("count", "equals", json!(2.0), "+++"),
        ("flag", "equals", json!(1), "?--"),
        ("flag", "one_of", json!([1]), "?--"),
        ("count", "is_in", json!([20, 21]), "?--"),
        ("n", "gt", json!(0), "+++"),
        ("owner", "is_null", Value::Null, "+++"),
        ("body missing", "is_null", Value::Null, "+--"),
        ("body missing.deeper", "is_null", Value::Null, "?--"),
        ("body items.state", "is_null", Value::Null, "?--"),
        ("headers.X-Count", "equals", json!(2), "+--"),
        ("status_code", "equals", json!("200"), "+--"),
        ("status_code", "is_in", json!(["200"]), "+--"),
        ("missing", "is_absent", Value::Null, "+++"),
        ("owner", "is_absent", Value::Null, "---"),
        ("body items.2", "is_absent", Value::Null, "+++"),
        ("body items[*]", "is_absent", Value::Null, "---"),
        ("body at.hour", "is_absent", Value::Null, "---"),
        ("body missing", "is_type", Value::Null, "---"),
        ("response.headers.x-count", "equals", json!("2"), "-+-"),
        ("body $.items[1].id", "equals", json!("P-11"), "+++"),
        ("body $.items[0].state", "not_equals", json!("BAD"), "---"),
        ("body $['items'][?@.n == 1].id", "equals", json!(["P-10"]), "+++"),
        ("body $..state", "not_contains", json!("BAD"), "---"),
        ("body $.items[?@.state == 'LOST']", "length_equals", json!(0), "+++"),
        ("body $.itmes[?@.state == 'BAD']", "length_equals", json!(0), "?--"),
        ("body $.items[?lenght(@.id) > 1]", "not_equals", json!(1), "?--"),
        ("body $.items[*].error", "is_absent", Value::Null, "+++"),
        ("body $.items[*].staet", "not_contains", json!("BAD"), "?--"),
        ("body $.items[*].idd", "unique", Value::Null, "---"),
        ("body $.grid[*][0,1]", "equals", json!([1, 2, 3, 4]), "+++"),
        ("body $.grid[?@[?@ > 3]]", "equals", json!([[3, 4]]), "+++"),
        ("body $[?count(@[*]) == 0 && length(@) == 0]", "equals", json!([[]]), "+++"),
        ("body $.items[?match(@.id, 'P-1') || search(@.id, '11')].n", "equals", json!([2]), "+++"),
        ("body $[ 'a[0]' ]", "equals", json!("literal"), "+++"),
        ("body $.items[?@.n == $.count].id", "equals", json!(["P-11"]), "+++"),
        ("body $.items", "is_null", Value::Null, "?--"),
        ("body $.owner", "is_null", Value::Null, "+++"),
        ("headers $['X-Count']", "equals", json!("2"), "+++"),
    ] {
        assert_eq!(marks(|mode| judge(mode, field, operator, value.clone())), expected, "{field} {operator} {value}");
    }
}

#[test]
fn what_finds_nothing_names_the_nearest_key() {
    let message = |field| judge(Exact, field, "not_null", Value::Null).result.message;
    assert!(message("body itmes.0").ends_with("did you mean `items`?"), "{}", message("body itmes.0"));
    assert!(message("body $.items[0].staet").contains("`body.items[0]` has no `staet`"));
    assert!(message("cuont").ends_with("did you mean `count`?"));
}

#[test]
fn each_names_the_item_that_fails_and_needs_one() {
    let each = |uses, with: Value| try_judge(Loose, uses, with).unwrap().result;
    let states = each(
        "validate/field/equals",
        json!({"input": "body", "path": "$.items[*].state", "value": "BAD", "each": true}),
    );
    assert_eq!(states.message, r#"expected item 1 of `body.items[*].state` to equal "BAD", but it is "OK""#);
    let schema = each(
        "validate/schema",
        json!({"input": "items", "each": true, "schema": {"properties": {"n": {"maximum": 1}}}}),
    );
    assert!(schema.message.starts_with("item 1 of `items` does not fit"), "{schema:?}");
    for input in ["none", "count"] {
        assert!(
            each("validate/assert/not_null", json!({"input": input, "each": true}))
                .message
                .contains("at least one item")
        );
    }
}

#[test]
fn exact_schemas_assert_formats_and_take_text_for_text() {
    for (input, schema, expected) in [
        ("body", json!({"properties": {"at": {"format": "date-time"}}}), "?--"),
        (
            "body",
            json!({"$schema": "http://json-schema.org/draft-04/schema#", "properties": {"at": {"format": "uuid"}}}),
            "?--",
        ),
        ("body", json!({"properties": {"at": {"format": "unheard-of"}, "format": {"type": "string"}}}), "+++"),
        ("body", json!({"properties": {"at": {"anyOf": [{"format": "date"}, {"type": "string"}]}}}), "+++"),
        ("n", json!({"type": "integer"}), "?--"),
        ("at", json!({"type": "string"}), "-+-"),
        ("missing", json!({"required": ["id"]}), "?--"),
    ] {
        let with = json!({"input": input, "schema": schema});
        assert_eq!(marks(|mode| try_judge(mode, "validate/schema", with.clone()).unwrap()), expected, "{with}");
    }
}

#[test]
fn exact_rules_apply_a_path_that_loose_ones_ignore() {
    let with = json!({"input": "body", "path": "owner"});
    assert_eq!(marks(|mode| try_judge(mode, "validate/assert/not_null", with.clone()).unwrap()), "?--");
}

#[test]
fn a_query_that_passes_a_secret_name_shows_no_value() {
    for field in ["body $.account.*", "body $..password", "body $['account']['password']", "headers $.*"] {
        let result = judge(Exact, field, "equals", json!(1)).result;
        assert!(result.secret && !result.message.contains("abc") && !result.message.contains("s1"), "{result:?}");
    }
}

#[test]
fn a_query_that_could_run_away_is_refused() {
    let with = json!({"input": "body", "path": format!("${}", "..*".repeat(12))});
    let error = try_judge(Exact, "validate/field/not_null", with).unwrap_err();
    assert!(matches!(&error, CheckError::Failed(failure) if failure.code == "LIMIT_EXCEEDED"), "{error:?}");
    let with = json!({"input": "body", "path": "$.items[?match(@.id, '(')]"});
    assert!(matches!(try_judge(Loose, "validate/field/is_absent", with), Err(CheckError::Failed(_))));
    let deep = format!("$[?{}@.a{}]", "(".repeat(50), ")".repeat(50));
    assert!(path_fault(&deep, true).unwrap().0.contains("levels of brackets"));
}

#[test]
fn steps_get_the_same_paths() {
    assert_eq!(extract_exactly(&reply(), "$.items[*].id", Loose), Ok(json!(["P-10", "P-11"])));
    assert_eq!(extract_exactly(&reply(), "items[1].id", Exact), Ok(json!("P-11")));
    assert!(
        extract_exactly(&reply(), "items[1].id", Loose).is_err() && extract_exactly(&reply(), "$.x", Loose).is_err()
    );
    assert_eq!(holds_exactly(&reply(), Some("missing"), "not_equals", &json!(1)), Ok(false));
    assert_eq!(holds_exactly(&reply(), Some("missing"), "is_absent", &Value::Null), Ok(true));
}

#[test]
fn paths_that_can_find_nothing_are_told_from_sound_ones() {
    let always = |path| path_fault(path, true).map(|(_, always)| always);
    for path in
        ["items[*].id", "items.*.id", "items[?(@.a==1)]", "items[a==1]", "items[]", "items[0:2]", "a['b']", "$.a["]
    {
        assert_eq!(always(path), Some(true), "{path}");
    }
    assert_eq!(always("items[0].id"), Some(false));
    for path in ["items.0.id", "items[kind=part].id", "items[url=http://x/?a=1]", "$.items[*].id", "@id", "$ref", ""] {
        assert_eq!(always(path), None, "{path}");
    }
}

#[test]
fn slips_in_a_schema_are_told_from_annotations() {
    let slips = json!({
        "requried": ["a"], "additionalProperty": false, "properties": {"a": {"maxlength": 3}, "b": {"$ref": "#/components/B"}},
        "components": {"B": {"items": [{"additional_properties": false}]}},
    });
    assert_eq!(schema_faults(&slips).len(), 4, "{:?}", schema_faults(&slips));
    assert!(schema_faults(&json!({"openapi": "3.0.0", "paths": {}}))[0].contains("OpenAPI"));
    let sound = json!({
        "openapi": "3.0.0", "$ref": "#/components/A", "$id": "urn:a", "id": "a", "title": "", "descripton": "", "x-typ": 1,
        "example": {"requried": 1}, "nullable": true, "note": "", "default": {"typ": 1}, "$comment": "", "$schema": "",
        "deprecated": true, "readOnly": true, "discriminator": {}, "contentMediaType": "", "$anchor": "a", "$dynamicAnchor": "a",
        "properties": {"requried": {"const": {"tpye": 1}}}, "components": {"A": {"$ref": "#/components/A"}},
    });
    assert_eq!(schema_faults(&sound), Vec::<String>::new());
}
