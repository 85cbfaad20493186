use serde_json::json;
use testlab_compiler::{PostedError, check_posted, plan_posted, plan_step};
use testlab_contract::Limits;

use crate::support::built_ins;

const TEST: &str = "kind: test\nsyntax: v1-alpha\nnamespace: any\nid: t\nmetadata: {name: T}\n";
const MANIFEST: &str = "syntax: v1-alpha\nmetadata: {name: M}\ntests: [absent.yaml]\n";

#[test]
fn errors_in_a_posted_document_have_paths() {
    let cases: [(&str, &[&str]); 9] = [
        ("", &[""]),
        ("a: [1", &[""]),
        ("- 1", &[""]),
        ("kind: song", &["kind"]),
        (MANIFEST, &["id"]),
        (&format!("{MANIFEST}id: m"), &[]),
        (&TEST.replace("name: T", "name: ' '"), &["name"]),
        (&format!("{TEST}execution: [{{uses: extra/each, with: {{items: '${{{{ env.any }}}}', steps: []}}}}]"), &[]),
        (
            &format!("{TEST}setup:\n- uses: demo/say\n- uses: x\n  returns:\n    a: {{}}\n  odd: 1"),
            &["setup[1].uses", "setup[1].returns.a.type", "setup[1].odd"],
        ),
    ];
    for (body, expected) in cases {
        let found = check_posted(body.as_bytes(), &built_ins(), &Limits::default());
        assert_eq!(found.iter().filter(|it| it.is_error()).map(|it| &it.path).collect::<Vec<_>>(), expected, "{body}");
    }
}

#[test]
fn a_posted_test_runs_alone_but_a_manifest_needs_its_files() {
    let plan = |body: &str| plan_posted(body.as_bytes(), &built_ins(), &Limits::default());
    let alone = plan(&format!("{TEST}execution: [{{uses: no/such}}]")).unwrap();
    assert_eq!((alone.id.as_str(), alone.metadata.name.as_str(), alone.lists_tests), ("t", "T", true));
    assert!(alone.tests[0].execution[0].action.is_err());
    assert!(matches!(plan("- 1"), Err(PostedError::Unreadable(_))));
    assert!(matches!(plan("kind: test"), Err(PostedError::Invalid(_))));
    assert!(matches!(plan(&format!("{MANIFEST}id: m")), Err(PostedError::Invalid(_))));
}

#[test]
fn one_step_makes_a_plan() {
    let with = json!({"url": "${{ env.base }}", "again": 1});
    let (plan, diagnostics) = plan_step("demo/fetch", &with, &built_ins(), &Limits::default());
    assert_eq!(diagnostics, []);
    assert_eq!(plan.unwrap().tests[0].execution[0].wrappers[0].with, json!({"again": 1}));
    let (plan, diagnostics) = plan_step("demo/fetsh", &with, &built_ins(), &Limits::default());
    assert!(plan.is_none() && diagnostics[0].message.contains("`demo/fetch`"));
}
