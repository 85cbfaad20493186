//! Keeps the inputs of a server's client from widening what a confined run may reach.

use testlab_network::Target;
use testlab_settings::{BindingId, Bindings, Discovery, Inputs, Requirements, Settings};
use url::Url;

use crate::Refusal;

const MANAGEMENT_URL: &str = "management_url";

/// Refuses a client's inputs that would redirect a binding. The network trusts a binding's addresses as the operator's,
/// so an input may change one only to an origin that the setting `allow` lists. It may neither move a management API
/// nor point at one, because that API's URL decides which paths are closed to other steps.
pub(crate) fn check_binding_addresses(settings: &Settings, inputs: &Inputs) -> Result<(), Refusal> {
    let configured = Bindings::resolve(settings, &Inputs::new(), &Requirements::default())?;
    let management: Vec<_> = configured.iter().filter_map(|binding| origin(binding.field(MANAGEMENT_URL)?)).collect();
    let is_allowed = |origin: Target| {
        !management.contains(&origin)
            && settings.allow.iter().any(|text| text.parse().is_ok_and(|it: Target| it == origin))
    };
    if let Some(name) = inputs.keys().find(|name| Discovery::field_of(name).is_some()) {
        return Err(Refusal(format!("a request may not set `{name}` for this run; bind it in the server's settings")));
    }
    for (name, value) in inputs {
        let Some((id, field)) = BindingId::of_variable(name).filter(|(_, field)| field.ends_with("_url")) else {
            continue;
        };
        let url = value.as_str().unwrap_or_default().trim();
        let is_unchanged = configured.get(id).and_then(|binding| binding.field(field)) == Some(url);
        if !is_unchanged && (field == MANAGEMENT_URL || !origin(url).is_some_and(is_allowed)) {
            return Err(Refusal(format!(
                "a request may not set `{name}` for a run that is strict or has components; bind it in the server's \
                 settings, or (unless it is a management API) list its origin in the setting `allow`"
            )));
        }
    }
    Ok(())
}

fn origin(url: &str) -> Option<Target> {
    Url::parse(url).ok()?.origin().ascii_serialization().parse().ok()
}
