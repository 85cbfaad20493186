use std::sync::Arc;

use serde_json::{Value, json};
use testlab_language::{CheckError, CheckResult, Checker, OutputFields, Severity, Subject, check_faults};
use testlab_mask::{Masker, Source};

use crate::output;
use crate::paths::exchange;

fn evaluate(uses: &str, with: Value, subject: &Subject) -> Result<CheckResult, CheckError> {
    let masker = Arc::new(Masker::new());
    masker.add("known-secret", Source::Operator);
    let fields = OutputFields { names: vec!["n", "token"], open: false };
    Checker::new(masker).evaluate(&format!("validate/{uses}"), &with, subject, &fields)
}

#[test]
fn a_result_describes_its_check() {
    let with = json!({"input": "value", "path": "n", "operator": "lt", "min": 1, "max": 3, "severity": "SOFT"});
    let expected = CheckResult {
        field: "value.n".into(),
        assertion: "between".into(),
        expected: json!([1, 3]).into(),
        actual: json!(5).into(),
        passed: false,
        severity: Severity::Soft,
        message: "expected `value.n` to be within [1,3], but it is 5".into(),
        secret: false,
    };
    assert_eq!(evaluate("field/between", with, &output(json!({"n": 5}))), Ok(expected));
}

#[test]
fn only_a_field_check_reads_its_path() {
    let passed = |uses| evaluate(uses, json!({"input": "value", "path": "absent"}), &output(json!({}))).unwrap().passed;
    assert!(passed("assert") && !passed("field"));
}

#[test]
fn what_the_compiler_did_not_see_fails_the_check_and_a_missing_input_the_step() {
    let subject = output(json!({"n": 5}));
    for (uses, with, cause) in [
        ("assert", json!({"input": "n", "severity": "mild"}), "not a severity"),
        ("assert/near", json!({"input": "n"}), "not an operator"),
        ("regex", json!({"input": "n"}), "not a check"),
        ("assert/is_null", json!({"input": "m"}), "no output `m`"),
    ] {
        let result = evaluate(uses, with, &subject).unwrap();
        assert!(!result.passed && result.severity == Severity::Hard && result.message.contains(cause), "{result:?}");
    }
    assert!(matches!(evaluate("assert", json!({}), &subject), Err(CheckError::Failed(_))));
}

#[test]
fn header_names_are_compared_in_any_case() {
    for (uses, with, passed) in [
        ("assert/has_key", json!({"input": "headers", "value": "x-real"}), true),
        ("assert/not_has_key", json!({"input": "response_headers", "value": "X-REAL"}), false),
        ("field/equals", json!({"input": "response", "path": "headers.x-real", "value": "yes"}), true),
        ("assert/has_key", json!({"input": "body", "value": "SENT"}), false),
    ] {
        assert_eq!(evaluate(uses, with.clone(), &exchange(Value::Null)).unwrap().passed, passed, "{with}");
    }
}

#[test]
fn no_message_holds_a_secret() {
    let subject = exchange(json!({"token": "t-1", "n": format!("{}known-secret", "x".repeat(195))}));
    for (input, secret) in [
        ("token", true),
        ("headers.x-session", true),
        ("value", false),
        ("n", false),
        ("headers", false),
        ("request", false),
    ] {
        let result = evaluate("assert/equals", json!({"input": input, "value": "other"}), &subject).unwrap();
        assert_eq!(result.secret, secret, "{input}");
        assert!(result.message.contains("***"), "{result:?}");
        assert!(["t-1", "s-1", "know"].iter().all(|secret| !result.message.contains(secret)), "{result:?}");
    }
}

#[test]
fn the_compiler_learns_every_fault_and_its_key() {
    let faults = |uses: &str, with| {
        let faults = check_faults(&format!("validate/{uses}"), &with, Some(&OutputFields::default()));
        json!(faults.iter().map(|fault| (&fault.key, fault.warning)).collect::<Vec<_>>())
    };
    let none = json!([]);
    assert_eq!(
        faults("field/equals", json!({"input": "body.a", "path": "b", "value": null, "severity": "${{ s }}"})),
        none
    );
    assert_eq!(faults("schema", json!({"input": "${{ name }}", "anything": 1})), none);
    assert_eq!(
        faults("assert", json!({"input": "value", "value": 1, "path": "a"})),
        json!([["value", false], ["path", true]])
    );
    assert_eq!(faults("assert/between", json!({"input": "id", "min": 1})), json!([[null, false], ["input", false]]));
    assert_eq!(
        faults("field", json!({"input": 1, "operator": [], "severity": 1})),
        json!([["operator", false], ["input", false], ["severity", false]])
    );
    assert_eq!(faults("schema/equals", Value::Null), json!([[null, false], [null, false]]));
}
