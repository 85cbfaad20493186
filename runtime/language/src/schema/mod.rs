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
const TOO_MANY_TO_TELL: &str = "its alternatives are too many to tell where";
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

/// One way in which a subject does not fit a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// Into the subject.
    pub pointer: String,
    pub keyword: String,
    /// Into the schema, after every `$ref`.
    pub schema_pointer: String,
    /// It quotes no value.
    pub message: String,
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
        let judge_all = |validator: &Validator| {
            subjects.iter().enumerate().try_for_each(|(index, each)| judge(validator, each, &|| name(index)))
        };
        let depth = subjects.iter().map(|subject| depth(subject)).max().unwrap_or_default();
        let ((), overlooked) = self.apply(&schema, depth, exact, judge_all)?;
        Ok(overlooked || (!exact && written.iter().any(Value::is_string)))
    }

    /// Every fault of `subject`, as far as finding them is affordable.
    pub fn violations(&self, schema: &Value, subject: &Value, formats: bool) -> Result<Vec<Violation>, Failure> {
        let find = |validator: &Validator| {
            let violation = |error: &ValidationError<'_>| Violation {
                pointer: error.instance_path().to_string(),
                keyword: error.schema_path().as_str().rsplit('/').next().unwrap_or_default().to_owned(),
                schema_pointer: error.schema_path().to_string(),
                message: complaint(error),
            };
            let untold = || vec![Violation { message: TOO_MANY_TO_TELL.to_owned(), ..Violation::default() }];
            Ok(match fits(validator, subject)? {
                true => Vec::new(),
                false => errors(validator, subject).map_or_else(untold, |all| all.iter().map(violation).collect()),
            })
        };
        self.apply(schema, depth(subject), formats, find).map(|(found, _)| found).map_err(|halt| match halt {
            Halt::Objection(message) => Failure::authoring(message),
            Halt::Error(CheckError::Failed(failure)) => failure,
            Halt::Error(CheckError::NeedsSchema(uri)) => {
                Failure::authoring(format!("the schema refers to {uri}, which is not fetched here; write it out"))
            }
        })
    }

    /// Does `work` with the compiled schema, and says whether a `format` was overlooked.
    fn apply<T: Send>(
        &self,
        schema: &Value,
        subject_depth: usize,
        formats: bool,
        work: impl FnOnce(&Validator) -> Result<T, Halt> + Send,
    ) -> Result<(T, bool), Halt> {
        if !schema.is_object() {
            return Err(Halt::Objection(format!("`schema` must be an object, not {}", kind(schema))));
        }
        let subschemas = self.documents.0.read().values().chain([schema]).map(stack::objects).sum();
        let work = || {
            let key = (self.documents.0.read().len(), schema.to_string());
            let validator = self.validators.get_or_compile(key, || self.compile(schema))?;
            let (result, overlooked) = format::watching(formats, || dangling::unless_reached(|| work(&validator)));
            Ok((result.map_err(|missing| self.halt_at(missing))??, overlooked))
        };
        stack::run_with_room(subschemas, subject_depth, work)
            .map_err(|failure| Halt::Error(CheckError::Failed(failure)))?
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

/// The size of `subject` in bytes and in values.
fn measure(subject: &Value) -> (u64, u64) {
    let bytes = size_within(subject, u64::MAX).unwrap_or_default();
    (bytes, bytes / NODE_BYTES)
}

fn fits(validator: &Validator, subject: &Value) -> Result<bool, Halt> {
    let (bytes, values) = measure(subject);
    let visits = VERDICT_VISITS.0 + VERDICT_VISITS.1 * values;
    regex::within_time(bytes, || fuel::within(visits, || validator.is_valid(subject)))
        .ok_or_else(|| too_costly("a `pattern` of the schema backtracks too much on this subject; simplify it"))?
        .ok_or_else(|| too_costly("the schema has too many alternatives to try on this subject; simplify it"))
}

/// The faults of a subject that does not fit; `None` if finding them takes too long.
fn errors<'s>(validator: &'s Validator, subject: &'s Value) -> Option<Vec<ValidationError<'s>>> {
    let (bytes, values) = measure(subject);
    let find = || match values <= MOST_VALUES_FULLY_REPORTED {
        true => validator.iter_errors(subject).collect(),
        false => Vec::from_iter(validator.validate(subject).err()),
    };
    let found = regex::within_time(bytes, || fuel::within(REPORT_VISITS.0 + REPORT_VISITS.1 * values, find));
    found.flatten().filter(|errors| !errors.is_empty())
}

fn judge(validator: &Validator, subject: &Value, name: &dyn Fn() -> String) -> Result<(), Halt> {
    if fits(validator, subject)? {
        return Ok(());
    }
    let faults = errors(validator, subject).map_or_else(
        || TOO_MANY_TO_TELL.to_owned(),
        |errors| {
            let more = (errors.len() > MOST_SHOWN).then(|| format!("and {} more", errors.len() - MOST_SHOWN));
            errors.iter().take(MOST_SHOWN).map(violation).chain(more).collect::<Vec<_>>().join("; ")
        },
    );
    Err(Halt::Objection(format!("{} does not fit the schema: {faults}", name())))
}

fn complaint(error: &ValidationError<'_>) -> String {
    let what = match error.kind() {
        // The validator's own message would print the subschema, with the keyword that counts visits.
        ValidationErrorKind::Not { .. } => "the value has a form that `not` excludes".to_owned(),
        _ => error.masked_with("the value").to_string(),
    };
    testlab_mask::truncate(&what, 300).into_owned()
}

fn violation(error: &ValidationError<'_>) -> String {
    match error.instance_path().as_str() {
        "" => complaint(error),
        place => format!("at {place}, {}", complaint(error)),
    }
}
