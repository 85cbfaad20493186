//! Finds tests that rely on one another's mocks. Side by side, each test has mocks of its own.

use serde_json::Value;
use testlab_contract::MockRole;
use testlab_language::{default_mock_role, references, step_of, whole_reference};
use testlab_yaml::{Kind, Node, Span};

use super::{ALTERNATIVE, MAYBE, NEVER, literal};
use crate::diagnostic::Faults;
use crate::manifest::Model;
use crate::steps::Written;

/// Besides its own address, each test's mock is served under this prefix, which all tests share.
const RUN_PREFIX: &str = "/runs/${{execution.id}}";
/// A longer text is no address.
const MAX_ADDRESS_BYTES: usize = 2048;
const MAX_TEMPLATE_DEPTH: usize = 3;

/// The mocks that one test opens, calls and waits on, or those of all tests so far.
#[derive(Default)]
pub(super) struct MockUse {
    mocks: Vec<Located<Mock>>,
    addresses: Vec<Located<Address>>,
    /// Waits for a mock that the test did not open, with the `mock` that each names.
    waits: Vec<Located<Value>>,
}

/// Something that a test writes, and where.
struct Located<T> {
    what: T,
    span: Span,
    /// `FILE:LINE`, for messages about other tests.
    place: String,
}

enum Mock {
    /// A mock at one path, which is known unless it holds a reference. With `hands_out_url`, the test reads the mock's
    /// own URL, so its callers need not use the shared prefix.
    Endpoint { path: Option<String>, hands_out_url: bool },
    /// The id of a step that stands in for a service. It outputs no URL, so its callers must use the shared prefix.
    StandIn(String),
}

/// A URL that a test writes out instead of taking it from a step's output, without its query.
enum Address {
    /// What follows the run's prefix.
    OfRun(String),
    Other(String),
}

impl MockUse {
    pub fn check_test(&mut self, file: &str, phases: &[Vec<Written<'_>>; 3], model: &Model, faults: &Faults) {
        let mut own = Self::default();
        for step in phases.iter().flatten() {
            step.for_each_in_phase(&mut |step| own.note(step, file, model));
        }
        let is_last = model.tests.iter().flatten().last().is_some_and(|last| last.file.as_deref() == Some(file));
        own.mocks.iter().for_each(|mock| self.check_mock(mock, is_last, faults));
        own.addresses.iter().for_each(|address| self.check_address(address, &own, faults));
        own.waits.iter().for_each(|wait| self.check_wait(wait, faults));
        self.mocks.extend(own.mocks);
        self.addresses.extend(own.addresses.into_iter().filter(|address| matches!(address.what, Address::OfRun(_))));
        self.waits.extend(own.waits);
    }

    fn note(&mut self, step: &Written<'_>, file: &str, model: &Model) {
        let Some(contract) = step.action.as_ref().map(|action| action.contract()) else { return };
        let is_nested = |name: &String| step.nested.iter().any(|list| list.parameter == *name);
        for (_, entry) in step.with.iter().flat_map(|with| with.map).filter(|(name, _)| !is_nested(name)) {
            self.note_addresses(&entry.value, file, model);
        }
        let span = step.fields.value_span("uses");
        let returns = || step.returns.iter().map(|entry| entry.name);
        let default = || default_mock_role(contract, |name| step.parameter(name).is_some(), returns());
        match contract.mock_role.clone().or_else(default) {
            Some(MockRole::Endpoint { path_parameter, url_parameter, url_outputs }) => {
                let Some(path) = step.parameter(&path_parameter) else { return };
                let is_url =
                    |path: &str| url_outputs.iter().any(|name| path == name || path.ends_with(&format!(".{name}")));
                let hands_out_url =
                    returns().any(is_url) || url_parameter.is_some_and(|name| step.parameter(&name).is_some());
                self.mocks.push(Located::new(Mock::Endpoint { path: mock_path(path), hands_out_url }, file, span));
            }
            Some(MockRole::StandIn) => self.mocks.push(Located::new(Mock::StandIn(contract.id.clone()), file, span)),
            Some(MockRole::Wait { mock_parameter }) => {
                let foreign = step.parameter(&mock_parameter).filter(|mock| !self.may_have_opened(mock));
                self.waits.extend(foreign.map(|mock| Located::new(mock.to_value(), file, mock.span)));
            }
            _ => {}
        }
    }

    fn may_have_opened(&self, mock: &Node) -> bool {
        match (mock.get("path").and_then(mock_path), mock.as_str().and_then(whole_reference)) {
            (Some(path), _) => self.endpoint(|own| own == path).is_some(),
            (_, Some(reference)) if reference.written.starts_with("env.") => false,
            _ => !self.mocks.is_empty(),
        }
    }

    fn note_addresses(&mut self, node: &Node, file: &str, model: &Model) {
        match &node.kind {
            Kind::Text(text) => {
                self.addresses.extend(Address::of(text, model).map(|it| Located::new(it, file, node.span)))
            }
            Kind::List(items) => items.iter().for_each(|item| self.note_addresses(item, file, model)),
            Kind::Map(map) => map.values().for_each(|entry| self.note_addresses(&entry.value, file, model)),
            _ => {}
        }
    }

    /// The place of the first endpoint whose path fits.
    fn endpoint(&self, fits: impl Fn(&str) -> bool) -> Option<&str> {
        let is_it = |mock: &&Located<Mock>| matches!(&mock.what, Mock::Endpoint { path: Some(path), .. } if fits(path));
        self.mocks.iter().find(is_it).map(|mock| mock.place.as_str())
    }

    fn check_mock(&self, Located { what, span, .. }: &Located<Mock>, is_last_test: bool, faults: &Faults) {
        match what {
            Mock::StandIn(step) => {
                let remedy = format!("open it once under `preconditions`, {ALTERNATIVE}");
                let is_same = |mock: &&Located<Mock>| matches!(&mock.what, Mock::StandIn(other) if other == step);
                if let Some(Located { place, .. }) = self.mocks.iter().find(is_same) {
                    faults.fatal(*span, format!("{NEVER}: {place} opens `{step}` at the same address; {remedy}"));
                } else if let Some(Located { place, .. }) = self.addresses.first() {
                    faults.warn(
                        *span,
                        format!("{MAYBE}: `{step}` may answer at the address that {place} uses; {remedy}"),
                    );
                } else if !is_last_test {
                    faults.warn(*span, format!("{MAYBE}: `{step}` ends with this test; if another needs it, {remedy}"));
                }
            }
            Mock::Endpoint { path: Some(path), hands_out_url } => {
                let remedy = format!("use each mock's `full_mock_url` or a path of its own, {ALTERNATIVE}");
                let is_called = |address: &&Located<Address>| matches!(&address.what, Address::OfRun(it) if it == path);
                if let Some(Located { place, .. }) = self.addresses.iter().find(is_called) {
                    faults.fatal(*span, format!("{NEVER}: this mock has the address that {place} uses; {remedy}"));
                } else if let Some(place) = self.endpoint(|other| other == path).filter(|_| !hands_out_url) {
                    let cause = format!("{place} opens `{path}` too, so a call without the test's own URL gets 409");
                    faults.warn(*span, format!("{MAYBE}: {cause}; {remedy}"));
                }
            }
            Mock::Endpoint { path: None, .. } => {}
        }
    }

    fn check_address(&self, Located { what, span, .. }: &Located<Address>, own: &Self, faults: &Faults) {
        let remedy = format!("open a mock in this test and use its `full_mock_url`, {ALTERNATIVE}");
        let possible = match what {
            Address::Other(url) => self.endpoint(|path| path != "/" && url.ends_with(path)),
            Address::OfRun(path) => {
                if let Some(place) = self.endpoint(|other| other == path) {
                    return faults
                        .fatal(*span, format!("{NEVER}: this is the address of the mock at {place}; {remedy}"));
                }
                let known = path.split("${{").next().unwrap_or_default();
                let is_partial = path.is_empty() || known != path;
                let may_fit = |mock: &&Located<Mock>| match &mock.what {
                    Mock::Endpoint { path: Some(other), .. } => is_partial && other.starts_with(known),
                    _ => own.endpoint(|own| own == path).is_none(),
                };
                self.mocks.iter().find(may_fit).map(|mock| mock.place.as_str())
            }
        };
        if let Some(place) = possible {
            faults.warn(*span, format!("{MAYBE}: this may be the address of the mock at {place}; if so, {remedy}"));
        }
    }

    fn check_wait(&self, Located { what, span, .. }: &Located<Value>, faults: &Faults) {
        let remedy = format!("open a mock in this test, {ALTERNATIVE}");
        let named = what["path"].as_str().map(rooted);
        if let Some(place) = self.endpoint(|path| named.as_deref() == Some(path)) {
            faults.fatal(*span, format!("{NEVER}: this is the mock that {place} opens; {remedy}"));
        } else if let Some(Located { place, .. }) = self.waits.iter().find(|wait| wait.what == *what) {
            faults.fatal(*span, format!("{NEVER}: {place} waits on the same mock, and may get this call; {remedy}"));
        }
    }
}

impl<T> Located<T> {
    fn new(what: T, file: &str, span: Span) -> Self {
        Self { what, span, place: format!("tests/{file}:{}", span.start.line) }
    }
}

impl Address {
    fn of(text: &str, model: &Model) -> Option<Self> {
        // A URL that starts with a step's return leads to this test's own mocks.
        if references(text).next().is_some_and(|first| first.span.start == 0 && step_of(first.name()).is_some()) {
            return None;
        }
        let mut url = String::new();
        expand(text, model, MAX_TEMPLATE_DEPTH, &mut url)?;
        let bare = |url: &str| url.split(['?', '#', '&', '"', ' ']).next().unwrap_or_default().to_owned();
        match url.split_once(RUN_PREFIX) {
            Some((_, path)) if path.starts_with("/tests/") => None,
            Some((_, path)) => Some(Self::OfRun(bare(path))),
            None => (url.starts_with("http") || url.starts_with("${{")).then(|| Self::Other(bare(&url))),
        }
    }
}

/// Substitutes text variables, and normalises other references to `${{NAME}}`. `None` if the result gets too long.
fn expand(text: &str, model: &Model, depth: usize, out: &mut String) -> Option<()> {
    if out.len() + text.len() > MAX_ADDRESS_BYTES {
        return None;
    }
    let mut copied = 0;
    for reference in references(text) {
        *out += &text[copied..reference.span.start];
        copied = reference.span.end;
        match model.template(reference.name()).and_then(Value::as_str).filter(|it| depth > 0 && !it.is_empty()) {
            Some(template) => expand(template, model, depth - 1, out)?,
            None => out.extend(["${{", reference.name(), "}}"]),
        }
    }
    *out += &text[copied..];
    Some(())
}

fn mock_path(node: &Node) -> Option<String> {
    literal(node).map(rooted)
}

fn rooted(path: &str) -> String {
    format!("/{}", path.strip_prefix('/').unwrap_or(path))
}
