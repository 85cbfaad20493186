use serde_json::json;

use super::{API, MANIFEST, PARTS, call, kit, kit_with, parts, read};
use crate::harness::Project;

#[test]
fn a_bad_file_is_refused_with_its_place() {
    let project = kit(&[&[json!({"uses": "util/generate_uuid"})]]);
    let circular =
        format!("{PARTS}    A: {{$ref: '#/components/schemas/B'}}\n    B: {{$ref: '#/components/schemas/A'}}\n");
    for (content, message) in [
        ("swagger: '2.0'".to_owned(), "is Swagger 2.0"),
        (PARTS.replace("    Refusal:", "    Refused:"), "has at `#/paths/~1parts/post/responses/4XX` (line 20)"),
        (circular, "has at `#/components/schemas/A` (line 48)"),
        (format!("{PARTS}#{}", " ".repeat(5 << 20)), "may have 5 MiB"),
        (format!("{PARTS}info: {{}}"), "the key `info` is there twice"),
    ] {
        let outcome = project.write("apis/parts.yaml", content).testlab(&["validate", "index.yaml"]);
        outcome.exits(1).mentions("API file apis/parts.yaml (env.apis[parts])").mentions(message);
    }
}

#[test]
fn a_wrong_use_of_a_file_is_a_compile_error() {
    let service = parts();
    let log = |value: &str| json!({"uses": "util/log", "with": {"value": value}});
    kit(&[&[call("a", &service, "getPrat", json!({}))]]).run(&[]).exits(1).mentions("did you mean `getPart`");
    kit(&[&[log("${{ env.apis.parts.info }}")]]).run(&[]).exits(1).mentions("env.apis.parts");
    kit_with(&MANIFEST.replace("parts.yaml", "../index.yaml"), &[&[log(API)]]).run(&[]).exits(1).mentions("apis");
    kit_with(&MANIFEST.replace("[labs]", "[]"), &[&[read("gear", &service)]]).run(&[]).exits(1).mentions("extensions");
    assert_eq!(service.requests(), [""; 0]);
}

#[test]
fn any_step_gets_the_document_as_data_and_records_show_its_summary() {
    let with = json!({"input": API, "path": "paths./parts.get.responses.200.description"});
    let outcome = kit(&[&[json!({"id": "take", "uses": "util/json_path_extract", "with": with})]]).run(&[]);
    outcome.exits(0).never_shows("exclusiveMinimum");
    assert!(outcome.step("take")["outputs"].to_string().contains("${{ env.nothing }}"));
    assert!(json!(outcome.trace).to_string().contains(r#""api_document":{"id":"parts","openapi":"3.0.3""#));
}

#[test]
fn a_package_carries_its_api_files_as_they_were_saved() {
    let service = parts();
    let project = kit(&[&[read("gear", &service)]]);
    project.write("apis/parts.yaml", format!("\u{feff}{}", PARTS.replace('\n', "\r\n")));
    project.testlab(&["compile", "index.yaml", "--output", "kit.tck"]).exits(0);
    std::fs::remove_dir_all(project.path("apis")).unwrap();
    project.testlab(&["run", "kit.tck", "--yes"]).exits(0).mentions("API parts: 1 of 3 operations");
}

#[test]
fn a_kit_made_from_a_file_runs_its_reads_and_only_sketches_its_writes() {
    let (service, project) = (parts(), Project::empty());
    project.write("parts.yaml", PARTS).testlab(&["new", "tck", "made", "--from-openapi", "parts.yaml"]).exits(0);
    let run = |id: &str| {
        let (base_url, id) = (format!("base_url={}", service.url), format!("path_id={id}"));
        project.testlab(&["run", "made", "--yes", "--var", &base_url, "--var", &id])
    };

    run("gear").exits(0);
    assert_eq!(service.requests(), ["GET /parts", "GET /parts/gear"]);
    assert!(project.read("made/tests/add_part.yaml").contains("weight: 1"));
    for faulty in ["weightless", "undated", "broken"] {
        run(faulty).exits(1);
    }
    run("unknown").exits(0);
    let base_url = format!("base_url={}", service.url);
    project.testlab(&["run", "made", "--var", &base_url, "--var", "status_below=300"]).exits(1).mentions("404");
    project.write("old.json", r#"{"swagger": "2.0"}"#);
    project.testlab(&["new", "tck", "old", "--from-openapi", "old.json"]).exits(1).mentions("Swagger 2.0");
    assert!(!project.path("old").exists());
}
