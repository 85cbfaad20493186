//! Replaces references with the values that they name.

use serde_json::Value;
use testlab_contract::{Failure, code};

use crate::value::{NODE_BYTES, size_within};
use crate::{Reference, references, text, whole_reference};

const TEMPLATE_LEVELS: usize = 16;
/// Bounds the nesting of a result. Templates that refer to deep templates could otherwise build a value that overflows
/// the stack of the code that reads it.
const DEEPEST_RESULT: usize = 256;
const LARGEST_RESULT_MIB: u64 = 256;

/// The names that references and conditions can read.
pub trait Scope {
    /// `name` has no leading `env.`.
    fn find(&self, name: &str) -> Option<Found<'_>>;
}

#[derive(Clone, Copy, Debug)]
pub struct Found<'s> {
    pub value: &'s Value,
    /// The value was written in the TCK, so the references inside it are resolved too.
    pub template: bool,
    /// The manifest declares it as a boolean.
    pub boolean: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ResolveError {
    #[error("`{written}` has no value at this point. {}", why_missing(name))]
    Missing { name: String, written: String },
    #[error(
        "`{written}` is nested too deeply: values may refer to others to {TEMPLATE_LEVELS} levels, and not in a circle"
    )]
    TooDeep { written: String },
    #[error("the references here expand to more than {LARGEST_RESULT_MIB} MiB; refer to smaller parts")]
    TooLarge,
}

fn why_missing(name: &str) -> &'static str {
    if name.starts_with("each.item.") {
        return "This round's item has nothing at that path; give every item the member, if only as null";
    }
    "A reference reads a variable that is set, or a name under the `returns` of a step that has run; it is never a \
     path into one"
}

impl From<ResolveError> for Failure {
    fn from(error: ResolveError) -> Self {
        let failure = Failure::authoring(error.to_string());
        if error == ResolveError::TooLarge { failure.with_code(code::LIMIT_EXCEEDED) } else { failure }
    }
}

/// A copy of `value` with the references in its texts resolved. Keys stay as they are.
pub fn resolve(value: &Value, scope: &dyn Scope) -> Result<Value, ResolveError> {
    Allowance::default().resolve(value, scope)
}

/// The bytes to which several resolutions may expand together.
pub struct Allowance {
    pub bytes_left: u64,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { bytes_left: LARGEST_RESULT_MIB << 20 }
    }
}

impl Allowance {
    /// As [`resolve`]. What it took is spent even if it fails.
    pub fn resolve(&mut self, value: &Value, scope: &dyn Scope) -> Result<Value, ResolveError> {
        let mut resolver = Resolver { scope, templates: Vec::new(), bytes_left: self.bytes_left };
        let resolved = resolver.value(value, 0);
        self.bytes_left = resolver.bytes_left;
        resolved
    }
}

struct Resolver<'s> {
    scope: &'s dyn Scope,
    /// The references to the templates that are being expanded, outermost first.
    templates: Vec<&'s str>,
    bytes_left: u64,
}

impl<'s> Resolver<'s> {
    fn value(&mut self, value: &'s Value, depth: usize) -> Result<Value, ResolveError> {
        if let Some(outermost) = self.templates.first()
            && (self.templates.len() > TEMPLATE_LEVELS || depth > DEEPEST_RESULT)
        {
            return Err(ResolveError::TooDeep { written: (*outermost).to_owned() });
        }
        self.spend(NODE_BYTES)?;
        match value {
            Value::String(text) => match whole_reference(text) {
                Some(reference) => self.whole(&reference, depth),
                None => self.interpolate(text).map(Value::String),
            },
            Value::Array(items) => items.iter().map(|item| self.value(item, depth + 1)).collect(),
            Value::Object(members) => {
                self.spend(members.keys().map(|key| key.len() as u64).sum())?;
                members.iter().map(|(key, member)| Ok((key.clone(), self.value(member, depth + 1)?))).collect()
            }
            scalar => self.copy(scalar),
        }
    }

    fn whole(&mut self, reference: &Reference<'s>, depth: usize) -> Result<Value, ResolveError> {
        let found = self.find(reference)?;
        if !found.template {
            return self.copy(found.value);
        }
        self.templates.push(reference.written);
        let expanded = self.value(found.value, depth);
        self.templates.pop();
        expanded
    }

    fn interpolate(&mut self, written: &str) -> Result<String, ResolveError> {
        self.spend(written.len() as u64)?;
        let (mut result, mut copied) = (String::with_capacity(written.len()), 0);
        for reference in references(written) {
            let spelled = text(self.find(&reference)?.value);
            self.spend(spelled.len() as u64)?;
            result.extend([&written[copied..reference.span.start], &spelled]);
            copied = reference.span.end;
        }
        Ok(result + &written[copied..])
    }

    fn find(&self, reference: &Reference<'_>) -> Result<Found<'s>, ResolveError> {
        let name = reference.name();
        self.scope
            .find(name)
            .ok_or_else(|| ResolveError::Missing { name: name.into(), written: reference.written.into() })
    }

    fn copy(&mut self, value: &Value) -> Result<Value, ResolveError> {
        self.spend(size_within(value, self.bytes_left).ok_or(ResolveError::TooLarge)?)?;
        Ok(value.clone())
    }

    fn spend(&mut self, bytes: u64) -> Result<(), ResolveError> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(ResolveError::TooLarge)?;
        Ok(())
    }
}
