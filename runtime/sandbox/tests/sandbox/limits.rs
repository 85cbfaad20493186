use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use testlab_contract::{Limits, code};
use testlab_sandbox::{Component, Invocation, Trust};
use testlab_test_guests::Tiny;

use crate::support::*;

fn limited(change: fn(&mut Limits)) -> Component {
    let mut limits = Limits::default();
    change(&mut limits);
    probe_with(Trust::Shipped, limits)
}

#[tokio::test]
async fn an_endless_loop_runs_out_of_computing_time() {
    let probe = limited(|limits| limits.guest_compute_s = 0.05);
    assert_fails(run(&probe, "spin", json!({})).await, code::LIMIT_EXCEEDED, "limits.guest_compute_s");
}

#[tokio::test]
async fn an_endless_start_function_runs_out_of_computing_time() {
    let bytes = Tiny { module: "(func $start (loop (br 0))) (start $start)", ..Tiny::default() }.build();
    let component = uncached(bytes, Limits { guest_compute_s: 0.05, ..Limits::default() });
    assert_fails(component.describe().await, code::LIMIT_EXCEEDED, "limits.guest_compute_s");
}

#[tokio::test]
async fn host_calls_and_sleep_are_not_computing_time() {
    let probe = limited(|limits| limits.guest_compute_s = 0.5);
    let host = Arc::new(Recorder { busy: Duration::from_millis(100), ..Recorder::default() });
    run_as(&probe, allowing(ALL_RIGHTS, &host), "http", json!({ "times": 7 })).await.unwrap();
    run(&probe, "sleep", json!({ "ms": 100, "times": 7 })).await.unwrap();
}

#[tokio::test]
async fn wall_time_ends_a_guest_that_spins_or_waits() {
    for step in ["spin", "sleep"] {
        let invocation = Invocation { wall_time: Some(Duration::from_millis(50)), ..trusting() };
        let result = run_as(&probe(), invocation, step, json!({ "ms": 3_600_000 })).await;
        assert_fails(result, code::LIMIT_EXCEEDED, "default_timeout_s");
    }
}

#[tokio::test]
async fn a_spinning_guest_shares_its_thread() {
    let probe = probe();
    let spinner = probe.clone();
    let spinning = tokio::spawn(async move { run(&spinner, "spin", json!({})).await });
    run(&probe, "sleep", json!({ "ms": 20, "times": 3 })).await.unwrap();
    assert!(!spinning.is_finished());
}

#[tokio::test]
async fn memory_is_bounded() {
    let probe = limited(|limits| limits.guest_memory_bytes = 8 << 20);
    assert_eq!(run(&probe, "hog", json!({ "bytes": 4 << 20 })).await.unwrap(), 4 << 20);
    assert_fails(
        run(&probe, "hog", json!({ "bytes": 8 << 20 })).await,
        code::LIMIT_EXCEEDED,
        "limits.guest_memory_bytes",
    );
}

#[tokio::test]
async fn memories_and_tables_share_one_budget() {
    let describe = async |module, body| {
        let bytes = Tiny { description: r#"{"name":"a"}"#, module, body, ..Tiny::default() }.build();
        uncached(bytes, Limits { guest_memory_bytes: 1 << 20, ..Limits::default() }).describe().await
    };
    describe("(memory 10)", "").await.unwrap();
    describe("(table 80000 funcref)", "").await.unwrap();
    describe("(memory 1 2)", "(drop (memory.grow 1 (i32.const 1000)))").await.unwrap();
    for (module, body) in [
        ("(memory 10) (memory 10)", ""),
        ("(memory 10) (table 80000 funcref)", ""),
        ("(table 1 funcref)", "(drop (table.grow (ref.null func) (i32.const 100000000)))"),
    ] {
        assert_fails(describe(module, body).await, code::LIMIT_EXCEEDED, "limits.guest_memory_bytes");
    }
}

#[tokio::test]
async fn what_the_host_holds_for_a_guest_counts_as_its_memory() {
    let probe = limited(|limits| limits.guest_memory_bytes = 8 << 20);
    let zeros = |count| json!({ "raw": format!("[{}0]", "0,".repeat(count)) });
    run(&probe, "echo", zeros(10_000)).await.unwrap();
    assert_fails(run(&probe, "echo", zeros(200_000)).await, code::LIMIT_EXCEEDED, "limits.guest_memory_bytes");
    let mocks = json!({ "value": "x".repeat(100_000), "times": 100 });
    assert_fails(run(&probe, "mock", mocks).await, code::LIMIT_EXCEEDED, "limits.guest_memory_bytes");
}

#[tokio::test]
async fn one_call_cannot_copy_the_same_bytes_without_end() {
    // Gives 4000 ids that are all the same 32 KiB.
    let component = r#"
        (core module $aliases
            (memory (export "memory") 1)
            (func (export "pause") (result i32) (local $at i32)
                (loop
                    (i64.store offset=16 (local.get $at) (i64.const 0x8000_0000_8000))
                    (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 32000))))
                (i64.store (i32.const 0) (i64.const 0x0fa0_0000_0010))
                (i32.const 0)))
        (core instance $aliased (instantiate $aliases))
        (type $record (record (field "done" (list string)) (field "failed" (list (tuple string string)))))
        (export $changes "changes" (type $record))
        (func $pause (result $changes) (canon lift (core func $aliased "pause") (memory (core memory $aliased "memory"))))
        (instance $pausing (export "pause" (func $pause)) (export "resume" (func $pause)))
        (export "testlab:extension/pausing@1.0.0" (instance $pausing))"#;
    let limits = Limits { guest_memory_bytes: 1 << 20, ..Limits::default() };
    let result = uncached(Tiny { component, ..Tiny::default() }.build(), limits).pause(trusting()).await;
    assert_fails(result, code::LIMIT_EXCEEDED, "limits.guest_memory_bytes");
}

#[tokio::test]
async fn requests_are_counted() {
    let probe = limited(|limits| limits.requests_per_invocation = 3);
    run(&probe, "http", json!({ "times": 3 })).await.unwrap();
    let host = Recorder::new();
    let result = run_as(&probe, allowing(ALL_RIGHTS, &host), "http", json!({ "times": 4, "swallow": true })).await;
    assert_fails(result, code::LIMIT_EXCEEDED, "limits.requests_per_invocation");
    assert_eq!(host.calls().len(), 3);
}

#[tokio::test]
async fn proceeds_are_counted() {
    let probe = limited(|limits| limits.proceeds_per_invocation = 3);
    probe.around(trusting(), "a/b", &json!({ "probe_proceeds": 3 })).await.unwrap();
    let result = probe.around(trusting(), "a/b", &json!({ "probe_proceeds": 4 })).await;
    assert_fails(result, code::LIMIT_EXCEEDED, "limits.proceeds_per_invocation");
}

#[tokio::test]
async fn every_kind_of_trace_entry_is_counted() {
    let probe = limited(|limits| limits.trace_bytes_per_invocation = 1000);
    for (step, text) in [("log", ""), ("event", "1"), ("check", ""), ("choose", ""), ("wait", "")] {
        run(&probe, step, json!({ "text": text })).await.unwrap();
        let result = run(&probe, step, json!({ "text": text, "times": 100 })).await;
        assert_fails(result, code::LIMIT_EXCEEDED, "limits.trace_bytes_per_invocation");
    }
}

#[tokio::test]
async fn resources_and_random_bytes_are_bounded() {
    let probe = probe();
    for (step, parameter, within, past) in [("resources", "count", 100, 100_000), ("random", "bytes", 4096, 1 << 30)] {
        assert_eq!(run(&probe, step, json!({ parameter: within })).await.unwrap(), within);
        assert_fails(run(&probe, step, json!({ parameter: past })).await, code::LIMIT_EXCEEDED, step);
    }
}
