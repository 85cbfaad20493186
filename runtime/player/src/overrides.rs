//! Run variables that replace what the TCK itself says.

use testlab_compiler::plan::{Plan, VariableSource};
use testlab_settings::{BindingId, Discovery};

use crate::{Refusal, RunOptions};

/// What the player fills from the TCK.
const OWN_PREFIXES: [&str; 10] =
    ["schemas", "testdata", "metadata", "services", "setup", "execution", "teardown", "preconditions", "each", "*"];

/// Whether a run variable is an input of the TCK, a field of a binding or `skip_tests`.
pub(crate) fn is_operators(plan: &Plan, name: &str) -> bool {
    let is_input =
        plan.variables.iter().any(|variable| variable.id == name && variable.source == VariableSource::Input);
    is_input || name == "skip_tests" || is_of_a_binding(name)
}

pub(crate) fn is_of_a_binding(name: &str) -> bool {
    BindingId::of_variable(name).is_some() || Discovery::field_of(name).is_some()
}

/// The other run variables.
pub(crate) fn names<'a>(plan: &'a Plan, options: &'a RunOptions) -> impl Iterator<Item = &'a str> {
    options.inputs.keys().map(String::as_str).filter(|name| !is_operators(plan, name))
}

/// Neither a signed TCK nor a server lets a run variable stand in for a schema, test data or a step's return.
pub(crate) fn check(plan: &Plan, options: &RunOptions) -> Result<(), Refusal> {
    let protection = match (&plan.provenance.signer, options.inputs_are_remote) {
        (Some(_), _) => "a signed TCK",
        (None, true) => "the TCK of a server's job",
        (None, false) => return Ok(()),
    };
    let is_own = |name: &&str| {
        let name = name.trim_start_matches("env.");
        name.split_once('.')
            .is_some_and(|(prefix, _)| OWN_PREFIXES.contains(&prefix) || prefix == "apis" && !plan.apis.is_empty())
    };
    let refused: Vec<&str> = names(plan, options).filter(is_own).collect();
    if refused.is_empty() {
        return Ok(());
    }
    Err(Refusal(format!(
        "a run variable cannot replace what {protection} defines; leave out `{}`. What operators are meant to \
         choose, the TCK must declare with `source: input`",
        refused.join("`, `")
    )))
}
