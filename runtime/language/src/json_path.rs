//! JSONPath, RFC 9535.

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, JpQuery, Segment, Selector, Test, TestFunction,
};
use jsonpath_rust::parser::parse_json_path;
use jsonpath_rust::query::{QueryRef, js_path_process};
use serde_json::Value;
use testlab_contract::{Failure, code};

use crate::value::{children, depth};

/// The most values that one query may visit.
const MOST_VISITS: f64 = 2e7;
const LONGEST_QUERY: usize = 2000;
/// The parser backtracks at each level, so its time grows exponentially with this.
const DEEPEST_QUERY: usize = 6;

pub(crate) fn is_json_path(path: &str) -> bool {
    path.starts_with("$.") || path.starts_with("$[")
}

pub(crate) struct Query(JpQuery);

impl Query {
    /// The error is a message with a remedy.
    pub fn parse(path: &str) -> Result<Self, String> {
        if path.len() > LONGEST_QUERY || nesting(path) > DEEPEST_QUERY {
            let limits = format!("{LONGEST_QUERY} bytes and {DEEPEST_QUERY} levels of brackets");
            return Err(format!("a JSONPath may have {limits}; split this one over several checks"));
        }
        let query = parse_json_path(path).map_err(|_| {
            format!("`{path}` is not valid JSONPath; write it as in `$.items[*].id` or `$.items[?@.state == 'OK']`")
        })?;
        Cost { values: 1.0, depth: 1.0 }.of_segments(&query.segments).map_err(|name| {
            format!("JSONPath has no function `{name}`; use `length`, `count`, `match`, `search` or `value`")
        })?;
        Ok(Self(query))
    }

    /// How many of its first segments each name one value.
    pub fn singular_start(&self) -> usize {
        let is_singular =
            |segment: &&Segment| matches!(segment, Segment::Selector(Selector::Name(_) | Selector::Index(_)));
        self.0.segments.iter().take_while(is_singular).count()
    }

    pub fn is_singular(&self) -> bool {
        self.singular_start() == self.0.segments.len()
    }

    /// One segment of its singular start, as a plain path spells it.
    pub fn segment(&self, position: usize) -> String {
        match self.0.segments.get(position) {
            Some(Segment::Selector(Selector::Name(name))) => name.trim_matches(['\'', '"']).to_owned(),
            Some(Segment::Selector(Selector::Index(index))) => format!("[{index}]"),
            _ => String::new(),
        }
    }

    /// Applies one segment of its singular start.
    pub fn step<'v>(&self, position: usize, value: &'v Value) -> Option<&'v Value> {
        let alone = JpQuery { segments: vec![self.0.segments.get(position)?.clone()] };
        js_path_process(&alone, value).ok()?.pop().map(QueryRef::val)
    }

    /// Every match, with its normalized path.
    pub fn matches<'v>(&self, root: &'v Value) -> Result<Vec<QueryRef<'v, Value>>, Failure> {
        let cost = Cost { values: count(root) as f64, depth: depth(root) as f64 };
        if cost.values * cost.of_segments(&self.0.segments).unwrap_or(f64::INFINITY) > MOST_VISITS {
            let message = "the JSONPath is too costly for a subject this large; use fewer `..` and nested filters";
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        js_path_process(&self.0, root).map_err(|error| Failure::authoring(format!("the JSONPath failed: {error}")))
    }
}

fn count(value: &Value) -> usize {
    1 + children(value).map(count).sum::<usize>()
}

/// The deepest level of brackets outside quotes.
fn nesting(path: &str) -> usize {
    let (mut level, mut deepest, mut quote, mut letters) = (0_usize, 0, None, path.chars());
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => _ = letters.next(),
            ('\'' | '"', None) => quote = Some(letter),
            (_, Some(open)) if letter == open => quote = None,
            ('(' | '[', None) => level += 1,
            (')' | ']', None) => level = level.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(level);
    }
    deepest
}

/// Bounds how often a query visits each value of a document, since the library cannot be stopped once it runs.
/// The error is the name of an unknown function, which the library would take for one that matches nothing.
struct Cost {
    values: f64,
    depth: f64,
}

type Visits<'q> = Result<f64, &'q str>;

impl Cost {
    fn of_segments<'q>(&self, segments: &'q [Segment]) -> Visits<'q> {
        segments.iter().map(|segment| self.of_segment(segment)).product()
    }

    fn of_segment<'q>(&self, segment: &'q Segment) -> Visits<'q> {
        let of_selector = |selector: &'q Selector| match selector {
            Selector::Filter(filter) => self.of_filter(filter),
            _ => Ok(1.0),
        };
        match segment {
            Segment::Descendant(inner) => Ok(self.depth * self.of_segment(inner)?),
            Segment::Selector(selector) => of_selector(selector),
            Segment::Selectors(selectors) => selectors.iter().map(of_selector).sum(),
        }
    }

    fn of_filter<'q>(&self, filter: &'q Filter) -> Visits<'q> {
        match filter {
            Filter::Or(all) | Filter::And(all) => all.iter().map(|each| self.of_filter(each)).sum(),
            Filter::Atom(FilterAtom::Filter { expr, .. }) => self.of_filter(expr),
            Filter::Atom(FilterAtom::Test { expr, .. }) => self.of_test(expr),
            Filter::Atom(FilterAtom::Comparison(comparison)) => {
                use Comparison::{Eq, Gt, Gte, Lt, Lte, Ne};
                let (Eq(a, b) | Ne(a, b) | Gt(a, b) | Gte(a, b) | Lt(a, b) | Lte(a, b)) = &**comparison;
                let of_side = |side: &'q Comparable| match side {
                    Comparable::Function(function) => self.of_function(function),
                    _ => Ok(1.0),
                };
                Ok(of_side(a)?.max(of_side(b)?))
            }
        }
    }

    fn of_test<'q>(&self, test: &'q Test) -> Visits<'q> {
        match test {
            Test::RelQuery(segments) => self.of_segments(segments),
            Test::AbsQuery(query) => Ok(self.values * self.of_segments(&query.segments)?),
            Test::Function(function) => self.of_function(function),
        }
    }

    fn of_function<'q>(&self, function: &'q TestFunction) -> Visits<'q> {
        let of_argument = |argument: &'q FnArg| match argument {
            FnArg::Literal(_) => Ok(1.0),
            FnArg::Test(test) => self.of_test(test),
            FnArg::Filter(filter) => self.of_filter(filter),
        };
        match function {
            TestFunction::Custom(name, _) => Err(name),
            TestFunction::Length(only) => of_argument(only),
            TestFunction::Value(only) | TestFunction::Count(only) => of_argument(only),
            TestFunction::Search(a, b) | TestFunction::Match(a, b) => Ok(of_argument(a)? + of_argument(b)?),
        }
    }
}
