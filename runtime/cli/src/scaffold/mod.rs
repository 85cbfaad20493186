//! The projects that `testlab new` writes.

mod openapi;
mod project;
#[cfg(test)]
mod tests;
mod vendor;

use std::path::Path;

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};
use testlab::Lab;
use testlab::compiler::{Catalog, editor_schemas};
use testlab::settings::Settings;

use project::Project;

static TCK: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/tck");
/// The TCK that tries a new step, whatever its language.
static STEP: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/step");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/python");
static JS: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/js");

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Language {
    Rust,
    Python,
    Js,
}

/// Writes a TCK that runs as it is, and gives the text that says what to do next.
pub fn new_tck(dir: &Path) -> Result<String> {
    let mut project = Project::in_folder(dir)?;
    project.add_template(&TCK);
    add_editor_schemas(&mut project, "", Lab::new(Settings::default())?.catalog(), None);
    project.write()?;
    Ok(next_steps("a TCK", dir, &["testlab validate index.yaml", "testlab run index.yaml"]))
}

/// As [`new_tck`], with the tests of the API that `file` describes.
pub fn new_tck_from_openapi(dir: &Path, file: &Path) -> Result<String> {
    let mut project = Project::in_folder(dir)?;
    let run = openapi::add_kit(&mut project, file)?;
    project
        .add(".gitignore".into(), TCK.get_file(".gitignore.in").map(include_dir::File::contents).unwrap_or_default());
    add_editor_schemas(&mut project, "", Lab::new(Settings::default())?.catalog(), None);
    project.write()?;
    Ok(next_steps("a TCK", dir, &["testlab validate index.yaml", run]))
}

/// Writes an extension with a TCK that uses it, and gives the text that says what to do next.
pub fn new_step(dir: &Path, language: Language) -> Result<String> {
    let mut project = Project::in_folder(dir)?;
    let lab = Lab::new(Settings::default())?;
    ensure!(
        lab.catalog().entries().iter().all(|entry| entry.name != project.name),
        "`{}` is the name of a built-in extension; choose another name for the folder",
        project.name
    );
    let (template, commands): (_, &[&str]) = match language {
        Language::Rust => (&RUST, &["rustup target add wasm32-unknown-unknown", "make test"]),
        Language::Python => {
            (&PYTHON, &["python3 -m venv .venv && . .venv/bin/activate", "pip install -r requirements.txt"])
        }
        Language::Js => (&JS, &[]),
    };
    project.add_template(template);
    project.add_template(&STEP);
    match language {
        Language::Rust => vendor::add_sdk(&mut project),
        Language::Python | Language::Js => vendor::add_wit(&mut project, ""),
    }
    let extension = project.name.clone();
    add_editor_schemas(&mut project, "tck", lab.catalog(), Some(&extension));
    project.write()?;
    let what = format!("the extension `{}` and a TCK that uses it", project.name);
    Ok(next_steps(&what, dir, &[commands, &["make run"]].concat()))
}

/// The templates' `yaml-language-server` lines point here, and `testlab schema` refreshes the files. Until then
/// they take any step of an extension that has yet to be built.
fn add_editor_schemas(project: &mut Project, tck: &str, catalog: &Catalog, unbuilt: Option<&str>) {
    for (name, mut schema) in editor_schemas(catalog) {
        if let Some(extension) = unbuilt {
            let uses = &mut schema["$defs"]["step"]["properties"]["uses"];
            *uses =
                serde_json::json!({"anyOf": [uses.take(), {"type": "string", "pattern": format!("^{extension}/")}]});
        }
        project.add(Path::new(tck).join(".testlab").join(name), format!("{schema:#}\n"));
    }
}

fn next_steps(what: &str, dir: &Path, commands: &[&str]) -> String {
    let dir = dir.to_string_lossy();
    let quoted = shlex::try_quote(&dir).unwrap_or_default();
    format!("Wrote {what} to {dir}. Next:\n\n  cd {quoted}\n  {}\n", commands.join("\n  "))
}
