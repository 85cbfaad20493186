//! The input is a step's `if`.
#![no_main]

use serde_json::json;
use testlab_language::{Condition, Outcome, Store};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Ok(condition) = Condition::parse(input) else { return };
    assert!(condition.variable().or(condition.step()).is_none_or(|name| input.contains(name)));
    if !input.contains("${{") {
        assert_eq!(Condition::parse(&format!("${{{{ {input} }}}}")).as_ref(), Ok(&condition));
    }
    if let Condition::Equals { name, text, negated } = &condition {
        let mut store = Store::new(1 << 20);
        if store.set(name, json!(text)).is_ok() {
            assert_ne!(condition.holds(&store, |_| Some(Outcome::Success)), *negated);
        }
    }
});
