use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::{Map, Value};
use testlab_contract::Limits;
use testlab_language::kind;

use crate::Error;

/// The YAML mapping in the file at `path`, which messages call `role`. An empty file is an empty mapping.
pub(crate) fn read_mapping(path: &Path, role: &str, limits: &Limits) -> Result<Map<String, Value>, Error> {
    let refusal = |cause: String| Error::new(format!("cannot read the {role} {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the parser to refuse the file.
    File::open(path)
        .and_then(|file| file.take(limits.yaml_bytes.saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|error| refusal(error.to_string()))?;
    match testlab_yaml::parse_value(&bytes, limits).map_err(|error| refusal(error.to_string()))? {
        Value::Null => Ok(Map::new()),
        Value::Object(members) => Ok(members),
        other => Err(refusal(format!("it must be a mapping of `key: value`, not {}", kind(&other)))),
    }
}
