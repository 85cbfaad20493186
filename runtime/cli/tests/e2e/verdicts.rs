//! What the records say of a run: which TCK it was, and where a failure or a doubt is written.

use serde_json::{Value, json};
use testlab_test_guests::probe;

use crate::harness::{Project, Reply, Service};

/// Its checks start on line 11 of `tests/main.yaml`.
const WEAK: &str = "execution:
  - id: say
    uses: util/log
    with: {value: {state: BAD}}
    validate:
      - {uses: validate/assert/not_equals, with: {input: staet, value: BAD}}
      - {uses: validate/assert/equals, with: {input: state, value: BAD}}
      - {uses: validate/assert/equals, with: {input: state, value: {password: zq7}, severity: soft}}
      - {uses: validate/field/equals, with: {input: value, path: user.password, value: zq7, severity: soft}}";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn report(project: &Project, run: &str, exit: i32) -> Value {
    project
        .testlab(&words(&format!("run {run} --yes --report json=report.json --report html=report.html")))
        .exits(exit);
    serde_json::from_str(&project.read("report.json")).unwrap()
}

#[test]
fn a_tck_has_one_digest_in_every_form_and_every_release() {
    let project = Project::empty();
    let manifest = "kind: tck\nsyntax: v1-alpha\nid: kit\nmetadata: {name: Kit, version: '1'}\ntests: []\n";
    project.write("index.yaml", manifest).write("testdata/unused.txt", "a").write("notes.md", "not packed");
    project.testlab(&words("keygen -o keys -l body")).exits(0);
    project.testlab(&words("compile index.yaml -c keys/body --sign-only -o signed.tck")).exits(0);
    let (folder, signed) =
        (report(&project, ".", 0), report(&project, "signed.tck --compiler-pub keys/body/signing.pub", 0));
    // As `sha256sum --zero index.yaml testdata/unused.txt | sha256sum` gives it.
    assert_eq!(folder["tck"]["digest"], "14717e77b703ac3f10d588fbc84e78c82a69196ed6a37326cf3e200061035a9b");
    assert_eq!(signed["tck"]["digest"], folder["tck"]["digest"]);
    assert_eq!((&folder["tck"]["signer"], &signed["tck"]["signer"]["verified"]), (&Value::Null, &json!(true)));
    let refused =
        project.testlab(&words("run signed.tck --compiler-pub keys/body/signing.pub --var testdata.unused=b"));
    refused.exits(1).mentions("leave out `testdata.unused`");
}

#[test]
fn a_doubt_has_its_place_and_the_flag_makes_it_a_failure() {
    let project = Project::with_test("", WEAK);
    let loose = report(&project, ".", 0);
    let checks = &loose["tests"][0]["steps"][0]["checks"];
    assert!(checks[0]["doubt"].as_str().unwrap().contains("did you mean `state`?") && checks[1]["doubt"].is_null());
    assert_eq!(checks[0]["source"], json!({"file": "tests/main.yaml", "line": 11}));
    assert_eq!((&loose["checks"], &loose["caveats"][0]["names"]), (&json!("loose"), &json!(["tests/main.yaml:11"])));
    let page = project.read("report.html");
    assert!(page.contains("PASSED WITH CAVEATS") && page.contains("<code>staet</code> finds nothing"), "{page}");

    let exact = report(&project, ". --exact", 1);
    assert_eq!((&exact["checks"], &exact["assertions"]["failed_hard"]), (&json!("both"), &json!(1)));
}

#[test]
fn the_console_quotes_a_line_without_its_secrets_and_never_one_of_an_encrypted_tck() {
    let project = Project::with_test("", WEAK);
    let readable = project.run(&["--quiet"]);
    readable.exits(0).mentions("PASSED WITH CAVEATS").never_shows("zq7");
    readable.mentions("at tests/main.yaml:11 │ - {uses: validate/assert/not_equals").mentions("value: {password: ***}");

    let project = Project::with_test("", WEAK);
    project.testlab(&words("keygen -o keys -l both")).exits(0);
    project.testlab(&words("compile index.yaml -c keys/both -p keys/both/encryption.pub -o kit.tck")).exits(0);
    let encrypted = project.testlab(&words("run kit.tck -k keys/both --compiler-pub keys/both/signing.pub"));
    encrypted.exits(0).mentions("at tests/main.yaml:11\n").never_shows("{uses:");
}

#[test]
fn a_check_in_a_loop_links_to_its_own_call_and_an_error_to_its_nested_step() {
    let service = Service::start(|_| Reply::json(json!({"owner": null})));
    let test = format!(
        "execution:
  - uses: labs/flow/for_each
    with:
      items: [a, b]
      steps:
        - {{uses: http/http_request, with: {{url: '{0}/first'}}}}
        - uses: http/http_request
          with: {{url: '{0}/${{{{ each.item }}}}'}}
          validate: [{{uses: validate/assert/equals, with: {{input: body, value: {{}}, severity: soft}}}}]
  - uses: flow/retry
    with:
      max_attempts: 1
      steps:
        - {{uses: util/json_path_extract, with: {{input: {{}}, path: missing}}}}
  - {{id: never, uses: util/log, with: {{value: 1}}, validate: [{{uses: validate/assert, with: {{input: value}}}}]}}",
        service.url
    );
    let project = Project::with_test("extensions: [labs]", &test);
    let test = &report(&project, ".", 1)["tests"][0];
    let (rounds, check) = (&test["steps"][0], &test["steps"][0]["checks"][1]);
    assert_eq!((&check["round"], &check["item"], &check["actual"]), (&json!(1), &json!("b"), &json!({"owner": null})));
    assert_eq!(check["reply"], json!({"status_code": 200, "body": {"owner": null}}));
    assert_eq!(
        rounds["calls"][check["call"].as_u64().unwrap() as usize]["request"]["url"],
        format!("{}/b", service.url)
    );
    assert_eq!(
        (&test["steps"][1]["source"]["line"], &test["steps"][1]["errors"][0]["source"]["line"]),
        (&json!(15), &json!(19))
    );
    assert_eq!((&test["not_run"][0]["id"], &test["not_run"][0]["checks"]), (&json!("never"), &json!(1)));

    project.testlab(&words("compile index.yaml -o kit.tck")).exits(0);
    project.testlab(&words("inspect kit.tck --json")).mentions("\"total_validations\": 2");
}

#[test]
fn the_editors_schema_covers_a_tcks_own_components() {
    let project =
        Project::with_test("components: [{id: probe, source: probe.wasm}]", "execution: [{uses: probe/ehco}]");
    project.write("components/probe.wasm", probe()).testlab(&["schema"]).exits(0);
    let schema: Value = serde_json::from_str(&project.read(".testlab/tck_test.schema.json")).unwrap();
    assert!(schema["$defs"]["step"]["properties"]["uses"]["enum"].as_array().unwrap().contains(&json!("probe/echo")));
}

#[test]
fn a_trace_of_the_first_release_keeps_its_keys_and_shows_its_caveats() {
    let events = [
        ("tck.start", json!({"tck_id": "kit", "run_id": "1", "tests": 2})),
        ("tck.test.start", json!({"test_id": "a"})),
        ("tck.test.step.start", json!({"index": 0, "phase": "execution", "label": "a[0]:acme/ask"})),
        ("tck.test.step.passed", json!({"doubts": 3, "validations": []})),
        (
            "tck.test.passed",
            json!({"assertions": {"declared": 1, "total": 1, "passed": 1, "failed_hard": 0, "failed_soft": 0}}),
        ),
        ("tck.test.start", json!({"test_id": "b", "cac": ["S:1:x"]})),
        ("tck.test.skipped", json!({})),
        ("tck.end", json!({"status": "PASSED"})),
    ];
    let lines = events.into_iter().zip(1..).map(|((kind, data), sequence)| {
        let time = "2026-01-01T00:00:00Z";
        json!({"specversion": "1.0", "id": "kit", "source": "s", "type": kind, "time": time, "sequence": sequence, "data": data}).to_string()
    });
    let project = Project::empty();
    project.write("old.jsonl", lines.collect::<Vec<_>>().join("\n"));
    project.testlab(&words("report old.jsonl --report json=report.json --report html=report.html")).exits(0);
    let report: Value = serde_json::from_str(&project.read("report.json")).unwrap();
    assert_eq!(report["tests"][0]["steps"][0]["keys"], json!({"doubts": 3}));
    let caveats = report["caveats"].as_array().unwrap().iter().map(|caveat| json!([caveat["kind"], caveat["names"]]));
    assert_eq!(Value::from_iter(caveats), json!([["skipped", ["b"]], ["incomplete", ["S:1:x"]]]));
}
