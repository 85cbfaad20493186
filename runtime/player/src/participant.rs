//! What someone may ask for who has a server run a TCK against their own system.

use serde_json::Value;
use testlab_compiler::plan::Plan;
use testlab_language::references;
use testlab_network::{Fence, is_same_listener};
use testlab_settings::{BindingId, Discovery, Inputs, Settings, Side};

use crate::{InputFault, Refusal, overrides};

/// A run for a participant is strict, reaches only their origins and the server's bindings, and keeps its mocks to itself.
#[derive(Clone, Debug)]
pub struct Participant {
    name: String,
    pub(crate) fence: Fence,
}

impl Participant {
    /// Fails if an item is no origin, such as `https://edc.example.com` or `https://*.example.com`.
    pub fn new(name: &str, origins: &[String]) -> Result<Self, Refusal> {
        Ok(Self { name: name.to_owned(), fence: Fence::new(name, origins)? })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each as `SCHEME://HOST:PORT`.
    pub fn origins(&self) -> Vec<String> {
        self.fence.origins().collect()
    }

    /// The inputs that are not theirs to give.
    pub fn forbidden_inputs(&self, settings: &Settings, plan: &Plan, inputs: &Inputs) -> Vec<InputFault> {
        let fault =
            |(name, value): (&String, &Value)| Some(InputFault::at(name, self.objection(settings, plan, name, value)?));
        inputs.iter().filter_map(fault).collect()
    }

    /// The inputs that the TCK would call, and that lead to none of their origins.
    pub(crate) fn unlisted_inputs(&self, plan: &Plan, inputs: &Inputs) -> Vec<InputFault> {
        let fault = |(name, value): (&String, &Value)| {
            let denial = self.fence.permit_url(value.as_str()?.trim()).err().filter(|_| is_called(plan, name))?;
            Some(InputFault::at(name, format!("cannot be called: {}", denial.message)))
        };
        inputs.iter().filter_map(fault).collect()
    }

    fn objection(&self, settings: &Settings, plan: &Plan, name: &str, value: &Value) -> Option<String> {
        let of_binding = BindingId::of_variable(name);
        let is_engines =
            of_binding.is_some_and(|(id, _)| id.side == Side::Engine) || Discovery::field_of(name).is_some();
        if is_engines || !overrides::is_operators(plan, name) {
            return Some(
                "is not for a participant to set; give only the TCK's inputs and the `sut` bindings".to_owned(),
            );
        }
        let parsed = plan.variables.iter().find(|variable| variable.id == name);
        let parsed = parsed.and_then(|variable| variable.value_type.convert(value.clone(), &settings.limits).ok());
        if has_text(parsed.as_ref().unwrap_or(value), &|text| {
            engine_addresses(settings).any(|(_, url)| is_same_listener(url, text))
        }) {
            return Some("leads to a service of the test engine; give an address of your own system".to_owned());
        }
        let (id, field) = of_binding.filter(|(_, field)| field.ends_with("_url"))?;
        let (url, bound) = (value.as_str()?.trim(), settings.infrastructure.iter().find(|it| it.id() == id)?);
        if bound.field(field) == Some(url) {
            return None;
        }
        // The URL of a management API decides which paths are closed to other steps.
        if bound.field("management_url").is_some_and(|own| is_same_listener(own, url)) {
            return Some("leads to a management API that the server has bound; leave it out".to_owned());
        }
        self.fence.permit_url(url).err().map(|denial| format!("cannot be used: {}", denial.message))
    }
}

/// Each URL of the engine's services, after the name of its binding.
pub(crate) fn engine_addresses(settings: &Settings) -> impl Iterator<Item = (String, &str)> {
    let bindings = settings.infrastructure.iter().filter(|binding| binding.id().side == Side::Engine);
    let of_discovery =
        settings.infrastructure.discovery().fields().map(|(_, url)| ("engine.discovery".to_owned(), url));
    bindings.flat_map(|binding| binding.urls().map(|(_, url)| (binding.id().to_string(), url))).chain(of_discovery)
}

/// Whether a step's `url`, or a step's or a service's `base_url`, starts with this input.
fn is_called(plan: &Plan, input: &str) -> bool {
    let steps = plan.tests.iter().flat_map(|test| test.steps()).map(|(_, step)| &step.with);
    let parameters = steps.chain(plan.services.iter().map(|service| &service.with));
    let mut addresses = parameters.flat_map(|with| [&with["url"], &with["base_url"]]).filter_map(Value::as_str);
    addresses.any(|url| references(url).next().is_some_and(|first| first.span.start == 0 && first.name() == input))
}

fn has_text(value: &Value, fits: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => fits(text),
        Value::Array(items) => items.iter().any(|item| has_text(item, fits)),
        Value::Object(members) => members.values().any(|member| has_text(member, fits)),
        _ => false,
    }
}
