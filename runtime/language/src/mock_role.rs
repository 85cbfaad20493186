//! The mock role of a step whose contract states none.
//!
//! Components that were released before contracts had `mock_role` must keep their results under `--jobs`. They are
//! taken to follow the names of the built-in steps.

use testlab_contract::{MockRole, Need, Step};

use crate::OutputFields;

/// The role of one use of `step`. `is_written` tells whether it sets a parameter, and `returns` lists its returns.
pub fn default_mock_role<'a>(
    step: &Step,
    is_written: impl Fn(&str) -> bool,
    returns: impl Iterator<Item = &'a str>,
) -> Option<MockRole> {
    if !step.needs.contains(&Need::Mocks) {
        return None;
    }
    if is_written("mock") {
        return step.checkpoint.is_some().then(|| MockRole::Wait { mock_parameter: "mock".to_owned() });
    }
    if is_written("path") {
        return Some(MockRole::Endpoint {
            path_parameter: "path".to_owned(),
            url_parameter: Some("id".to_owned()),
            url_outputs: returns.filter(|name| name.ends_with("_url")).map(str::to_owned).collect(),
        });
    }
    let output = OutputFields::of(&step.output);
    (output.names.is_empty() && !output.open).then_some(MockRole::StandIn)
}
