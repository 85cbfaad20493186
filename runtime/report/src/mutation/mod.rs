//! What breaking a run's answers showed of its kit. The JSON is documented in docs/mutation.md, and members are only
//! ever added.

mod outline;
mod text;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use self::outline::Outline;
use crate::document::Place;
use crate::text::escape_lines;

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct MutationReport {
    pub tck: String,
    /// The caught, the survivors and the undecided. Accepted survivors are not among them.
    pub mutants: usize,
    pub caught: usize,
    pub survived: usize,
    pub undecided: usize,
    /// The caught as a percentage of the caught and the survivors. `None` if there are neither.
    pub score: Option<f64>,
    pub accepted: usize,
    /// Mutants that were not played, as their tests are long.
    pub left_out: usize,
    /// Checks of setup steps, or on what only the operator's own side answered.
    pub untried_checks: usize,
    pub failing_tests: Vec<String>,
    pub unused_acceptances: Vec<String>,
    pub idle_checks: Vec<IdleCheck>,
    /// Those in what the kit reads come first.
    pub survivors: Vec<Survivor>,
}

/// A check that no mutant could fail.
#[derive(Clone, Debug, Serialize)]
pub struct IdleCheck {
    pub test: String,
    pub step: String,
    pub name: Option<String>,
    pub source: Option<Place>,
    /// Its input and its path.
    pub reads: String,
    pub assertion: String,
    pub why: String,
}

/// A broken answer on which its test passed.
#[derive(Clone, Debug, Serialize)]
pub struct Survivor {
    pub test: String,
    pub step: String,
    pub source: Option<Place>,
    pub kind: &'static str,
    /// Into the body.
    pub pointer: Option<String>,
    /// Which answer of the step it is, such as `the reply to GET /parts`.
    pub answer: String,
    /// The pointer, or words such as `the status`.
    pub part: String,
    /// What a member of the body was.
    pub was: Option<String>,
    pub change: String,
    /// The kit looks at that part, and still lets this pass.
    pub read: bool,
    /// It looks at that part of other items of the list, and not of this one.
    pub read_in_other_items: bool,
    pub fails_a_soft_check: bool,
}

impl Survivor {
    /// `part` with `*` for each position in a list.
    pub fn any_item(part: &str) -> String {
        let is_position = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
        part.split('/').map(|name| if is_position(name) { "*" } else { name }).collect::<Vec<_>>().join("/")
    }
}

impl MutationReport {
    /// Fills in what follows from the other counts.
    #[doc(hidden)]
    pub fn count(&mut self) {
        self.survived = self.survivors.len();
        let decided = self.caught + self.survived;
        self.mutants = decided + self.undecided;
        // Rounded down, so that 100 means that nothing survived.
        self.score = (self.caught * 1000).checked_div(decided).map(|tenths| tenths as f64 / 10.0);
    }

    /// For a console. Unless it is to be `whole`, it shows only the first few unchecked parts of each step.
    pub fn text(&self, whole: bool) -> String {
        text::render(self, &Outline::of(self), whole)
    }

    /// One file that needs nothing else, and runs no script.
    pub fn html(&self) -> Result<String, String> {
        let render = || {
            let mut environment = Environment::new();
            environment.add_template("mutation.html", include_str!("mutation.html"))?;
            environment.add_template("style.css", include_str!("../document/templates/style.css"))?;
            let context =
                context! { report => Serde(self), outline => Serde(Outline::of(self)), notes => text::notes(self) };
            environment.get_template("mutation.html")?.render(context)
        };
        render().map(|page| escape_lines(&page).into_owned()).map_err(|cause: minijinja::Error| cause.to_string())
    }
}
