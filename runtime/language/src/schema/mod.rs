//! `validate/schema`.

mod draft3;
mod fuel;
mod pattern;
mod stack;

use std::borrow::Cow;
use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, ReferencingError, Retrieve, Uri, ValidationError, Validator};
use parking_lot::RwLock;
use serde_json::Value;
use testlab_contract::{Failure, code};

use crate::CheckError;
use crate::cache::Cache;
use crate::value::{NODE_BYTES, kind, size_within};

const MOST_DOCUMENTS: usize = 100;
const MOST_SHOWN: usize = 5;
/// A larger subject could have millions of faults, so only its first is looked for.
const MOST_VALUES_FULLY_REPORTED: u64 = 30_000;
/// How many subschemas may be visited for the verdict: to begin with, and for each value of the subject.
const VERDICT_VISITS: (u64, u64) = (1_000_000, 200);
/// The same for finding the faults, where each visit may cost memory.
const REPORT_VISITS: (u64, u64) = (50_000, 4);

/// The compiled schemas of a run, and the documents that they refer to.
pub(crate) struct Schemas {
    validators: Cache<String, Validator>,
    documents: Documents,
}

/// What the caller has fetched. Nothing else can be retrieved, least of all a file.
#[derive(Clone, Default)]
struct Documents(Arc<RwLock<HashMap<String, Value>>>);

enum Halt {
    /// The check fails with this message.
    Objection(String),
    Error(CheckError),
}

impl Schemas {
    pub fn new() -> Self {
        Self { validators: Cache::new(), documents: Documents::default() }
    }

    pub fn provide(&self, uri: &str, document: Value) {
        self.documents.0.write().insert(uri.to_owned(), document);
    }

    /// Why `subject`, which messages call `field`, does not pass, if it does not. No value of it is quoted.
    pub fn objection(&self, schema: &Value, subject: &Value, field: &str) -> Result<Option<String>, CheckError> {
        match self.validate(schema, subject, field) {
            Ok(()) => Ok(None),
            Err(Halt::Objection(message)) => Ok(Some(message)),
            Err(Halt::Error(error)) => Err(error),
        }
    }

    fn validate(&self, schema: &Value, subject: &Value, field: &str) -> Result<(), Halt> {
        let (schema, subject) = (parsed(schema, "schema")?, parsed(subject, field)?);
        if !schema.is_object() {
            return Err(Halt::Objection(format!("`schema` must be an object, not {}", kind(&schema))));
        }
        let subschemas = self.documents.0.read().values().chain([&*schema]).map(stack::objects).sum();
        let work = || {
            let validator = self.validators.get_or_compile(schema.to_string(), || self.compile(&schema))?;
            judge(&validator, &subject, field)
        };
        stack::run_with_room(subschemas, &subject, work).map_err(|failure| Halt::Error(CheckError::Failed(failure)))?
    }

    fn compile(&self, schema: &Value) -> Result<Validator, Halt> {
        let schema = prepared(schema.clone()).map_err(invalid)?;
        let options = jsonschema::options().should_validate_formats(false).with_retriever(self.documents.clone());
        // The content keywords are notes in every draft, as `format` is.
        let options =
            options.without_content_media_type_support("application/json").without_content_encoding_support("base64");
        let options = options.with_keyword("pattern", pattern::keyword).with_keyword(fuel::KEYWORD, fuel::keyword);
        options.build(&schema).map_err(|error| match error.kind() {
            ValidationErrorKind::Referencing(cause) => Halt::Error(self.unresolved(cause)),
            _ => invalid(violation(&error)),
        })
    }

    fn unresolved(&self, cause: &ReferencingError) -> CheckError {
        let documents = self.documents.0.read();
        let message = match cause {
            ReferencingError::Unretrievable { uri, .. } if !documents.contains_key(uri) => {
                if !uri.starts_with("http://") && !uri.starts_with("https://") {
                    format!("`{uri}` is outside the schema, and only http and https addresses are fetched")
                } else if documents.len() >= MOST_DOCUMENTS {
                    format!("`{uri}` is past the {MOST_DOCUMENTS} documents that one run may fetch")
                } else {
                    return CheckError::NeedsSchema(uri.clone());
                }
            }
            _ => cause.to_string(),
        };
        CheckError::Failed(Failure::authoring(format!("a `$ref` of the schema does not resolve: {message}")))
    }
}

impl Retrieve for Documents {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let document = self.0.read().get(uri.as_str()).cloned().ok_or("it has not been fetched")?;
        Ok(prepared(document)?)
    }
}

fn invalid(reason: String) -> Halt {
    Halt::Objection(format!("the schema is not valid: {reason}"))
}

fn parsed<'v>(value: &'v Value, name: &str) -> Result<Cow<'v, Value>, Halt> {
    let Some(text) = value.as_str() else { return Ok(Cow::Borrowed(value)) };
    serde_json::from_str(text)
        .map(Cow::Owned)
        .map_err(|error| Halt::Objection(format!("`{name}` is text that is not JSON: {error}")))
}

/// Draft 3 becomes draft 4, an unknown `$schema` gives way to the default, and visits are counted.
fn prepared(mut schema: Value) -> Result<Value, String> {
    match schema["$schema"].as_str() {
        Some(uri) if uri.trim_end_matches('#').ends_with("://json-schema.org/draft-03/schema") => {
            draft3::upgrade(&mut schema)?;
            schema["$schema"] = "http://json-schema.org/draft-04/schema#".into();
        }
        Some(uri) if Draft::from_schema_uri(uri) == Draft::Unknown => {
            schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
        }
        _ => {}
    }
    fuel::install(&mut schema);
    Ok(schema)
}

fn judge(validator: &Validator, subject: &Value, field: &str) -> Result<(), Halt> {
    let values = size_within(subject, u64::MAX).unwrap_or_default() / NODE_BYTES;
    let visits = |(base, per_value)| base + per_value * values;
    match fuel::within(visits(VERDICT_VISITS), || validator.is_valid(subject)) {
        Some(true) => Ok(()),
        Some(false) => {
            let faults = fuel::within(visits(REPORT_VISITS), || violations(validator, subject, values));
            let faults = faults.unwrap_or_else(|| "its alternatives are too many to tell where".to_owned());
            Err(Halt::Objection(format!("`{field}` does not fit the schema: {faults}")))
        }
        None => {
            let failure =
                Failure::authoring("the schema has too many alternatives to try on this subject; simplify it");
            Err(Halt::Error(CheckError::Failed(failure.with_code(code::LIMIT_EXCEEDED))))
        }
    }
}

fn violations(validator: &Validator, subject: &Value, values: u64) -> String {
    let errors: Vec<ValidationError<'_>> = if values <= MOST_VALUES_FULLY_REPORTED {
        validator.iter_errors(subject).collect()
    } else {
        validator.validate(subject).err().into_iter().collect()
    };
    let shown = errors.iter().take(MOST_SHOWN).map(violation);
    let more = (errors.len() > MOST_SHOWN).then(|| format!("and {} more", errors.len() - MOST_SHOWN));
    shown.chain(more).collect::<Vec<_>>().join("; ")
}

fn violation(error: &ValidationError<'_>) -> String {
    let what = match error.kind() {
        // The validator's own message would print the subschema, with the keyword that counts visits.
        ValidationErrorKind::Not { .. } => "the value has a form that `not` excludes".to_owned(),
        _ => error.masked_with("the value").to_string(),
    };
    let what = testlab_mask::truncate(&what, 300);
    match error.instance_path().as_str() {
        "" => what.into_owned(),
        place => format!("at {place}, {what}"),
    }
}
