//! `keygen`, `compile`, `inspect`, and `run` of a package.

mod components;
mod reference;

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Outcome, Project, Service};

const STEP: &str = "execution: [{id: say, uses: util/log, with: {message: hello}}]";
const ENCRYPT: &str = "compile index.yaml -c .keys/author -p .keys/player/encryption.pub";
const KEYS: &str = "--player-keys .keys/player --compiler-pub .keys/author/signing.pub";

fn fixture(path: &str) -> String {
    format!("{}/../package/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Runs a command line whose arguments have no spaces.
fn testlab(project: &Project, line: &str) -> Outcome {
    testlab_with(project, &[], line)
}

fn testlab_with(project: &Project, environment: &[(&str, &str)], line: &str) -> Outcome {
    let mut command = project.command(&line.split_whitespace().collect::<Vec<_>>());
    project.start(command.envs(environment.iter().copied())).finish()
}

fn printed(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn with_identities(project: Project) -> Project {
    for label in ["author", "player"] {
        testlab(&project, &format!("keygen -l {label}")).exits(0);
    }
    project
}

#[test]
fn the_kept_packages_run() {
    let project = Project::empty();
    for (package, player, author) in [
        ("v1/signed.tck", "v1/player", "v1/author"),
        ("v1/encrypted.tck", "v1/player", "v1/author"),
        ("python/rsa.tck", "python/keys", "python/keys"),
        ("python/hybrid.tck", "python/keys", "python/keys"),
    ] {
        let signer = fixture(&format!("{author}/signing.pub"));
        let outcome = project.testlab(&["run", &fixture(package), "-k", &fixture(player), "--compiler-pub", &signer]);
        assert_eq!(outcome.exits(0).verdicts(), ["spur/execution/read passed", "spur passed"]);
    }
    for package in ["v1/readable.tck", "python/readable.tck"] {
        let outcome = project.testlab(&["run", &fixture(package)]);
        assert_eq!(outcome.exits(0).verdicts(), ["spur/execution/read passed", "spur passed"]);
    }
}

#[test]
fn keygen_keeps_an_identity_and_its_place() {
    let project = Project::empty();
    let (first, second) = (testlab(&project, "keygen --json"), testlab(&project, "keygen"));
    assert_eq!(printed(&first)["folder"], ".keys/default");
    second.exits(0).mentions("--override-keys").mentions(printed(&first)["signing"].as_str().unwrap());
    testlab(&project, "keygen --rsa").exits(1).mentions("already has an X25519 key");
    testlab(&project, "keygen -l ../up").exits(1).mentions("--out-dir");
    assert_eq!(project.files("").len(), 6);
}

#[test]
fn compile_is_reproducible_under_source_date_epoch() {
    let projects = [(); 2].map(|()| Project::with_test("", STEP));
    let packages = projects.each_ref().map(|project| {
        let outcome = testlab_with(project, &[("SOURCE_DATE_EPOCH", "86400")], "compile . --json");
        fs::read(project.path(printed(outcome.exits(0))["path"].as_str().unwrap())).unwrap()
    });
    assert_eq!(packages[0], packages[1]);
    testlab(&projects[0], "inspect kit.tck --manifest").exits(0).mentions("1970-01-02T00:00:00Z");
    testlab_with(&projects[0], &[("SOURCE_DATE_EPOCH", "today")], "compile .").exits(1).mentions("SOURCE_DATE_EPOCH");
}

#[test]
fn plain_writes_the_entries_as_loose_files() {
    let project = Project::with_test("", STEP);
    for line in ["compile index.yaml", "compile index.yaml --plain", "inspect kit.tck --extract out"] {
        testlab_with(&project, &[("SOURCE_DATE_EPOCH", "0")], line).exits(0);
    }
    for name in ["manifest.yaml", "tck-bundle.yaml", "tests/main.yaml"] {
        assert_eq!(project.read(&format!("plain/{name}")), project.read(&format!("out/{name}")));
    }
    let project = with_identities(project);
    testlab(&project, &format!("{ENCRYPT} --plain -o sealed")).exits(0).never_shows("warning");
    assert_eq!(project.files("sealed").len(), 3);
    testlab(&project, &format!("{ENCRYPT} --plain")).exits(0).mentions("also holds readable tests");
}

#[test]
fn a_failed_compile_leaves_the_old_package() {
    let project = with_identities(Project::with_test("", STEP));
    project.write("kit.tck", "old");
    for (flags, cause) in [
        ("--sign-only", "--compiler-keys"),
        ("-c .keys/author", "--sign-only"),
        ("-c .keys/author -p .keys/player/encryption.pub --sign-only", "drop one"),
        ("-c .keys/author -p .keys/player/signing.pub", "X25519 or RSA public key"),
        ("-c absent --sign-only", "absent/signing.pem"),
    ] {
        testlab(&project, &format!("compile index.yaml {flags}")).exits(1).mentions(cause);
    }
    assert_eq!(project.read("kit.tck"), "old");
}

#[test]
fn a_refused_package_runs_and_extracts_nothing() {
    let service = Service::ok();
    let step = format!("execution: [{{uses: http/http_request, with: {{url: '{}'}}}}]", service.url);
    let project = with_identities(Project::with_test("", &step));
    testlab(&project, ENCRYPT).exits(0);
    let package = fs::read(project.path("kit.tck")).unwrap();
    project.write("short.tck", &package[..package.len() / 2]);
    for (arguments, cause) in [
        (format!("short.tck {KEYS}"), "cut short"),
        ("kit.tck -k .keys/author --compiler-pub .keys/author/signing.pub".into(), "not encrypted for the keys"),
        ("kit.tck -k .keys/player --compiler-pub .keys/player/signing.pub".into(), "signature does not verify"),
    ] {
        assert!(testlab(&project, &format!("run {arguments}")).exits(1).mentions(cause).trace.is_empty());
        testlab(&project, &format!("inspect {arguments} --extract out")).exits(1).mentions(cause);
    }
    assert!(service.requests().is_empty() && !project.path("out").exists());
}

#[test]
fn require_signature_holds_for_every_command() {
    let project = with_identities(Project::with_test("", STEP));
    let demanding = |line: &str| testlab_with(&project, &[("TESTLAB_REQUIRE_SIGNATURE", "true")], line);
    demanding("compile index.yaml -o unsigned.tck").exits(0).mentions("require_signature");
    demanding("compile index.yaml -c .keys/author --sign-only").exits(0);
    for line in ["run unsigned.tck", "inspect unsigned.tck", "run index.yaml", "step run any.wasm any/step"] {
        demanding(line).exits(1).mentions("require_signature");
    }
    demanding("run kit.tck").exits(1).mentions("is not trusted");
    testlab(&project, "inspect kit.tck").exits(0).mentions("NOT VERIFIED");

    project.write("home/.testlab/trusted_compilers/author.pub", project.read(".keys/author/signing.pub"));
    demanding("inspect kit.tck").exits(0).mentions("(verified)");
    demanding("run kit.tck").exits(0);
}

#[test]
fn require_pq_encryption_holds_for_every_command() {
    let project = with_identities(Project::with_test("", STEP));
    let demanding = |line: &str| testlab_with(&project, &[("TESTLAB_REQUIRE_PQ_ENCRYPTION", "true")], line);
    demanding(&format!("{ENCRYPT} -o hybrid.tck")).exits(0);
    demanding(&format!("run hybrid.tck {KEYS}")).exits(0);

    fs::remove_file(project.path(".keys/player/encryption_pq.pub")).unwrap();
    demanding(ENCRYPT).exits(1).mentions("require_pq_encryption");
    assert!(!project.path("kit.tck").exists());
    testlab(&project, ENCRYPT).exits(0).mentions("encryption_pq.pub");
    for command in ["run", "inspect"] {
        demanding(&format!("{command} kit.tck {KEYS}")).exits(1).mentions("require_pq_encryption");
        testlab(&project, &format!("{command} kit.tck {KEYS}")).exits(0);
    }
}

#[test]
fn inspect_shows_signer_and_players_with_or_without_keys() {
    let project = with_identities(Project::with_test("", STEP));
    let fingerprint = |label, pair| printed(&testlab(&project, &format!("keygen -l {label} --json")))[pair].clone();
    let player = json!({
        "fingerprint": fingerprint("player", "encryption"),
        "key_wrap": "hybrid:X25519+ML-KEM-768",
        "post_quantum": true,
    });
    testlab(&project, ENCRYPT).exits(0);
    for (keys, code, verified) in [(KEYS, 0, true), ("", 1, false)] {
        let document = printed(testlab(&project, &format!("inspect kit.tck --json {keys}")).exits(code));
        let signer = json!({"fingerprint": fingerprint("author", "signing"), "verified": verified});
        assert_eq!(document["package"]["signer"], signer);
        assert_eq!(document["package"]["players"], json!([player]));
        assert_eq!(document.get("inspection").is_some(), verified);
    }
}

#[test]
fn inspect_masks_secret_defaults_and_escapes_the_authors_text() {
    let variables = "env: {variables: [{id: pin, uses: variable/type/string, secret: true, with: {value: sesame-42}, \
                     returns: {value: {type: string}}}]}";
    let step = r#"execution: [{name: "a\e[2J\nSigner  me", uses: util/log, with: {message: hi}, checkpoint: true}]"#;
    let project = Project::with_test(variables, step);
    testlab(&project, "compile index.yaml").exits(0);
    testlab(&project, "inspect kit.tck --variables --json").exits(0).mentions("***").never_shows("sesame-42");
    testlab_with(&project, &[("FORCE_COLOR", "1")], "inspect kit.tck --variables --checkpoints --infrastructure")
        .exits(0)
        .mentions("Test: main  |  ID: main.yaml  |  Skippable: Yes")
        .mentions("Signer  me")
        .never_shows("\nSigner  me")
        .never_shows("\x1b[2J")
        .never_shows("sesame-42");
}
