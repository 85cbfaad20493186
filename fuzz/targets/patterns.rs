//! The input is a regular expression, and after a NUL the text that it searches.
#![no_main]

use serde_json::json;
use testlab_language::holds;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (pattern, text) = input.split_once('\0').unwrap_or((input, "ab\n"));
    if input.len() <= 200 {
        holds(&json!(text), None, "matches_regex", &json!(pattern)).unwrap();
    }
});
