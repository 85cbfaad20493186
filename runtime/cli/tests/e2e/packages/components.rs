use std::fs;

use serde_json::json;
use testlab::contract::Limits;
use testlab::package::{self, Contents, Protection};
use testlab_test_guests::{Tiny, probe};

use super::{ENCRYPT, KEYS, printed, testlab, testlab_with, with_identities};
use crate::harness::Project;

const PROBE: &str = "components: [{id: probe, source: probe.wasm}]";

/// The files in the temporary, cache and home folders that hold one of the texts, or are named after one.
fn leftovers(project: &Project, texts: &[&str]) -> Vec<String> {
    let files = ["tmp", "cache", "home"].into_iter().flat_map(|folder| project.files(folder));
    let holds_text = |file: &String| {
        let content = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        texts.iter().any(|text| file.contains(text) || content.contains(text))
    };
    files.map(|file| file.display().to_string()).filter(holds_text).collect()
}

#[test]
fn an_encrypted_tck_leaves_no_plaintext_behind() {
    let step = "execution: [{id: echo, uses: probe/echo, with: {value: trade-secret}}]";
    let project = with_identities(Project::with_test(PROBE, step));
    project.write("components/probe.wasm", probe()).write("testdata/recipe.txt", "trade-secret").write("tmp/keep", "");
    testlab(&project, ENCRYPT).exits(0);
    testlab(&project, "compile index.yaml -o readable.tck").exits(0);

    let [tmp, cache] = ["tmp", "cache"].map(|folder| project.path(folder).display().to_string());
    let operator = |line: &str| testlab_with(&project, &[("TMPDIR", &tmp), ("XDG_CACHE_HOME", &cache)], line);
    let telltales = ["trade-secret", "misbehaves on request", &package::digest(probe())];
    operator(&format!("inspect kit.tck {KEYS}")).exits(0);
    let outcome = operator(&format!("run kit.tck --yes {KEYS}"));
    assert_eq!(outcome.exits(0).step("echo")["outputs"]["value"], "trade-secret");
    assert_eq!(leftovers(&project, &telltales), [""; 0]);
    assert_eq!(project.files("tmp").len(), 1);

    // The same search finds the component once it comes from a readable package.
    operator("run readable.tck --yes").exits(0);
    assert!(!leftovers(&project, &telltales).is_empty());
}

#[test]
fn inspect_shows_what_a_component_imports_and_asks_for() {
    let manifest = "components: [{id: probe, source: probe.wasm, allow: {http: [sut.connector], mocks: true}}]";
    let project = Project::with_test(manifest, "execution: [{uses: probe/echo}]");
    project.write("components/probe.wasm", probe());
    testlab(&project, "compile index.yaml").exits(0);

    let component = printed(testlab(&project, "inspect kit.tck --json").exits(0))["components"][0].take();
    assert_eq!(component["digest"], package::digest(probe()));
    assert_eq!(
        component["allow"],
        json!({"http": ["sut.connector"], "variables": [], "mocks": true, "operator": false})
    );
    assert!(component["imports"].as_array().unwrap().contains(&json!("testlab:extension/http@1.0.0")));
    testlab(&project, "inspect kit.tck")
        .mentions("the step probe/echo")
        .mentions("HTTP to sut.connector (its management API, as administrator)")
        .mentions("testlab:extension/http@1.0.0");
}

#[test]
fn inspect_runs_none_of_the_packages_code() {
    let project = Project::with_test(PROBE, "execution: [{uses: probe/echo, owner: me}]");
    project.write("components/probe.wasm", Tiny { body: "unreachable", ..Tiny::default() }.build());
    let contract = json!({
        "name": "probe",
        "steps": [{"id": "probe/echo", "params": {"type": "object"}, "output": {}}],
        "keys": [{"name": "owner", "places": ["step"], "schema": {}, "checked": true}],
    });
    let limits = Limits::default();
    let files = package::gather(&project.path("index.yaml"), &limits).unwrap();
    let contents = Contents::new(files, |_| serde_json::from_value(contract.clone()).ok(), &limits).unwrap();
    let built = package::build(&contents, &Protection::None, package::build_time().unwrap(), &limits).unwrap();
    built.write(&project.path("kit.tck")).unwrap();

    let cache = project.path("cache").display().to_string();
    let outcome = testlab_with(&project, &[("XDG_CACHE_HOME", &cache)], "inspect kit.tck");
    assert_eq!(outcome.exits(0).mentions("the key owner").stderr, "");
    assert!(project.files("cache").is_empty(), "it compiled the component");
    testlab(&project, "run kit.tck --yes").exits(1).mentions("probe.wasm");
}
