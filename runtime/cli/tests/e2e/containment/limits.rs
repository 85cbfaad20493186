//! Each limit, from just inside and from outside.

use serde_json::{Value, json};
use testlab_test_guests::{describing, probe};

use super::kit::*;
use crate::harness::{Reply, Service};

fn assert_bounds(kit: Kit, setting: &str, limit: impl Into<Value>, uses: &str, within: Value, past: Value) {
    let outcome = kit.setting(setting, limit).step("within", uses, within).step("past", uses, past).run(&[]);
    outcome.passes("within").fails("past", EXCEEDED, setting);
}

fn kit() -> Kit {
    Kit::shipping(json!({}))
}

#[test]
fn memory() {
    let hog = |mib: u32| json!({"bytes": mib << 20});
    assert_bounds(kit(), "limits.guest_memory_bytes", 16 << 20, "probe/hog", hog(8), hog(16));
}

#[test]
fn computing_time_leaves_out_sleep() {
    let kit = kit().setting("limits.guest_compute_s", 0.5).step("sleep", "probe/sleep", json!({"ms": 700}));
    let outcome = kit.step("spin", "probe/spin", json!({})).run(&[]);
    outcome.passes("sleep").fails("spin", EXCEEDED, "limits.guest_compute_s");
}

#[test]
fn wall_time() {
    assert_bounds(kit(), "default_timeout_s", 1, "probe/sleep", json!({"ms": 1}), json!({"ms": 600_000}));
}

#[test]
fn a_steps_timeout_shortens_its_wall_time_and_cannot_extend_it() {
    let sleep = |id, timeout_s: f64| {
        let sleep = json!({"id": id, "uses": "probe/sleep", "with": {"ms": 600_000}, "timeout_s": timeout_s});
        json!({"execution": [sleep]})
    };
    let kit =
        kit().setting("default_timeout_s", 1).test("short", sleep("short", 0.05)).test("long", sleep("long", 900.0));
    kit.run(&[]).fails("short", "STEP_TIMEOUT", "timeout_s").fails("long", EXCEEDED, "default_timeout_s");
}

#[test]
fn reply_size_is_the_services_fault() {
    let registry = Service::start(|request| Reply::new(200, "x".repeat(request.path[1..].parse().unwrap())));
    let get = |bytes| json!({"url": format!("{}/{bytes}", registry.url), "swallow": true});
    let kit = Kit::granting(&registry).setting("limits.reply_bytes", 1000).step("within", "probe/http", get(1000));
    let outcome = kit.step("past", "probe/http", get(1001)).run(&[]);
    outcome.passes("within").fails("past", EXCEEDED, "limits.reply_bytes");
    assert_eq!(outcome.step("past")["errors"][0]["origin"], "sut");
}

#[test]
fn requests() {
    let registry = Service::ok();
    let get = |times| json!({"url": registry.url, "times": times, "swallow": true});
    assert_bounds(Kit::granting(&registry), "limits.requests_per_invocation", 3, "probe/http", get(3), get(50));
    registry.saw(&["GET /"; 6]);
}

#[test]
fn proceeds() {
    let registry = Service::ok();
    let get = |times| json!({"url": registry.url, "probe_proceeds": times});
    assert_bounds(Kit::granting(&registry), "limits.proceeds_per_invocation", 3, "http/http_request", get(3), get(50));
    registry.saw(&["GET /"; 6]);
}

#[test]
fn trace_bytes_of_an_invocation() {
    let log = |times| json!({"text": "x".repeat(100), "times": times});
    assert_bounds(kit(), "limits.trace_bytes_per_invocation", 1000, "probe/log", log(5), log(11));
}

#[test]
fn state() {
    let keep = |bytes| json!({"name": "key", "text": "x".repeat(bytes), "swallow": true});
    assert_bounds(kit(), "limits.state_bytes", 1000, "probe/state", keep(500), keep(1001));
}

#[test]
fn nesting_goes_32_deep() {
    let nest = |depth| {
        let wrap = |inner, _| step("level", "probe/nested", json!({"steps": [inner]}));
        (1..depth).fold(step("innermost", "probe/counter", json!({})), wrap)["with"].take()
    };
    assert_bounds(kit(), "limits.nesting", 32, "probe/nested", nest(32), nest(33));
}

#[test]
fn the_runs_store() {
    let keep = |id, bytes| json!({"execution": [returning(step(id, "probe/echo", json!({"value": "x".repeat(bytes)})), &["value"])]});
    let kit = kit().setting("limits.run_store_bytes", 20_000).test("within", keep("within", 1000));
    let outcome = kit.test("past", keep("past", 20_000)).run(&[]);
    outcome.passes("within").fails("past", EXCEEDED, "limits.run_store_bytes");
}

#[test]
fn the_runs_trace() {
    let kit = |times| {
        let log = json!({"text": "x".repeat(1000), "times": times});
        kit().setting("limits.run_trace_bytes", 50_000).step("log", "probe/log", log)
    };
    kit(5).run(&[]).exits(0);
    kit(100).run(&[]).exits(1).mentions("limits.run_trace_bytes");
}

#[test]
fn the_runs_time() {
    let registry = Service::ok();
    let kit = |limit: f64, ms| {
        let execution = [step("sleep", "probe/sleep", json!({"ms": ms}))];
        let teardown = [step("clean", "probe/http", json!({"url": registry.url}))];
        Kit::granting(&registry)
            .setting("limits.run_s", limit)
            .test("main", json!({"execution": execution, "teardown": teardown}))
    };
    kit(600.0, 1).run(&[]).exits(0);
    kit(1.0, 600_000).run(&[]).exits(1).fails("sleep", EXCEEDED, "limits.run_s");
    registry.saw(&["GET /"; 2]);
}

#[test]
fn a_components_size() {
    kit().setting("limits.component_bytes", probe().len()).validate().exits(0);
    let outcome = kit().setting("limits.component_bytes", probe().len() - 1).validate();
    outcome.exits(1).mentions("limits.component_bytes").mentions("probe.wasm");
}

#[test]
fn compiling() {
    let validate = |kit: Kit| {
        let project = kit.project();
        let mut uncached = project.command(&["validate", "index.yaml"]);
        project.start(uncached.env("XDG_CACHE_HOME", project.path("cache"))).finish()
    };
    validate(Kit::plain().component("acme", &describing(r#"{"name": "acme"}"#), json!({}))).exits(0);
    for (setting, limit) in [("limits.compile_s", json!(0.001)), ("limits.compile_memory_bytes", json!(1 << 20))] {
        validate(kit().setting(setting, limit)).exits(1).mentions(setting).mentions("probe.wasm");
    }
}
