use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;
use testlab_contract::{Limits, code};
use testlab_sandbox::*;
use testlab_test_guests::{Tiny, describing};

use crate::support::*;

const NAMED: &str = r#"{"name":"acme"}"#;

fn importing(name: &str) -> Vec<u8> {
    let component = &format!(r#"(import "{name}" (instance (export "escape" (func))))"#);
    Tiny { description: NAMED, component, ..Tiny::default() }.build()
}

fn shell(script: &str) -> Option<CompileHelper> {
    Some(CompileHelper { program: "sh".into(), args: vec!["-c".into(), script.into()] })
}

fn cached_in(dir: &Path, compile_helper: Option<CompileHelper>, source: Source) -> Component {
    Sandbox::new(Config { cache_dir: Some(dir.join("cache")), compile_helper, ..Config::default() }).component(source)
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir.join("cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn imports_are_read_from_components_and_core_modules() {
    assert_eq!(imports(&importing("a:b/c")).unwrap(), ["a:b/c"]);
    assert!(imports(testlab_test_guests::probe()).unwrap().contains(&"testlab:extension/http@1.0.0".into()));
}

#[tokio::test]
async fn an_unknown_import_refuses_the_component() {
    for name in [
        "acme:host/shell",
        "wasi:http/outgoing-handler@0.2.0",
        "wasi:sockets/types@0.3.0",
        "testlab:extension/http@2.0.0",
        "testlab:extension/shell@1.0.0",
        "testlab:extension/http@1.0.0",
    ] {
        let result = uncached(importing(name), Limits::default()).describe().await;
        assert!(assert_fails(result, code::COMPONENT_FAULT, name).message.contains("'acme.wasm' cannot be loaded"));
    }
}

#[tokio::test]
async fn what_is_no_extension_is_refused_with_the_reason() {
    let whole = describing(NAMED);
    for (bytes, reason) in [
        (Vec::new(), "not a WebAssembly binary"),
        (b"\x7fELF".to_vec(), "not a WebAssembly binary"),
        (whole[..whole.len() / 2].to_vec(), "not valid WebAssembly"),
        (b"\0asm\x0d\0\x01\0".to_vec(), "does not export 'description'"),
        (b"\0asm\x01\0\0\0".to_vec(), "does not export 'description'"),
        (Tiny { body: "(i32.add)", ..Tiny::default() }.build(), "not a valid component"),
        (describing("{}"), "missing field `name`"),
    ] {
        assert_fails(uncached(bytes, Limits::default()).describe().await, code::COMPONENT_FAULT, reason);
    }
}

#[tokio::test]
async fn a_component_has_a_size_limit() {
    let bytes = describing(NAMED);
    let within = |component_bytes| uncached(bytes.clone(), Limits { component_bytes, ..Limits::default() });
    within(bytes.len() as u64).load().await.unwrap();
    assert_fails(within(bytes.len() as u64 - 1).load().await, code::LIMIT_EXCEEDED, "limits.component_bytes");
}

#[tokio::test]
async fn exports_are_missed_only_when_they_are_called_for() {
    let (tiny, probe) = (uncached(describing(NAMED), Limits::default()), probe());
    let (nothing, everything) = (tiny.describe().await.unwrap(), probe.describe().await.unwrap());
    assert!(tiny.missing_exports(&nothing).await.unwrap().is_empty());
    assert!(probe.missing_exports(&everything).await.unwrap().is_empty());
    assert_eq!(tiny.missing_exports(&everything).await.unwrap(), ["steps", "wrappers", "keys", "reports"]);
    assert_fails(run(&tiny, "echo", json!({})).await, code::COMPONENT_FAULT, "does not export 'steps'");
}

#[tokio::test]
async fn cached_code_and_descriptions_need_no_compiler() {
    let dir = TempDir::new().unwrap();
    let load = |helper| cached_in(dir.path(), helper, source(describing(NAMED)));
    assert_fails(load(shell("exit 3")).load().await, code::ENGINE_FAULT, "'sh' failed");
    load(None).describe().await.unwrap();
    load(shell("exit 3")).load().await.unwrap();
    let code = entries(dir.path()).into_iter().find(|path| path.extension().unwrap() == "code").unwrap();
    fs::remove_file(code).unwrap();
    assert_eq!(load(shell("exit 3")).describe().await.unwrap().name, "acme");
}

#[tokio::test]
async fn a_damaged_cache_is_repaired() {
    let dir = TempDir::new().unwrap();
    let load = || cached_in(dir.path(), None, source(describing(NAMED)));
    load().describe().await.unwrap();
    let originals: Vec<_> = entries(dir.path()).into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
    assert_eq!(originals.len(), 2);
    for (bytes, path) in &originals {
        let mut damaged = bytes.clone();
        damaged[bytes.len() / 2] ^= 1;
        fs::write(path, damaged).unwrap();
    }
    assert_eq!(load().describe().await.unwrap().name, "acme");
    assert!(originals.iter().all(|(bytes, path)| fs::read(path).unwrap() == *bytes));
}

#[tokio::test]
async fn a_cache_that_cannot_be_written_costs_only_time() {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("cache"), "in the way").unwrap();
    assert_eq!(cached_in(dir.path(), None, source(describing(NAMED))).describe().await.unwrap().name, "acme");
}

#[tokio::test]
async fn nothing_of_a_decrypted_component_reaches_the_disk() {
    let dir = TempDir::new().unwrap();
    cached_in(dir.path(), None, Source { cacheable: false, ..source(describing(NAMED)) }).describe().await.unwrap();
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn a_compiler_that_misbehaves_fails_the_load() {
    for (script, compile_s, code, cause) in [
        ("exec sleep 600", 0.05, code::LIMIT_EXCEEDED, "limits.compile_s"),
        ("exit 101", 60.0, code::LIMIT_EXCEEDED, "limits.compile_memory_bytes"),
        ("echo it is odd; exit 65", 60.0, code::COMPONENT_FAULT, "it is odd"),
        ("echo not code", 60.0, code::COMPONENT_FAULT, "cannot be loaded"),
    ] {
        let limits = Limits { compile_s, ..Limits::default() };
        let sandbox = Sandbox::new(Config { limits, cache_dir: None, compile_helper: shell(script) });
        assert_fails(sandbox.component(source(describing(NAMED))).load().await, code, cause);
        sandbox.component(Source { trust: BUILT_IN, ..source(describing(NAMED)) }).load().await.unwrap();
    }
}
