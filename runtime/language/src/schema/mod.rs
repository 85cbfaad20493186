//! `validate/schema`.

mod dangling;
mod draft3;
mod format;
mod fuel;
mod keywords;
mod lint;
mod pattern;
mod prepare;
mod stack;
mod targets;
mod unique;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, PatternSyntax, Retrieve, Uri, ValidationError, Validator};
use parking_lot::RwLock;
use serde_json::Value;
use testlab_contract::{Failure, code, foreign_json};

use self::dangling::Dangling;
pub use self::lint::schema_faults;
use self::prepare::{draft_of, prepared};
use crate::cache::Cache;
use crate::value::{NODE_BYTES, depth, kind, size_within};
use crate::{CheckError, regex};

const MOST_DOCUMENTS: usize = 100;
/// The most unresolved `$ref` targets in a schema. Each costs one more attempt to compile it.
const MOST_DANGLING: usize = 100;
const MOST_SHOWN: usize = 5;
/// A larger subject could have millions of faults, so only its first is looked for.
const MOST_VALUES_FULLY_REPORTED: u64 = 30_000;
/// How many subschemas may be visited for the verdict: to begin with, and for each value of the subject.
const VERDICT_VISITS: (u64, u64) = (1_000_000, 200);
/// The same for finding the faults, where each visit may cost memory.
const REPORT_VISITS: (u64, u64) = (50_000, 4);

/// The compiled schemas of a run, and the documents that they refer to.
pub(crate) struct Schemas {
    /// Keyed by the number of documents fetched so far and the schema's text.
    validators: Cache<(usize, String), Validator>,
    documents: Documents,
}

/// The documents that the caller has fetched. A `$ref` can retrieve nothing else, and in particular no file.
#[derive(Clone, Default)]
struct Documents(Arc<RwLock<HashMap<String, Value>>>);

/// Serves the fetched documents to the validator, rewritten for one attempt to compile a schema.
struct Retriever {
    documents: Documents,
    draft: Draft,
    dangling: Vec<Dangling>,
    to_copy: BTreeSet<String>,
}

/// How subjects fit a schema.
pub(crate) struct Fit {
    /// Why the first that fails does so. It quotes no value.
    pub objection: Option<String>,
    /// Loose rules parsed a text, or overlooked a `format`.
    pub was_lenient: bool,
}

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

    /// Validates each of `subjects`, which messages call by `name`.
    pub fn fit(
        &self,
        schema: &Value,
        subjects: &[Value],
        name: &(dyn Fn(usize) -> String + Sync),
        exact: bool,
    ) -> Result<Fit, CheckError> {
        match self.validate(schema, subjects, name, exact) {
            Ok(was_lenient) => Ok(Fit { objection: None, was_lenient }),
            Err(Halt::Objection(message)) => Ok(Fit { objection: Some(message), was_lenient: false }),
            Err(Halt::Error(error)) => Err(error),
        }
    }

    fn validate(
        &self,
        schema: &Value,
        written: &[Value],
        name: &(dyn Fn(usize) -> String + Sync),
        exact: bool,
    ) -> Result<bool, Halt> {
        let schema = parsed(schema, &|| "`schema`".to_owned())?;
        let read = |(index, subject)| if exact { Ok(Cow::Borrowed(subject)) } else { parsed(subject, &|| name(index)) };
        let subjects: Vec<Cow<'_, Value>> = written.iter().enumerate().map(read).collect::<Result<_, _>>()?;
        if !schema.is_object() {
            return Err(Halt::Objection(format!("`schema` must be an object, not {}", kind(&schema))));
        }
        let subschemas = self.documents.0.read().values().chain([&*schema]).map(stack::objects).sum();
        let work = || {
            let key = (self.documents.0.read().len(), schema.to_string());
            let validator = self.validators.get_or_compile(key, || self.compile(&schema))?;
            let judge_all =
                || subjects.iter().enumerate().try_for_each(|(index, each)| judge(&validator, each, &|| name(index)));
            let (verdict, overlooked) = format::watching(exact, || dangling::unless_reached(judge_all));
            verdict.map_err(|missing| self.halt_at(missing))??;
            Ok(overlooked || (!exact && written.iter().any(Value::is_string)))
        };
        let depth = subjects.iter().map(|subject| depth(subject)).max().unwrap_or_default();
        stack::run_with_room(subschemas, depth, work).map_err(|failure| Halt::Error(CheckError::Failed(failure)))?
    }

    fn compile(&self, schema: &Value) -> Result<Validator, Halt> {
        let mut dangling = Vec::new();
        loop {
            let error = match self.build(schema, &dangling).map_err(invalid)? {
                Ok(validator) => return Ok(validator),
                Err(error) => error,
            };
            let ValidationErrorKind::Referencing(cause) = error.kind() else { return Err(invalid(violation(&error))) };
            let missing = Dangling::of(cause).ok_or_else(|| unresolved(cause.to_string()))?;
            if dangling.contains(&missing) || dangling.len() == MOST_DANGLING {
                return Err(self.halt_at(missing));
            }
            dangling.push(missing);
        }
    }

    fn build(
        &self,
        schema: &Value,
        dangling: &[Dangling],
    ) -> Result<Result<Validator, ValidationError<'static>>, String> {
        let mut to_copy = BTreeSet::new();
        self.documents.0.read().values().chain([schema]).for_each(|document| targets::collect(document, &mut to_copy));
        let schema = prepared(schema.clone(), Draft::default(), dangling, &to_copy)?;
        let (draft, deferred) = (draft_of(&schema, Draft::default()), dangling.to_vec());
        let options = jsonschema::options()
            .with_retriever(Retriever {
                documents: self.documents.clone(),
                draft,
                dangling: dangling.to_vec(),
                to_copy,
            })
            // The content keywords are notes in every draft.
            .without_content_media_type_support("application/json")
            .without_content_encoding_support("base64")
            // So that `\w` and `\d` in `patternProperties` are not only ASCII.
            .with_pattern_options(PatternOptions::fancy_regex().syntax(PatternSyntax::Engine))
            .with_keyword("pattern", pattern::keyword)
            .with_keyword("uniqueItems", unique::keyword)
            .with_keyword("format", format::keyword)
            .with_keyword(fuel::KEYWORD, fuel::keyword)
            .with_keyword(dangling::KEYWORD, move |_, index, place| dangling::keyword(&deferred, index, place));
        Ok(options.build(&schema))
    }

    fn halt_at(&self, missing: Dangling) -> Halt {
        let documents = self.documents.0.read();
        unresolved(match missing {
            Dangling::Fragment(fragment) => format!("there is nothing at `#{}`", targets::as_written(&fragment)),
            Dangling::NoSchema(reason) => return invalid(reason),
            Dangling::Document(uri) if documents.contains_key(&uri) => format!("`{uri}` is not a valid schema"),
            Dangling::Document(uri) if !uri.starts_with("http://") && !uri.starts_with("https://") => {
                format!("`{uri}` is outside the schema, and only http and https addresses are fetched")
            }
            Dangling::Document(uri) if documents.len() >= MOST_DOCUMENTS => {
                format!("`{uri}` is past the {MOST_DOCUMENTS} documents that one run may fetch")
            }
            Dangling::Document(uri) => return Halt::Error(CheckError::NeedsSchema(uri)),
        })
    }
}

impl Retrieve for Retriever {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let document = self.documents.0.read().get(uri.as_str()).cloned().ok_or("it has not been fetched")?;
        Ok(prepared(document, self.draft, &self.dangling, &self.to_copy)?)
    }
}

fn unresolved(reason: String) -> Halt {
    Halt::Error(CheckError::Failed(Failure::authoring(format!("a `$ref` of the schema does not resolve: {reason}"))))
}

fn too_costly(message: &str) -> Halt {
    Halt::Error(CheckError::Failed(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED)))
}

fn invalid(reason: String) -> Halt {
    Halt::Objection(format!("the schema is not valid: {reason}"))
}

fn parsed<'v>(value: &'v Value, name: &dyn Fn() -> String) -> Result<Cow<'v, Value>, Halt> {
    let Some(text) = value.as_str() else { return Ok(Cow::Borrowed(value)) };
    foreign_json::parse(text)
        .map(Cow::Owned)
        .map_err(|error| Halt::Objection(format!("{} is text that is not JSON: {error}", name())))
}

fn judge(validator: &Validator, subject: &Value, name: &dyn Fn() -> String) -> Result<(), Halt> {
    let bytes = size_within(subject, u64::MAX).unwrap_or_default();
    let values = bytes / NODE_BYTES;
    let visits = |(base, per_value)| base + per_value * values;
    let fits = regex::within_time(bytes, || fuel::within(visits(VERDICT_VISITS), || validator.is_valid(subject)))
        .ok_or_else(|| too_costly("a `pattern` of the schema backtracks too much on this subject; simplify it"))?
        .ok_or_else(|| too_costly("the schema has too many alternatives to try on this subject; simplify it"))?;
    if fits {
        return Ok(());
    }
    let find_faults = || fuel::within(visits(REPORT_VISITS), || violations(validator, subject, values));
    let faults = regex::within_time(bytes, find_faults).flatten();
    let faults = faults.unwrap_or_else(|| "its alternatives are too many to tell where".to_owned());
    Err(Halt::Objection(format!("{} does not fit the schema: {faults}", name())))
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
