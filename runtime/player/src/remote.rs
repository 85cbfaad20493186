//! Keeps the inputs of a server's client from widening what a confined run may reach.

use serde_json::Value;
use testlab_network::Target;
use testlab_settings::{BindingId, Bindings, Discovery, Inputs, NetworkMode, Requirements, Settings};
use url::Url;

use crate::prepare::network_mode;
use crate::{InputFault, Program, RunOptions};

const MANAGEMENT_URL: &str = "management_url";
const SERVERS_ALONE: &str = "may not be set by a request for a run that is strict or has components";

pub(crate) fn faults(settings: &Settings, program: &Program, options: &RunOptions) -> Vec<InputFault> {
    // Either limits some requests to the addresses that the operator supplied or allowed.
    let is_confined = network_mode(settings, &program.plan, options) == NetworkMode::Strict
        || program.extensions.iter().any(|extension| !extension.entry.is_built_in());
    match &options.participant {
        Some(participant) => participant.forbidden_inputs(settings, &program.plan, &options.inputs),
        None if options.inputs_are_remote && is_confined => moved_bindings(settings, &options.inputs),
        None => Vec::new(),
    }
}

/// The network trusts a binding's addresses as the operator's, so an input may change one only to an origin that the
/// setting `allow` lists. It may neither move a management API nor point at one, because that API's URL decides which
/// paths are closed to other steps.
fn moved_bindings(settings: &Settings, inputs: &Inputs) -> Vec<InputFault> {
    let configured = Bindings::resolve(settings, &Inputs::new(), &Requirements::default()).unwrap_or_default();
    let management: Vec<_> = configured.iter().filter_map(|binding| origin(binding.field(MANAGEMENT_URL)?)).collect();
    let is_allowed = |origin: Target| {
        !management.contains(&origin)
            && settings.allow.iter().any(|text| text.parse().is_ok_and(|it: Target| it == origin))
    };
    let remedy = |name: &str, value: &Value| {
        if Discovery::field_of(name).is_some() {
            return Some("bind it in the server's settings");
        }
        let (id, field) = BindingId::of_variable(name).filter(|(_, field)| field.ends_with("_url"))?;
        let url = value.as_str().unwrap_or_default().trim();
        let is_unchanged = configured.get(id).and_then(|binding| binding.field(field)) == Some(url);
        (!is_unchanged && (field == MANAGEMENT_URL || !origin(url).is_some_and(is_allowed))).then_some(
            "bind it in the server's settings, or (unless it is a management API) list its origin in the setting `allow`",
        )
    };
    let fault =
        |(name, value): (&String, _)| Some(InputFault::at(name, format!("{SERVERS_ALONE}; {}", remedy(name, value)?)));
    inputs.iter().filter_map(fault).collect()
}

fn origin(url: &str) -> Option<Target> {
    Url::parse(url).ok()?.origin().ascii_serialization().parse().ok()
}
