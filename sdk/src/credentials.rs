//! Credential handles: text that stands for a key or token, and that only the host can turn into it.

use testlab_contract::HANDLE_PREFIX;

use crate::{Result, host};

pub fn is_handle(text: &str) -> bool {
    text.starts_with(HANDLE_PREFIX)
}

/// A handle, shown as `name` in errors, for a value that may be sent to the origin of `url` alone.
/// Built-in components only.
pub fn seal(name: &str, value: &str, url: &str) -> Result<String> {
    host::seal(name, value, url)
}

/// Declares that the reply to `call` gave `url` as a data plane. Built-in components only.
pub fn dataplane(url: &str, call: u32) -> Result<()> {
    host::dataplane(url, call)
}
