mod binding;
mod checks;
mod conditions;
mod exact;
mod operators;
mod paths;
mod references;
mod regex;
mod schemas;
mod store;
mod values;

use std::sync::Arc;

use serde_json::Value;
use testlab_language::{Declared, Store, Subject};

/// Unlike `json!`, this keeps numbers as they are written.
fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn store(members: Value, how: Declared) -> Store {
    let mut store = Store::new(u64::MAX);
    members.as_object().unwrap().iter().for_each(|(name, value)| store.declare(name, value.clone(), how).unwrap());
    store
}

fn output(value: Value) -> Subject {
    Subject { output: Arc::new(value), ..Subject::default() }
}
