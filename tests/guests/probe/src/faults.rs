//! Steps that need no import.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::bindings::testlab::extension::trace;
use crate::{Failure, Origin, Params, Step};

pub const STEPS: &[(&str, Step)] = &[
    ("probe/echo", |params| Ok(params.0["value"].clone())),
    ("probe/counter", counter),
    ("probe/clean_up", |_| Ok(Value::Null)),
    ("probe/fail", |params| Err(claim(params))),
    ("probe/spin", spin),
    ("probe/hog", |params| Ok(black_box(vec![1_u8; params.number("bytes") as usize]).len().into())),
    ("probe/recurse", |_| Ok(recurse(0).into())),
    ("probe/panic", panic),
    ("probe/trap", |_| std::process::abort()),
];

/// Gives 1 for as long as every invocation has a fresh store.
fn counter(_: &Params) -> Result<Value, Failure> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    Ok(json!(CALLS.fetch_add(1, Ordering::Relaxed) + 1))
}

pub fn claim(params: &Params) -> Failure {
    Failure {
        code: params.text("code").into(),
        origin: if params.text("origin") == "engine" { Origin::Engine } else { Origin::Sut },
        message: params.text("message").repeat(params.number("count").max(1) as usize),
        context: Some(params.json("value")),
    }
}

fn spin(_: &Params) -> Result<Value, Failure> {
    loop {
        black_box(());
    }
}

/// Keeps nothing in linear memory, so that it is the native stack that runs out.
fn recurse(depth: u32) -> u32 {
    if depth == u32::MAX { 0 } else { recurse(depth + 1).rotate_left(depth) ^ depth }
}

fn panic(params: &Params) -> Result<Value, Failure> {
    std::panic::set_hook(Box::new(|panic| trace::panicked(&panic.to_string())));
    panic!("{}", params.text("message"))
}
