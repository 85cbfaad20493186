//! Built-in components share memories and stacks, one invocation after another.

use serde_json::json;
use testlab_contract::Limits;
use testlab_sandbox::*;
use testlab_test_guests::Tiny;

use crate::support::*;

/// Grows the memory to 4 MiB, traps at any word that is not zero, and fills it all. Its description is left alone.
const READ_AND_FILL: &str = "(local $at i32)
    (if (i32.ne (memory.grow (i32.const 63)) (i32.const 1)) (then unreachable))
    (local.set $at (i32.const 64))
    (loop
        (if (i64.ne (i64.load (local.get $at)) (i64.const 0)) (then unreachable))
        (i64.store (local.get $at) (i64.const -1))
        (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 4194304))))";

#[tokio::test]
async fn no_byte_of_a_memory_outlives_its_invocation() {
    let sandbox = Sandbox::new(Config::default());
    let bytes = Tiny { description: r#"{"name":"a"}"#, body: READ_AND_FILL, ..Tiny::default() }.build();
    // Each is another module to the pool, so slots also pass from one component to another.
    for _ in 0..40 {
        let component = sandbox.component(Source { trust: BUILT_IN, ..source(bytes.clone()) });
        for _ in 0..2 {
            assert_eq!(component.describe().await.unwrap().name, "a");
        }
    }
}

#[tokio::test]
async fn static_data_is_restored_after_a_return_and_after_a_trap() {
    let probe = probe_with(BUILT_IN, Limits::default());
    for _ in 0..3 {
        assert_eq!(run(&probe, "counter", json!({ "times": 2 })).await.unwrap(), 2);
        run(&probe, "recurse", json!({})).await.unwrap_err();
    }
}

#[tokio::test]
async fn more_invocations_than_slots_run_at_once() {
    let probe = probe_with(BUILT_IN, Limits::default());
    let mut sleepers = tokio::task::JoinSet::new();
    for _ in 0..300 {
        let probe = probe.clone();
        sleepers.spawn(async move { run(&probe, "sleep", json!({ "ms": 3_600_000 })).await });
    }
    probe.load().await.unwrap();
    tokio::task::yield_now().await;
    assert_eq!(run(&probe, "counter", json!({})).await.unwrap(), 1);
    assert!(sleepers.try_join_next().is_none(), "an invocation found no room");
}
