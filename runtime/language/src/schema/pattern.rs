//! The `pattern` keyword. It uses the same regex dialect as `matches_regex`, so that the two checks agree.

use std::sync::{Arc, OnceLock};

use fancy_regex::Regex;
use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value};

use crate::regex;

struct Pattern {
    written: String,
    for_ascii: Arc<Regex>,
    for_any_text: OnceLock<Result<Arc<Regex>, String>>,
}

pub(super) fn keyword<'a>(
    _: &'a Map<String, Value>,
    written: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    let written = written.as_str().ok_or_else(|| ValidationError::schema("`pattern` must be text"))?.to_owned();
    let for_ascii = compile(&written, true).map_err(ValidationError::schema)?;
    Ok(Box::new(Pattern { written, for_ascii, for_any_text: OnceLock::new() }))
}

/// Tries Python's dialect, then the regex engine's. Schemas written for other validators use `\p{L}` and `(?<name>…)`,
/// which only the engine knows.
fn compile(pattern: &str, ascii_text: bool) -> Result<Arc<Regex>, String> {
    regex::compile(pattern, ascii_text)
        .or_else(|reason| regex::compile_as_written(pattern).map(Arc::new).or(Err(reason)))
}

impl Pattern {
    fn search(&self, instance: &Value) -> Result<bool, String> {
        match instance.as_str() {
            None => Ok(true),
            Some(text) if text.is_ascii() => Ok(regex::is_match(&self.for_ascii, text)),
            Some(text) => {
                let compiled = self.for_any_text.get_or_init(|| regex::untimed(|| compile(&self.written, false)));
                Ok(regex::is_match(compiled.as_ref()?, text))
            }
        }
    }
}

impl<'i> Keyword<'i> for Pattern {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        match self.search(instance) {
            Ok(true) => Ok(()),
            Ok(false) => Err(ValidationError::custom(format!("the value does not match `{}`", self.written))),
            Err(reason) => Err(ValidationError::custom(reason)),
        }
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        self.search(instance) == Ok(true)
    }
}
