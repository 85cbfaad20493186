//! JSONPath, RFC 9535.

use std::cell::Cell;

use fancy_regex::Regex;
use serde_json::Value;
use serde_json_path::functions::{LogicalType, ValueType};
use serde_json_path::{JsonPath, LocatedNode};
use testlab_contract::{Failure, code};

use crate::cache::Cache;
use crate::regex;
use crate::value::{children, depth};

/// The most values that one query may visit. The library cannot be stopped once it runs.
const MOST_VISITS: f64 = 2e7;
const LONGEST_QUERY: usize = 2000;
/// The parser backtracks at each level, so its time grows exponentially with this.
const DEEPEST_QUERY: usize = 6;

static PATTERNS: Cache<String, Regex> = Cache::new();

thread_local! {
    /// Why a pattern of the query under way does not compile. The RFC would have it match nothing, in silence.
    static PATTERN_FAULT: Cell<Option<String>> = const { Cell::new(None) };
}

pub(crate) fn is_json_path(path: &str) -> bool {
    path.starts_with("$.") || path.starts_with("$[")
}

pub(crate) struct Query<'p> {
    parsed: JsonPath,
    written: &'p str,
    /// The text with `_` for each byte inside quotes, so that all punctuation in it is syntax.
    syntax: String,
}

impl<'p> Query<'p> {
    /// The error is a message with a remedy.
    pub fn parse(written: &'p str) -> Result<Self, String> {
        let syntax = without_quoted_text(written);
        let levels = syntax.chars().scan(0_i32, |level, letter| {
            *level += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
            Some(*level)
        });
        if written.len() > LONGEST_QUERY || levels.max().unwrap_or(0) > DEEPEST_QUERY as i32 {
            let limits = format!("{LONGEST_QUERY} bytes and {DEEPEST_QUERY} levels of brackets");
            return Err(format!("a JSONPath may have {limits}; split this one over several checks"));
        }
        let parsed = JsonPath::parse(written).map_err(|error| {
            let examples = "`$.items[*].id` or `$.items[?@.state == 'OK']`";
            format!("`{written}` is not valid JSONPath ({error}); write it as in {examples}")
        })?;
        Ok(Self { parsed, written, syntax })
    }

    /// Its first segments that each name one value, as they are written; and whether those are all.
    pub fn singular_start(&self) -> (Vec<&'p str>, bool) {
        let (mut segments, mut start) = (Vec::new(), 1);
        while let Some(length) = singular_segment(&self.syntax[start..]) {
            segments.push(self.written[start..start + length].trim());
            start += length;
        }
        (segments, start == self.syntax.len())
    }

    /// Every match, with its location.
    pub fn matches<'v>(&self, root: &'v Value) -> Result<Vec<LocatedNode<'v>>, Failure> {
        let too_costly = |remedy| {
            let message = format!("the JSONPath is too costly for a subject this large; {remedy}");
            Failure::authoring(message).with_code(code::LIMIT_EXCEEDED)
        };
        let values = count(root);
        if self.visits(values as f64, depth(root) as f64) > MOST_VISITS {
            return Err(too_costly("use fewer `..`, unions and queries from `$` in filters"));
        }
        PATTERN_FAULT.take();
        let matches = regex::within_time(values as u64, || self.parsed.query_located(root).all());
        match PATTERN_FAULT.take() {
            Some(reason) => Err(Failure::authoring(format!("a pattern of the JSONPath is not valid: {reason}"))),
            None => matches.ok_or_else(|| too_costly("simplify its patterns")),
        }
    }

    /// An upper bound. Each `..` may reach a value once from each level above it, each union once for each of its
    /// selectors, and a filter's query from the root may reach the whole document for each value.
    fn visits(&self, values: f64, depth: f64) -> f64 {
        let from_root = self.syntax.match_indices('$').skip(1).filter(|(at, _)| {
            let mut rest = &self.syntax[at + 1..];
            while let Some(length) = singular_segment(rest) {
                rest = &rest[length..];
            }
            rest.trim_start().starts_with(['.', '['])
        });
        let unions: f64 = self.syntax.split('[').map(|selectors| selectors.split(',').count() as f64).product();
        values.powi(1 + from_root.count() as i32) * depth.powi(self.syntax.matches("..").count() as i32) * unions
    }
}

/// The length of the `.name`, `['name']` or `[0]` with which `syntax` starts.
fn singular_segment(syntax: &str) -> Option<usize> {
    let segment = syntax.trim_start();
    let length = match segment.strip_prefix('.') {
        Some(name) => {
            Some(
                name.find(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_')
                    .unwrap_or(name.len()),
            )
            .filter(|length| *length > 0)?
                + 1
        }
        None => {
            let (selector, _) = segment.strip_prefix('[')?.split_once(']')?;
            (!selector.contains(['*', '?', ':', ','])).then_some(selector.len() + 2)?
        }
    };
    Some(syntax.len() - segment.len() + length)
}

/// A singular segment as a plain path spells it.
pub(crate) fn plain_segment(segment: &str) -> &str {
    let quoted = segment.strip_prefix('[').map(|rest| rest.trim_end_matches(']').trim());
    match quoted.filter(|selector| selector.starts_with(['\'', '"'])) {
        Some(name) => &name[1..name.len() - 1],
        None => segment.trim_start_matches('.'),
    }
}

/// Applies a singular segment.
pub(crate) fn follow_segment<'v>(value: &'v Value, segment: &str) -> Option<&'v Value> {
    JsonPath::parse(&format!("${segment}")).ok()?.query(value).first()
}

fn count(value: &Value) -> usize {
    1 + children(value).map(count).sum::<usize>()
}

fn without_quoted_text(path: &str) -> String {
    let (mut syntax, mut quote, mut is_escaped) = (String::with_capacity(path.len()), None, false);
    for letter in path.chars() {
        match quote {
            Some(open) if is_escaped || letter != open => syntax.extend(std::iter::repeat_n('_', letter.len_utf8())),
            _ => {
                quote = Some(letter).filter(|letter| quote.is_none() && matches!(letter, '\'' | '"'));
                syntax.push(letter);
            }
        }
        is_escaped = quote.is_some() && !is_escaped && letter == '\\';
    }
    syntax
}

// The library's own `match` and `search` compile their pattern anew for each value, with no limit on the time.

#[serde_json_path::function(name = "match")]
fn match_whole(text: ValueType, pattern: ValueType) -> LogicalType {
    matches_pattern(&text, &pattern, |pattern| format!("^(?:{pattern})$")).into()
}

#[serde_json_path::function]
fn search(text: ValueType, pattern: ValueType) -> LogicalType {
    matches_pattern(&text, &pattern, str::to_owned).into()
}

fn matches_pattern(text: &ValueType, pattern: &ValueType, anchored: fn(&str) -> String) -> bool {
    let (Some(Value::String(text)), Some(Value::String(pattern))) = (text.as_value(), pattern.as_value()) else {
        return false;
    };
    let pattern = anchored(pattern);
    match PATTERNS.get_or_compile(pattern.clone(), || regex::compile_as_written(&pattern)) {
        Ok(compiled) => regex::is_match(&compiled, text),
        Err(reason) => {
            PATTERN_FAULT.set(Some(reason));
            false
        }
    }
}
