//! Lets a `$ref` that does not resolve matter only if a subject reaches it.
//!
//! The validator resolves every `$ref` before it starts. So one that it cannot resolve is replaced by a keyword that
//! unwinds out of the validator. A document is thus also fetched only when it is needed.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use jsonschema::paths::Location;
use jsonschema::{Draft, Keyword, ReferencingError, ValidationError};
use serde_json::{Map, Value, json};

use super::prepare::is_before_2019;

pub(super) const KEYWORD: &str = "x-testlab-dangling";

/// The target of a `$ref` that does not resolve.
#[derive(Clone, PartialEq)]
pub(super) enum Dangling {
    Document(String),
    Fragment(String),
    /// It resolves to what is no schema. The text says so.
    NoSchema(String),
}

impl Dangling {
    pub fn of(cause: &ReferencingError) -> Option<Self> {
        match cause {
            ReferencingError::Unretrievable { uri, .. } => Some(Self::Document(uri.clone())),
            ReferencingError::PointerToNowhere { pointer: fragment }
            | ReferencingError::InvalidArrayIndex { pointer: fragment, .. }
            | ReferencingError::NoSuchAnchor { anchor: fragment } => Some(Self::Fragment(fragment.clone())),
            _ => None,
        }
    }

    /// Whether `reference` may point at this target. It is a guess, because the base URI is not known here. A false
    /// match can cause an error, but never a wrong verdict.
    fn may_be(&self, reference: &str) -> bool {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        match self {
            Self::NoSchema(_) => false,
            Self::Fragment(missing) => missing == fragment,
            Self::Document(uri) if uri == reference => true,
            Self::Document(uri) => {
                let tail = document.trim_start_matches(['.', '/']);
                !tail.is_empty() && uri.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
            }
        }
    }
}

/// Replaces the `$ref` of one subschema, if it is among `dangling`.
pub(super) fn defer(keywords: &mut Map<String, Value>, draft: Draft, dangling: &[Dangling]) {
    let Some(reference) = keywords.get("$ref").and_then(Value::as_str) else { return };
    let Some(index) = dangling.iter().position(|missing| missing.may_be(reference)) else { return };
    replace(keywords, "$ref", draft, index.into());
}

/// Puts our keyword in place of a reference. Its argument is a position in `dangling`, or why the target is no schema.
pub(super) fn replace(keywords: &mut Map<String, Value>, reference: &str, draft: Draft, argument: Value) {
    keywords.shift_remove(reference);
    if is_before_2019(draft) && reference != "$ref" {
        return;
    }
    if is_before_2019(draft) {
        // Before draft 2019-09, a `$ref` switches off the keywords beside it.
        keywords
            .retain(|keyword, _| ["$schema", "definitions"].contains(&&**keyword) || !draft.is_known_keyword(keyword));
    }
    // Under `allOf` our keyword runs first, before `unevaluatedProperties` can reject properties that the missing
    // schema would have evaluated.
    if let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) {
        all.push(json!({KEYWORD: argument}));
    }
}

/// Runs `work`, unless it reaches a dangling `$ref`.
pub(super) fn unless_reached<T>(work: impl FnOnce() -> T) -> Result<T, Dangling> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|cause| *cause.downcast().unwrap_or_else(|other| resume_unwind(other)))
}

pub(super) fn keyword<'a>(
    dangling: &[Dangling],
    index: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    if let Some(reason) = index.as_str() {
        return Ok(Box::new(Dangling::NoSchema(reason.to_owned())));
    }
    let missing = index.as_u64().and_then(|index| dangling.get(usize::try_from(index).ok()?));
    Ok(Box::new(missing.ok_or_else(|| ValidationError::schema("this keyword is reserved"))?.clone()))
}

impl<'i> Keyword<'i> for Dangling {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        resume_unwind(Box::new(self.clone()))
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        resume_unwind(Box::new(self.clone()))
    }
}
