//! A fault fails one step. Teardown and later tests still run.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::kit::*;
use crate::harness::Service;

fn with_teardown(kit: Kit, registry: &Service, id: &str, with: Value) -> Kit {
    let call = |id: &str| step(id, "probe/http", json!({"url": format!("{}/{id}", registry.url)}));
    let execution = [step(id, &format!("probe/{id}"), with), call("left_out")];
    kit.test(id, json!({"execution": execution, "teardown": [call(&format!("after_{id}"))]}))
}

#[test]
fn each_fault_fails_one_step_and_teardown_runs() {
    let registry = Service::ok();
    let faults = [
        ("spin", json!({}), EXCEEDED, "limits.guest_compute_s"),
        ("hog", json!({"bytes": 600 << 20}), EXCEEDED, "limits.guest_memory_bytes"),
        ("recurse", json!({}), FAULT, "stack"),
        ("panic", json!({"message": "no such part"}), FAULT, "no such part"),
        ("choose", json!({}), DENIED, "operator: true"),
        ("counter", json!({"raw": "\"text\""}), FAULT, "breaks its contract"),
    ];
    let kit = Kit::granting(&registry).setting("limits.guest_compute_s", 1);
    let kit = faults.iter().fold(kit, |kit, (id, with, ..)| with_teardown(kit, &registry, id, with.clone()));
    let outcome = kit.step("later", "probe/counter", json!({})).run(&[]);
    for (id, _, code, cause) in &faults {
        let error = &outcome.fails(id, code, cause).fails(id, code, "probe.wasm").step(id)["errors"][0];
        assert_eq!(error["origin"], "authoring");
    }
    outcome.exits(1).passes("later");
    assert_eq!(registry.requests(), faults.map(|(id, ..)| format!("GET /after_{id}")));
}

#[test]
fn ctrl_c_ends_an_endless_loop_and_teardown_runs() {
    let registry = Service::ok();
    let project = with_teardown(Kit::granting(&registry), &registry, "spin", json!({})).project();
    let running = project.start(&mut project.command(&["run", "index.yaml", "--yes"]));
    running.until_traced("tck.test.step.start");
    running.signal(Signal::INT);
    assert_ne!(running.finish().exits(130).error_code("spin"), EXCEEDED);
    registry.saw(&["GET /after_spin"]);
}

#[test]
#[cfg(target_os = "linux")]
fn guests_run_in_a_limited_address_space() {
    let project = Kit::shipping(json!({})).step("grow", "probe/hog", json!({"bytes": 100 << 20})).project();
    let testlab = project.command(&[]);
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", r#"ulimit -v 3000000 && exec "$0" run index.yaml --yes"#]).arg(testlab.get_program());
    limited.env_clear().envs(testlab.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited.current_dir(project.path("")).stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
    project.start(&mut limited).finish().passes("grow");
}
