//! The input is a YAML file. What it holds must survive being written and read again.
#![no_main]

use testlab_contract::Limits;
use testlab_language::same_value;
use testlab_yaml::{parse_value, to_string};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(value) = parse_value(input, &Limits { yaml_nodes: 20_000, ..Limits::default() }) else { return };
    let written = to_string(&value);
    let again =
        parse_value(written.as_bytes(), &Limits::default()).unwrap_or_else(|error| panic!("{error} in {written}"));
    assert!(same_value(&value, &again), "{value} came back as {again}");
});
