//! Keeps this machine's paths out of the components, so that a toolchain builds the same bytes everywhere.
//!
//! Panic messages hold the paths of source files. Only cargo knows where a dependency's sources are, and it says so to
//! each run of rustc. So this program wraps rustc in the nested build, and has it rename that folder.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::modules::rustc_says;

/// Holds the renaming of the standard library's sources, and tells this program that it runs as the wrapper.
const WRAPPING: &str = "TESTLAB_REMAP_STD";

pub fn hide_from(cargo: &mut Command) -> Result<()> {
    // With the `rust-src` component, rustc would name its files in place of the paths that it was released with.
    let (sysroot, version) = (rustc_says(&["--print", "sysroot"])?, rustc_says(&["--version", "--verbose"])?);
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: ")).unwrap_or("unknown");
    cargo.env(WRAPPING, format!("{sysroot}/lib/rustlib/src/rust=/rustc/{commit}"));
    cargo.env("RUSTC_WRAPPER", env::current_exe()?);
    Ok(())
}

/// `None` unless this program was started as the wrapper.
pub fn run_as_wrapper() -> Option<Result<ExitCode>> {
    env::var_os(WRAPPING).map(run_rustc)
}

fn run_rustc(standard_library: OsString) -> Result<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    let mut rustc = Command::new(arguments.next().context("cargo names the compiler")?);
    rustc.args(arguments).arg("--remap-path-prefix").arg(standard_library);
    if let Some(mut renaming) = env::var_os("CARGO_MANIFEST_DIR") {
        renaming.push(format!("={}-{}", env::var("CARGO_PKG_NAME")?, env::var("CARGO_PKG_VERSION")?));
        rustc.arg("--remap-path-prefix").arg(renaming);
    }
    Ok(if rustc.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
