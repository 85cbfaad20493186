//! The input is parts with NUL between them: a text to resolve, and the templates `a`, `b` and `c`.
#![no_main]

use serde_json::json;
use testlab_language::{Declared, Overlay, Store, references, resolve, whole_reference};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.split('\0');
    let text = parts.next().unwrap_or_default();
    let mut store = Store::new(1 << 20);
    for (name, template) in ["a", "b", "c"].into_iter().zip(parts) {
        store.declare(name, json!([template, template]), Declared { template: true, boolean: false }).unwrap();
    }
    store.set("*.process.s.value", json!({"a": [1]})).unwrap();
    let overlay = Overlay::default().with_each(json!(1.5), 0).with_request(json!({"headers": {"a": "b"}}));

    let mut scanned = 0;
    for reference in references(text) {
        assert!(reference.span.start >= scanned);
        scanned = reference.span.end;
        assert_eq!(whole_reference(&text[reference.span]).unwrap().written, reference.written);
    }
    let resolved = resolve(&json!(text), &overlay.over(&store));
    assert!(scanned > 0 || resolved == Ok(json!(text)));
});
