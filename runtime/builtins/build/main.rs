//! Builds the crates under `steps/` as components, and writes the table that embeds them.
//!
//! Each crate is also a native build-dependency, which gives its contracts without running any WebAssembly. The
//! component embeds that same text as its `describe`, so the two cannot differ.

mod modules;
mod paths;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result};
use testlab_sdk::Describe;
use testlab_sdk::contract::Extension;

/// A TCK has these only if it lists them under `extensions`.
const GATED: [&str; 2] = ["cac", "labs"];

fn extensions() -> [Extension; 11] {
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
        testlab_steps_upkeep::Component::describe(),
    ]
}

fn main() -> Result<ExitCode> {
    paths::run_as_wrapper().unwrap_or_else(|| embed_components().map(|()| ExitCode::SUCCESS))
}

fn embed_components() -> Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    // Cargo follows the native sources by itself; these reach only the components.
    for input in ["Cargo.toml", "Cargo.lock", "wit", "sdk/wit", "sdk/src/wasm", "runtime/builtins/components"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    let extensions = extensions();
    let descriptions: Vec<String> = extensions.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    let named = extensions.iter().zip(&descriptions).map(|(extension, text)| (&*extension.name, &**text));
    let modules = modules::build(&workspace, &out_dir, named)?;

    let mut table = String::from("[\n");
    for (extension, description) in extensions.iter().zip(&descriptions) {
        let name = &extension.name;
        let file = format!("{name}.wasm");
        let module = fs::read(modules.join(&file))
            .with_context(|| format!("no {file} was built; add it to runtime/builtins/components"))?;
        let component = wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()?;
        let digest = blake2b_simd::Params::new().hash_length(32).hash(&component).to_hex();
        fs::write(out_dir.join(file), component)?;
        fs::write(out_dir.join(format!("{name}.json")), description)?;

        let gated = GATED.contains(&name.as_str());
        let step_ids: Vec<_> = extension.steps.iter().map(|step| &step.id).collect();
        writeln!(table, "    built_in!({name:?}, {gated}, {:?}, {step_ids:?}),", digest.as_str())?;
    }
    Ok(fs::write(out_dir.join("table.rs"), table + "]")?)
}
