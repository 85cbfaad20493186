//! What can be learnt from a component's bytes without compiling them.

use std::collections::BTreeSet;

use wasmparser::{BinaryReaderError, ComponentTypeRef, Parser, Payload};

use crate::{v1, wasi};

/// The BLAKE2b-256 digest, in hex.
pub fn digest(bytes: &[u8]) -> String {
    blake2b_simd::Params::new().hash_length(32).hash(bytes).to_hex().to_string()
}

/// The interfaces that a component, or a core module that embeds its WIT, imports. They are sorted.
pub fn imports(bytes: &[u8]) -> Result<Vec<String>, String> {
    if !Parser::is_component(bytes) && !Parser::is_core_wasm(bytes) {
        return Err("it is not a WebAssembly binary".into());
    }
    outermost_imports(bytes).map(Vec::from_iter).map_err(|error| format!("it is not valid WebAssembly: {error}"))
}

fn outermost_imports(bytes: &[u8]) -> Result<BTreeSet<String>, BinaryReaderError> {
    let mut names = BTreeSet::new();
    let mut depth = 0_usize;
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    let import = import?;
                    if !matches!(import.ty, ComponentTypeRef::Type(_)) {
                        names.insert(import.name.name.to_owned());
                    }
                }
            }
            Payload::ImportSection(section) if depth == 1 => {
                for import in section.into_imports() {
                    names.insert(import?.module.to_owned());
                }
            }
            _ => {}
        }
    }
    // A core module imports the intrinsics of its own exported resources under these names.
    names.retain(|name| !name.starts_with("[export]"));
    Ok(names)
}

/// Refuses a binary that asks for anything that the host does not offer.
pub(crate) fn check_imports(bytes: &[u8]) -> Result<(), String> {
    match imports(bytes)?.into_iter().find(|name| !v1::offers(name) && !wasi::offers(name)) {
        None => Ok(()),
        Some(name) if name == "wasi_snapshot_preview1" => {
            Err(format!("it imports '{name}'; build it for wasm32-unknown-unknown or wasm32-wasip2"))
        }
        Some(name) => Err(format!(
            "it imports '{}', which this testlab does not offer; a component may import only {}, and WASI 0.2 \
             without wasi:http",
            name.escape_debug(),
            v1::PACKAGE
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_blake2b_256() {
        assert_eq!(digest(b"abc"), "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
    }

    #[test]
    fn text_and_cut_binaries_have_no_imports_to_read() {
        assert_eq!(imports(b"(component)").unwrap_err(), "it is not a WebAssembly binary");
        assert!(imports(b"\0asm\x0d\0\x01\0\x0a\x7f").unwrap_err().starts_with("it is not valid WebAssembly"));
    }
}
