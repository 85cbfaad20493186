use std::net::TcpListener;
use std::process::Command;

use super::fixture;
use crate::harness::{Project, Service};

/// Runs the Python implementation, which it installs on first use.
const REFERENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/reference");

#[test]
#[ignore = "it installs Tractus-X TestLab; `make test-reference` runs it"]
fn the_python_implementation_runs_our_packages() {
    let service = Service::ok();
    let request = format!("{{method: POST, url: '{}/gears', body: '${{{{ env.testdata.spur }}}}'}}", service.url);
    let project = Project::with_test(
        "env: {testdata: [{id: spur, source: größe/spur.json}]}",
        &format!("execution: [{{uses: http/http_request, with: {request}}}]"),
    );
    project.write("testdata/größe/spur.json", r#"{"teeth": 24}"#);
    project.write("rsa/encryption.pub", std::fs::read(fixture("python/keys/encryption.pub")).unwrap());
    project.testlab(&["keygen", "--rsa", "-l", "ours"]).exits(0);

    let (theirs, hybrid) = (fixture("python/keys"), fixture("python/keys/encryption.pub"));
    let x25519 = fixture("v1/player/encryption.pub");
    let forms: [(&[&str], Option<&str>); 5] = [
        (&[], None),
        (&["-c", ".keys/ours", "--sign-only"], None),
        (&["-c", ".keys/ours", "-p", "rsa/encryption.pub"], Some(&theirs)),
        (&["-c", ".keys/ours", "-p", &x25519, "-p", &hybrid], Some(&theirs)),
        (&["-c", ".keys/ours", "-p", ".keys/ours/encryption.pub"], Some(".keys/ours")),
    ];
    for (flags, player) in forms {
        project.testlab(&[&["compile", "index.yaml"], flags].concat()).exits(0);
        run_in_python(&project, player);
    }
    assert_eq!(service.requests(), ["POST /gears"; 5]);
    assert!(service.received().iter().all(|request| request.body.contains("teeth")));
}

fn run_in_python(project: &Project, player: Option<&str>) {
    let free_port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let keys = player.map(|player| ["-k", player, "--compiler-pub", ".keys/ours/signing.pub"]);
    let output = Command::new(REFERENCE)
        .args(["run", "kit.tck"])
        .args(keys.iter().flatten())
        .current_dir(project.path(""))
        // It leaves what it unpacks in the temporary folder.
        .env("TMPDIR", project.path(""))
        .env("TESTLAB_SERVER_PORT", free_port.to_string())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}
