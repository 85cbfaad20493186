//! The variables that the operator gives one run.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;
use testlab_contract::Limits;
use testlab_language::{kind, text};

use crate::Error;
use crate::file::read_mapping;

pub type Inputs = IndexMap<String, Value>;

/// The `variables` of the run config, then each `NAME=VALUE` of `--var`. The last wins.
pub fn run_inputs(config_file: Option<&Path>, vars: &[String], limits: &Limits) -> Result<Inputs, Error> {
    let mut inputs = config_file.map(|path| from_file(path, limits)).transpose()?.unwrap_or_default();
    for var in vars {
        let refusal = || Error::new(format!("`--var {}` is not of the form NAME=VALUE", var.escape_debug()));
        let (name, value) = var.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(refusal)?;
        inputs.insert(name.trim().to_owned(), value.into());
    }
    Ok(inputs)
}

fn from_file(path: &Path, limits: &Limits) -> Result<Inputs, Error> {
    match read_mapping(path, "run config", limits)?.remove("variables").unwrap_or_default() {
        Value::Null => Ok(Inputs::new()),
        Value::Object(entries) => {
            Ok(entries.into_iter().filter_map(|(name, entry)| Some((name, input(entry)?))).collect())
        }
        other => Err(Error::new(format!(
            "`variables` in {} must be a mapping of names to values, not {}",
            path.display(),
            kind(&other)
        ))),
    }
}

/// A scalar becomes text, as it would on the command line. Null supplies nothing.
fn input(mut entry: Value) -> Option<Value> {
    if !entry["default"].is_null() {
        entry = entry["default"].take();
    }
    match entry {
        Value::Null => None,
        Value::Bool(_) | Value::Number(_) => Some(text(&entry).into()),
        _ => Some(entry),
    }
}

/// The file names under the input `skip_tests`: a list, or text with commas.
pub fn skip_tests(inputs: &Inputs) -> Result<Vec<String>, Error> {
    let names: Option<Vec<&str>> = match inputs.get("skip_tests") {
        None | Some(Value::Null) => Some(Vec::new()),
        Some(Value::String(names)) => Some(names.split(',').collect()),
        Some(Value::Array(names)) => names.iter().map(Value::as_str).collect(),
        Some(_) => None,
    };
    let names =
        names.ok_or_else(|| Error::new("`skip_tests` must be a list of test file names, or text with commas"))?;
    Ok(names.into_iter().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect())
}
