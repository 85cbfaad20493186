//! The nested cargo build, which makes a WebAssembly module of each crate under `steps/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::paths;

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: &str = "guest";

/// Builds the modules, each with the text that its `describe` is to give. Returns the folder of the `NAME.wasm` files.
pub fn build<'a>(
    workspace: &Path,
    out_dir: &Path,
    descriptions: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<PathBuf> {
    require_target()?;
    let guests = guests_dir(out_dir);
    fs::create_dir_all(&guests)?;
    for (name, description) in descriptions {
        // Writing it again unchanged would make cargo build the crate again.
        let file = guests.join(format!("testlab-steps-{name}.json"));
        if fs::read_to_string(&file).ok().as_deref() != Some(description) {
            fs::write(&file, description)?;
        }
    }

    let mut cargo = Command::new(env::var_os("CARGO").context("cargo sets CARGO")?);
    cargo.args(["build", "--package", "testlab-components", "--examples", "--features", "link"]);
    cargo.args(["--target", TARGET, "--profile", PROFILE, "--target-dir"]).arg(&guests).current_dir(workspace);
    for (variable, _) in env::vars_os().filter(|(variable, _)| variable.to_str().is_some_and(is_for_outer_build)) {
        cargo.env_remove(variable);
    }
    // Cargo does not see what the wrapper adds, so a flag makes it build again when the wrapper changes.
    let wrapper = blake2b_simd::blake2b(include_bytes!("paths.rs")).to_hex();
    // With a heap from the start, most steps never grow their memory, which takes the host two system calls.
    let heap = "-Clink-arg=--initial-heap=262144";
    cargo
        .env("CARGO_ENCODED_RUSTFLAGS", format!("--cfg=testlab_built_in\x1f{heap}\x1f--cfg=wrapper_{}", &wrapper[..8]));
    cargo.env("TESTLAB_DESCRIPTIONS", &guests);
    // Incremental code differs from what a clean build gives.
    cargo.env("CARGO_INCREMENTAL", "0");
    paths::hide_from(&mut cargo)?;
    ensure!(cargo.status()?.success(), "the steps do not build for {TARGET}; see cargo's messages above");
    Ok(guests.join(TARGET).join(PROFILE).join("examples"))
}

pub fn rustc_says(arguments: &[&str]) -> Result<String> {
    let printed = Command::new(env::var_os("RUSTC").context("cargo sets RUSTC")?).args(arguments).output()?;
    Ok(String::from_utf8(printed.stdout)?.trim().to_owned())
}

fn require_target() -> Result<()> {
    ensure!(
        Path::new(&rustc_says(&["--print", "target-libdir", "--target", TARGET])?).is_dir(),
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

fn is_for_outer_build(variable: &str) -> bool {
    ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "CARGO_BUILD_BUILD_DIR", "CARGO_PROFILE_", "CARGO_RESOLVER_FEATURE_"]
        .iter()
        .any(|start| variable.starts_with(start))
}
