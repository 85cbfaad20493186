//! Regular expressions in Python's dialect.

mod clock;
mod conditional;
mod escape;
mod surrogates;
mod translate;

use std::sync::Arc;

use fancy_regex::{Regex, RegexBuilder};

pub(crate) use self::clock::{is_match, untimed, within_time};
pub(crate) use self::conditional::check_conditionals;
use crate::cache::Cache;

pub(crate) const TOO_COSTLY: &str = "the pattern backtracks too much on this text; simplify it, or start it with `^`";

/// The engine counts each start position as a backtrack, so the limit must exceed the length of the largest reply.
const BACKTRACK_LIMIT: usize = 200_000_000;
/// A counted Unicode class such as `\w{1,255}` needs more than the engine's default.
const COMPILED_BYTES_LIMIT: usize = 32 << 20;

static COMPILED: Cache<(String, bool), Regex> = Cache::new();

/// Whether `pattern` matches somewhere in `text`. The error says why that cannot be told.
pub(crate) fn search(pattern: &str, text: &str) -> Result<bool, String> {
    let regex = compile(pattern, text.is_ascii())?;
    within_time(text.len() as u64, || is_match(&regex, text)).ok_or_else(|| TOO_COSTLY.to_owned())
}

/// For text that is all ASCII the classes need no Unicode tables, which take most of the time to compile.
pub(crate) fn compile(pattern: &str, ascii_text: bool) -> Result<Arc<Regex>, String> {
    COMPILED
        .get_or_compile((pattern.to_owned(), ascii_text), || {
            compile_as_written(&translate::translate(pattern, ascii_text)?)
        })
        .map_err(|reason| format!("the pattern is not valid: {reason}"))
}

/// Compiles a pattern in the engine's own dialect.
pub(crate) fn compile_as_written(pattern: &str) -> Result<Regex, String> {
    check_conditionals(pattern)?;
    let built =
        RegexBuilder::new(pattern).backtrack_limit(BACKTRACK_LIMIT).delegate_size_limit(COMPILED_BYTES_LIMIT).build();
    built.map_err(|error| match error {
        // The position is left out, because it refers to the translated pattern.
        fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
        other => other.to_string(),
    })
}
