use std::collections::HashMap;
use std::sync::Arc;

use testlab_outline::Location;
use testlab_yaml::Span;

use crate::diagnostic::SourceText;

/// Where a test's steps and checks are written.
///
/// Spans are kept apart from the steps, so that identical checks compare equal wherever they are written.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    path: Arc<str>,
    steps: HashMap<String, StepSpans>,
    pub(crate) text: Option<Arc<SourceText>>,
}

#[derive(Clone, Debug)]
struct StepSpans {
    step: Span,
    checks: Vec<Span>,
}

impl SourceMap {
    pub(crate) fn of_file(path: &str) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub(crate) fn add(&mut self, position: &str, step: Span, checks: Vec<Span>) {
        self.steps.insert(position.to_owned(), StepSpans { step, checks });
    }

    /// The file that holds the test, from the TCK's root. For the preconditions it is the manifest.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The step at a [`position`](testlab_outline::StepRef::position), such as `execution/3/steps/0`.
    pub fn step(&self, position: &str) -> Option<Span> {
        self.steps.get(position).map(|spans| spans.step)
    }

    /// The check at `index` of that step's [`checks`](super::Step::checks).
    pub fn check(&self, position: &str, index: usize) -> Option<Span> {
        self.steps.get(position)?.checks.get(index).copied()
    }

    pub fn location(&self, span: Span) -> Location {
        Location { file: Arc::clone(&self.path), line: span.start.line, quote: None }
    }

    /// The location with its line, in which secret literals are masked.
    pub fn quoted(&self, location: Location) -> Location {
        Location { quote: self.text.as_ref().and_then(|text| text.line(location.line)), ..location }
    }

    /// Drops the file's text, so that no line of it is ever shown.
    pub fn conceal(&mut self) {
        self.text = None;
    }
}
