//! The guests that tests run, built when a test first asks for them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const TARGET: &str = "wasm32-unknown-unknown";

/// The guest in `tests/guests/probe`, as the core module that `cargo build` makes.
pub fn probe() -> &'static [u8] {
    static PROBE: LazyLock<Vec<u8>> = LazyLock::new(|| build("probe"));
    &PROBE
}

/// The guest in `tests/guests/surveyor`.
pub fn surveyor() -> &'static [u8] {
    static SURVEYOR: LazyLock<Vec<u8>> = LazyLock::new(|| build("surveyor"));
    &SURVEYOR
}

fn build(name: &str) -> Vec<u8> {
    let target_dir = target_dir().join("guests");
    let output = Command::new(env!("CARGO"))
        .args(["rustc", "--package", &format!("testlab-{name}"), "--crate-type", "cdylib", "--profile", "guest"])
        .args(["--target", TARGET, "--target-dir"])
        .arg(&target_dir)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .output()
        .expect("cargo starts");
    assert!(output.status.success(), "the {name} does not build:\n{}", String::from_utf8_lossy(&output.stderr));
    std::fs::read(target_dir.join(TARGET).join(format!("guest/testlab_{name}.wasm"))).expect("cargo wrote the guest")
}

/// The probe as another extension, whose step ids start with `name`. The name must have five bytes too.
pub fn probe_named(name: &str) -> Vec<u8> {
    let mut bytes = probe().to_vec();
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(b"probe") {
            bytes[at..at + 5].copy_from_slice(name.as_bytes());
        }
    }
    bytes
}

/// A folder in which tests share compiled code, also from one run of them to the next.
pub fn cache_home() -> PathBuf {
    target_dir().join("test-cache")
}

/// A tiny component that exports nothing but this description.
pub fn describing(description: &str) -> Vec<u8> {
    Tiny { description, ..Tiny::default() }.build()
}

/// A component that exports only `describe`, with WebAssembly text added in three places.
#[derive(Default)]
pub struct Tiny<'a> {
    pub description: &'a str,
    /// Fields of the component, such as imports.
    pub component: &'a str,
    /// Fields of its core module, such as memories.
    pub module: &'a str,
    /// Instructions that `describe` runs first.
    pub body: &'a str,
}

impl Tiny<'_> {
    pub fn build(&self) -> Vec<u8> {
        let Self { description, component, module, body } = self;
        let length = description.len();
        let escaped: String = description.bytes().map(|byte| format!("\\{byte:02x}")).collect();
        let text = format!(
            r#"(component {component}
                (core module $module
                    (memory (export "memory") 1) {module}
                    (data (i32.const 8) "{escaped}")
                    (func (export "describe") (result i32) {body}
                        (i32.store (i32.const 0) (i32.const 8))
                        (i32.store (i32.const 4) (i32.const {length}))
                        (i32.const 0)))
                (core instance $core (instantiate $module))
                (func $describe (result string)
                    (canon lift (core func $core "describe") (memory (core memory $core "memory"))))
                (instance $description (export "describe" (func $describe)))
                (export "testlab:extension/description@1.0.0" (instance $description)))"#
        );
        wat::parse_str(text).expect("the text is a component")
    }
}

/// A test binary is at `TARGET/PROFILE/deps/NAME`.
fn target_dir() -> PathBuf {
    let binary = std::env::current_exe().expect("the test binary has a path");
    binary.ancestors().nth(3).map(Path::to_path_buf).expect("the test binary is in a target folder")
}
