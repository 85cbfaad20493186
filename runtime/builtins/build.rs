//! Builds the crates under `steps/` as components, and writes the table that embeds them.
//!
//! Each crate is also a native build-dependency, which gives its contracts without running any WebAssembly. The
//! component embeds that same text as its `describe`, so the two cannot differ.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use testlab_sdk::Describe;
use testlab_sdk::contract::Extension;

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: &str = "guest";
/// A TCK has these only if it lists them under `extensions`.
const GATED: [&str; 2] = ["cac", "labs"];

fn extensions() -> [Extension; 10] {
    [
        testlab_steps_connector::Component::describe(),
        testlab_steps_registry::Component::describe(),
        testlab_steps_flow::Component::describe(),
        testlab_steps_http::Component::describe(),
        testlab_steps_mock::Component::describe(),
        testlab_steps_notification::Component::describe(),
        testlab_steps_oauth2::Component::describe(),
        testlab_steps_util::Component::describe(),
        testlab_steps_cac::Component::describe(),
        testlab_steps_labs::Component::describe(),
    ]
}

fn main() -> Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    // Cargo follows the native sources by itself; these reach only the components.
    for input in ["Cargo.toml", "Cargo.lock", "wit", "sdk/wit", "sdk/src/wasm"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }
    require_target()?;

    let guests = guests_dir(&out_dir);
    fs::create_dir_all(&guests)?;
    let mut table = String::from("[\n");
    for extension in extensions() {
        let name = &extension.name;
        let description = serde_json::to_string(&extension)?;
        let module = build_module(&workspace, &guests, name, &description)?;
        let component = wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()?;
        let digest = blake2b_simd::Params::new().hash_length(32).hash(&component).to_hex();
        fs::write(out_dir.join(format!("{name}.wasm")), component)?;
        fs::write(out_dir.join(format!("{name}.json")), description)?;

        let gated = GATED.contains(&name.as_str());
        let step_ids: Vec<_> = extension.steps.iter().map(|step| &step.id).collect();
        writeln!(table, "    built_in!({name:?}, {gated}, {:?}, {step_ids:?}),", digest.as_str())?;
    }
    Ok(fs::write(out_dir.join("table.rs"), table + "]")?)
}

fn require_target() -> Result<()> {
    let rustc = env::var_os("RUSTC").context("cargo sets RUSTC")?;
    let printed = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir(),
        "testlab's steps are WebAssembly, and this toolchain lacks that target. Add it with:\n\n    \
         rustup target add {TARGET}\n\nWithout rustup, `make` fetches a toolchain that has it."
    );
    Ok(())
}

/// One folder for all profiles and for `check`, `clippy` and `build`. The outer build holds the lock on its own.
fn guests_dir(out_dir: &Path) -> PathBuf {
    // OUT_DIR is TARGET_DIR/PROFILE/build/PACKAGE/out.
    let build = out_dir.ancestors().find(|folder| folder.ends_with("build"));
    build.and_then(|build| build.ancestors().nth(2)).unwrap_or(out_dir).join("guests")
}

fn build_module(workspace: &Path, guests: &Path, name: &str, description: &str) -> Result<Vec<u8>> {
    // Writing it again unchanged would make cargo build the crate again.
    let description_file = guests.join(format!("{name}.json"));
    if fs::read_to_string(&description_file).ok().as_deref() != Some(description) {
        fs::write(&description_file, description)?;
    }

    let mut cargo = Command::new(env::var_os("CARGO").context("cargo sets CARGO")?);
    // The crates are plain libraries, because cargo skips LTO for one that is `cdylib` as well.
    cargo.args(["rustc", "--lib", "--crate-type", "cdylib", "--package", &format!("testlab-steps-{name}")]);
    cargo.args(["--features", "testlab-sdk/embedded-description", "--target", TARGET, "--profile", PROFILE]);
    cargo.arg("--target-dir").arg(guests).current_dir(workspace);
    cargo.env("TESTLAB_DESCRIPTION", description_file).env("CARGO_ENCODED_RUSTFLAGS", "");
    for (variable, _) in env::vars_os().filter(|(variable, _)| variable.to_str().is_some_and(is_for_outer_build)) {
        cargo.env_remove(variable);
    }
    ensure!(cargo.status()?.success(), "steps/{name} does not build for {TARGET}; see cargo's messages above");

    let module = guests.join(TARGET).join(PROFILE).join(format!("testlab_steps_{name}.wasm"));
    fs::read(&module).with_context(|| format!("cannot read {}", module.display()))
}

fn is_for_outer_build(variable: &str) -> bool {
    ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "CARGO_BUILD_BUILD_DIR", "CARGO_PROFILE_", "CARGO_RESOLVER_FEATURE_"]
        .iter()
        .any(|start| variable.starts_with(start))
}
