use std::time::Duration;

use serde_json::json;
use testlab_compiler::plan::{Span, VariableSource, VariableType};
use testlab_compiler::{Options, Rigor};
use testlab_contract::{Limits, Need, Origin};

use crate::support::{compile_files, files, plan};

#[test]
fn the_compact_spelling_gives_the_same_plan_as_the_usual_one() {
    const FILES: &str = "-- schemas/s.json --\n\u{feff}{\"a\": 1}\n-- tests/a.yaml --\n#+\n";
    let usual = plan(&format!(
        "{FILES}-- index.yaml --
#+
dataspace: {{ecosystem: X, version: saturn}}
env:
  variables: [{{id: n, uses: variable/type/integer, with: {{value: 3}}, returns: {{value: {{type: integer}}}}}}]
  schemas: [{{id: s, source: s.json}}]
tests: [{{id: a.yaml}}]"
    ));
    let compact = plan(&format!(
        "{FILES}-- index.yaml --
testlab: v1-alpha
id: other
namespace: kit
metadata: {{name: Sample, version: '1', dataspace_version: saturn}}
env: {{variables: {{n: 3}}, schemas: {{s: {{file: s.json}}}}}}
tests: [a.yaml]"
    ));
    assert_eq!((&usual.variables, &usual.schemas), (&compact.variables, &compact.schemas));
    assert_eq!(usual.metadata.fields, compact.metadata.fields);
    assert_eq!(compact.requirements.release.as_deref(), Some("saturn"));
    assert_eq!(compact.schemas[0].json.as_deref(), Some(&json!({"a": 1})));
    assert_eq!(compact.files, ["index.yaml", "tests/a.yaml", "schemas/s.json"]);
}

#[test]
fn text_under_an_object_is_parsed() {
    let plan = plan(
        "-- index.yaml --
#+
env:
  variables:
    - id: v
      uses: variable/type/object
      with: {source: input, scope: sut, value: 'a: on'}
      returns: {value: {type: object}}",
    );
    assert_eq!(
        (plan.variables[0].source, &plan.variables[0].value),
        (VariableSource::Input, &Some(json!({"a": true})))
    );
    assert!(!plan.lists_tests);
    assert!(VariableType::Array.convert(json!("a: 1"), &Limits::default()).is_err());
    assert_eq!(VariableType::Integer.convert(json!("5"), &Limits::default()), Ok(json!("5")));
}

#[test]
fn parameters_go_to_the_step_its_wrappers_and_its_lists() {
    let plan = plan(
        "-- index.yaml --
#+
extensions: [extra]
components: [{id: acme, source: acme.wasm, allow: {http: [dataplanes], mocks: true}}]
preconditions: [{uses: demo/say}]
tests: [{id: a.yaml, lazy: true, skippable: true}]
-- tests/a.yaml --
#+
tags: [outer]
execution:
  - {uses: demo/fetch, with: {audit: true, url: /, again: 2}, timeout_s: 1.5, tags: [own]}
  - {uses: demo/serve, with: {path: /p, public: true, reply: 1, process: [{uses: demo/say}]}}",
    );
    let [preconditions, test] = &plan.tests[..] else { panic!("{plan:?}") };
    assert!(preconditions.is_preconditions && !preconditions.needs(Need::Mocks));
    assert!(test.on_demand() && test.skippable && test.needs(Need::Mocks));
    let [fetch, serve] = &test.execution[..] else { panic!("{test:?}") };
    assert_eq!((&fetch.with, fetch.timeout), (&json!({"url": "/"}), Some(Duration::from_millis(1500))));
    assert_eq!((&test.keys["tags"], &fetch.keys["tags"]), (&json!(["outer"]), &json!(["own"])));
    let wrappers: Vec<_> = fetch.wrappers.iter().map(|wrapping| (&wrapping.extension.name, &wrapping.with)).collect();
    assert_eq!(json!(wrappers), json!([["extra", {"again": 2}], ["acme", {"audit": true}]]));
    assert_eq!((&serve.with, &serve.late["reply"]), (&json!({"path": "/p", "public": true}), &json!(1)));
    assert_eq!(serve.nested[0].steps[0].uses, "demo/say");
    let bound = serve.action.as_ref().unwrap().params["properties"].as_object().unwrap();
    assert_eq!(bound.keys().collect::<Vec<_>>(), ["path", "public"]);
    assert_eq!(test.public_mocks().map(|step| &step.uses).collect::<Vec<_>>(), ["demo/serve"]);
    assert_eq!(plan.extensions_used().iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["core", "extra", "acme"]);
    assert_eq!(
        json!(plan.components[0].allow),
        json!({"http": ["dataplanes"], "variables": [], "mocks": true, "operator": false})
    );
}

#[test]
fn a_faulty_nested_step_fails_at_run_time() {
    let plan = plan(
        "-- tests/a.yaml --
#+
execution:
  - {uses: demo/either, with: {then: [{uses: demo/unheard}]}}
  - {uses: demo/either, with: {then: [{uses: demo/say}], else: [{uses: demo/say, colour: red}]}}",
    );
    let [unknown_inside, misshapen_inside] = &plan.tests[0].execution[..] else { panic!("{plan:?}") };
    assert!(unknown_inside.action.is_ok());
    let failure = unknown_inside.nested[0].steps[0].action.as_ref().unwrap_err();
    assert!(failure.origin == Origin::Authoring && failure.message.contains("demo/unheard"));
    assert!(misshapen_inside.action.as_ref().unwrap_err().message.contains("colour"));
}

#[test]
fn leniency_never_lets_a_faulty_step_run() {
    let files = files(
        "-- tests/a.yaml --
#+
execution: [{uses: demo/say, if: maybe()}, {uses: extra/each, with: {steps: []}}, {uses: demo/prepare}]",
    );
    let (plan, _) = compile_files(&files, &Options { rigor: Rigor::Lenient, ..Options::default() }, &Limits::default());
    assert_eq!(plan.unwrap().all_steps().map(|step| step.action.is_err()).collect::<Vec<_>>(), [true; 3]);
}

#[test]
fn checkpoints_are_listed_in_run_order() {
    let plan = plan(
        "-- tests/a.yaml --
#+
setup: [{uses: demo/say, name: '${{ env.base }}', checkpoint: {label: Look, direction: internal}}]
execution:
  - {uses: demo/wait, checkpoint: false}
  - uses: demo/either
    with:
      else: [{uses: demo/wait, with: {seconds: 1.5}}]
      then: [{uses: demo/wait, with: {action: {label: Call}}}]",
    );
    let brief = |entry: &testlab_outline::CheckpointEntry| {
        json!([
            entry.position,
            entry.kind,
            entry.name,
            entry.label,
            entry.timeout_s,
            entry.conditional,
            entry.by_contract
        ])
    };
    let expected = json!([
        ["setup/0", "select", null, "Look", null, false, false],
        ["execution/1/then/0", "wait", null, "Call", 30, true, true],
        ["execution/1/else/0", "wait", null, null, null, true, true],
    ]);
    assert_eq!(plan.tests[0].checkpoints.iter().map(brief).collect::<serde_json::Value>(), expected);
}

#[test]
fn the_requirements_of_tests_are_merged_unless_the_manifest_has_its_own() {
    const TESTS: &str = "-- tests/a.yaml --
#+
infrastructure: {sut: {dtr: {required: false, standard: {id: first}}}}
-- tests/b.yaml --
#+
infrastructure: {sut: {dtr: {required: true, standard: {id: second}}}}
";
    let brief = |text: &str| -> Vec<_> {
        let bindings = plan(text).requirements.bindings.into_iter();
        bindings.map(|it| (it.binding.to_string(), it.required, it.standard.map(|standard| standard.id))).collect()
    };
    assert_eq!(brief(TESTS), [("sut.dtr".to_owned(), true, Some("first".to_owned()))]);
    let own = format!(
        "{TESTS}-- index.yaml --\n#+\ntests: [b.yaml]\ninfrastructure: {{engine: {{dtr: {{required: false}}}}}}"
    );
    assert_eq!(brief(&own), [("engine.dtr".to_owned(), false, None)]);
}

#[test]
fn listing_one_file_many_times_cannot_exhaust_memory() {
    let files = files(&format!(
        "-- index.yaml --\n#+\ntests: [{}]\n-- tests/a.yaml --\n#+\nexecution: []\n#{}",
        "a.yaml,".repeat(50),
        "x".repeat(9000)
    ));
    let (plan, diagnostics) =
        compile_files(&files, &Options::default(), &Limits { package_bytes: 50_000, ..Limits::default() });
    assert!(plan.is_none());
    assert_eq!(diagnostics.iter().filter(|found| found.message.contains("limits.package_bytes")).count(), 1);
}

#[test]
fn a_keys_role_comes_from_its_contract_and_not_from_its_name() {
    let plan = plan(
        "-- index.yaml --
#+
extensions: [extra]
tests: [{id: a.yaml, lazy: true}, {id: a.yaml, lazy: false}, {id: a.yaml, async: true}]
-- tests/a.yaml --
#+
execution: [{uses: demo/say, tags: [A]}]",
    );
    assert_eq!(plan.tests.iter().map(|test| test.on_demand()).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!(plan.criteria_keys, ["tags"]);
}

#[test]
fn the_plan_knows_where_each_step_and_check_is_written() {
    let plan = plan(
        "-- index.yaml --
#+
preconditions:
  - {uses: demo/say}
tests: [a.yaml]
-- tests/a.yaml --
#+
execution:
  - uses: demo/either
    with:
      then:
        - uses: demo/say
          validate:
            - &check {uses: validate/assert, with: {input: said}}
            - uses: validate/assert
              with: {input: value}
teardown:
  - {uses: demo/say, validate: [*check]}",
    );
    let [preconditions, test] = [0, 1].map(|index| &plan.tests[index].source_map);
    let start = |span: Option<Span>| span.map(|span| (span.start.line, span.start.column));
    assert_eq!((preconditions.path(), start(preconditions.step("execution/0"))), ("index.yaml", Some((3, 5))));
    assert_eq!((test.path(), start(test.step("execution/0"))), ("tests/a.yaml", Some((3, 5))));
    assert_eq!(start(test.step("execution/0/then/0")), Some((6, 11)));
    let checks = [0, 1, 2].map(|index| start(test.check("execution/0/then/0", index)));
    assert_eq!(checks, [Some((8, 15)), Some((9, 15)), None]);
    // An alias stands for what its anchor marks.
    assert_eq!(start(test.check("teardown/0", 0)), checks[0]);
    assert_eq!(test.step("execution/1"), None);
}
