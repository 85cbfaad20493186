//! The little that packaging needs from a TCK's `index.yaml`. Judging the rest is the compiler's work.

use serde_json::{Map, Value};
use testlab_contract::Limits;

use crate::entries::safe_path;
use crate::manifest::parse_yaml;
use crate::{Error, INDEX, Result};

pub const TESTS_FOLDER: &str = "tests";
pub const COMPONENTS_FOLDER: &str = "components";
pub const APIS_FOLDER: &str = "apis";
/// These are packed whole.
pub const ASSET_FOLDERS: [&str; 2] = ["schemas", "testdata"];

pub struct Index {
    pub document: Value,
    /// The paths of the listed tests.
    pub tests: Vec<String>,
    pub components: Vec<DeclaredComponent>,
    /// The paths of the API files, each with its entry.
    pub apis: Vec<(String, Value)>,
}

pub struct DeclaredComponent {
    pub id: String,
    pub source: String,
    pub path: String,
    pub allow: Value,
}

impl Index {
    /// Refuses any test, asset or component whose path leaves its folder.
    pub fn parse(bytes: &[u8], limits: &Limits) -> Result<Self> {
        let document = parse_yaml(INDEX, bytes, limits)?;
        for source in ASSET_FOLDERS.iter().flat_map(|folder| asset_sources(&document["env"][folder])) {
            safe_path(source)?;
        }
        let tests = list(&document["tests"]).iter().map(test_path).collect::<Result<_>>()?;
        let components = list(&document["components"]).iter().map(DeclaredComponent::parse).collect::<Result<_>>()?;
        let api = |entry: &Value| Ok((path_in(APIS_FOLDER, text(entry, "an API", "source")?)?, entry.clone()));
        let apis = list(&document["env"][APIS_FOLDER]).iter().map(api).collect::<Result<_>>()?;
        Ok(Self { document, tests, components, apis })
    }

    /// The paths of the files without which the TCK cannot run.
    pub fn needed_paths(&self) -> impl Iterator<Item = &String> {
        let components = self.components.iter().map(|component| &component.path);
        self.tests.iter().chain(components).chain(self.apis.iter().map(|(path, _)| path))
    }
}

impl DeclaredComponent {
    fn parse(entry: &Value) -> Result<Self> {
        let source = text(entry, "a component", "source")?;
        Ok(Self {
            id: text(entry, "a component", "id")?.to_owned(),
            source: source.to_owned(),
            path: path_in(COMPONENTS_FOLDER, source)?,
            allow: entry.get("allow").filter(|allow| !allow.is_null()).cloned().unwrap_or(Map::new().into()),
        })
    }
}

pub fn path_in(folder: &str, name: &str) -> Result<String> {
    Ok(format!("{folder}/{}", safe_path(name)?))
}

/// A test is listed by its file name, or as a mapping that has it as `id`.
fn test_path(entry: &Value) -> Result<String> {
    path_in(TESTS_FOLDER, entry.as_str().map_or_else(|| text(entry, "a test", "id"), Ok)?)
}

/// Assets are a list of entries with a `source`, or a mapping of entries with a `file`.
fn asset_sources(assets: &Value) -> impl Iterator<Item = &str> {
    let mapped = assets.as_object().into_iter().flat_map(Map::values).map(|entry| &entry["file"]);
    list(assets).iter().map(|entry| &entry["source"]).chain(mapped).filter_map(Value::as_str)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text<'a>(entry: &'a Value, what: &str, key: &str) -> Result<&'a str> {
    entry[key].as_str().ok_or_else(|| Error::malformed(INDEX, format!("{what} has no `{key}`")))
}
