//! The input is a path, and after a NUL the JSON that it applies to.
#![no_main]

use std::sync::Arc;

use serde_json::{Value, json};
use testlab_language::{Response, Subject, extract, get_path, path_root, same_value, text};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (path, document) = input.split_once('\0').unwrap_or((input, ""));
    let usual = || json!({"a": [{"a": 1, "b": [{"a": true}, [null]]}, "ü"], "0": {"": 2.5}});
    let document: Arc<Value> = serde_json::from_str(document).unwrap_or_else(|_| usual()).into();

    let (lenient, strict) = (get_path(&document, path), extract(&document, path));
    if !lenient.is_null() && !path.contains('[') {
        assert_eq!(strict, Ok(lenient));
    }
    assert!(path.contains(path_root(path)));

    let response = Response { headers: document.clone(), body: document.clone(), ..Response::default() };
    let found = Subject { output: document, response: Some(response), ..Subject::default() }.lookup(path);
    assert!(same_value(&found, &found) && !text(&json!([found])).contains('\n'));
});
