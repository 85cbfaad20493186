//! Write testlab steps, wrappers, keys and report formats in Rust.
