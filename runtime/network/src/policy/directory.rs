//! What the targets of one run stand for.

use std::collections::HashSet;

use serde_json::Value;
use testlab_settings::{BindingId, Side};
use url::Url;

use super::Target;
use super::area::{Area, Position};
use crate::origin::Origin;
use crate::{Config, OriginPattern};

/// A connector's management API.
pub(super) struct ManagementApi {
    pub owner: Target,
    pub area: Area,
}

#[derive(Default)]
pub(super) struct Directory {
    /// Bindings, then services, then variables: the order in which a denial suggests them.
    origins: Vec<(Target, OriginPattern)>,
    /// The variables that the operator supplied.
    inputs: Vec<Target>,
    /// The origins of the URLs in the variables that the operator supplied.
    pub supplied: HashSet<Origin>,
    /// The bindings' URLs other than those of management APIs.
    pub bound: Vec<Area>,
    pub apis: Vec<ManagementApi>,
}

impl Directory {
    pub fn new(config: &Config<'_>) -> Self {
        let mut directory = Self::default();
        for binding in config.bindings.iter() {
            let target = Target::Binding(binding.id());
            for (field, url) in binding.urls() {
                directory.add(&target, url);
                match field {
                    "management_url" => directory.add_api(&target, url),
                    _ => directory.bound.extend(Area::parse(url)),
                }
            }
        }
        let of_discovery = config.bindings.discovery().fields().filter(|(field, _)| field.ends_with("_url"));
        directory.bound.extend(of_discovery.filter_map(|(_, url)| Area::parse(url)));
        for service in &config.services {
            let target = Target::Service(service.name.clone());
            directory.add(&target, &service.base_url);
            if let Some(url) = &service.management_url {
                directory.add_api(&target, url);
            }
        }
        for variable in config.variables.iter().filter(|variable| BindingId::of_variable(variable.id).is_none()) {
            let target = Target::Variable(variable.id.to_owned());
            if let Some(url) = variable.value.as_str() {
                directory.add(&target, url);
            }
            if variable.from_operator {
                directory.add_supplied(variable.value);
                directory.inputs.push(target);
            }
        }
        directory
    }

    fn add(&mut self, target: &Target, url: &str) {
        let entry = OriginPattern::exact(url).map(|origin| (target.clone(), origin));
        self.origins.extend(entry.filter(|entry| !self.origins.contains(entry)));
    }

    fn add_api(&mut self, owner: &Target, url: &str) {
        self.apis.extend(Area::parse(url).map(|area| ManagementApi { owner: owner.clone(), area }));
    }

    fn add_supplied(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.supplied.extend(Origin::parse(text)),
            Value::Array(items) => items.iter().for_each(|item| self.add_supplied(item)),
            Value::Object(members) => members.values().for_each(|member| self.add_supplied(member)),
            _ => {}
        }
    }

    /// Empty for `dataplanes`, and for a target that is not set in this run.
    pub fn origins_of(&self, target: &Target) -> Vec<OriginPattern> {
        match target {
            Target::Address(pattern) => vec![pattern.clone()],
            _ => self.origins.iter().filter(|(own, _)| own == target).map(|(_, origin)| origin.clone()).collect(),
        }
    }

    /// The target to suggest for reaching `origin`: a named one if there is one, else the address. It is never a
    /// connector, since that would also grant its management API.
    pub fn target_for(&self, origin: &Origin) -> Target {
        let named = self.origins.iter().find(|(target, own)| own.covers(origin) && !self.is_connector(target));
        named.map_or_else(|| Target::from(origin), |(target, _)| target.clone())
    }

    pub fn is_connector(&self, target: &Target) -> bool {
        matches!(target, Target::Binding(BindingId::ENGINE_CONNECTOR | BindingId::SUT_CONNECTOR))
            || self.has_api(target)
    }

    pub fn has_api(&self, target: &Target) -> bool {
        self.apis.iter().any(|api| api.owner == *target)
    }

    /// Whether a plain yes is consent enough: the operator chose the address, and no connector or engine is behind it.
    pub fn is_ordinary(&self, target: &Target) -> bool {
        match target {
            _ if self.is_connector(target) => false,
            Target::Binding(id) => id.side == Side::Sut,
            Target::Dataplanes => true,
            Target::Variable(_) => self.inputs.contains(target),
            Target::Service(_) => self.origins_of(target).iter().all(|origin| self.supplied.contains(&origin.0)),
            Target::Address(_) => false,
        }
    }

    /// The management APIs that a URL may lead into. If one of them is a binding's, those of services are left out.
    /// Otherwise a TCK could declare a service at the same URL, and reach the API with weaker consent.
    pub fn apis_at(&self, origin: &Origin, path: &str) -> Vec<&ManagementApi> {
        let bound_deeper = |api: &ManagementApi| {
            let holds_path = |area: &Area| matches!(area.locate(origin, path), Position::Inside(_));
            self.bound.iter().any(|area| area.depth() > api.area.depth() && holds_path(area))
        };
        let mut apis: Vec<_> =
            self.apis.iter().filter(|api| api.area.locate(origin, path) != Position::Outside).collect();
        apis.retain(|api| !bound_deeper(api));
        if apis.iter().any(|api| api.is_bound()) {
            apis.retain(|api| api.is_bound());
        }
        apis
    }

    /// The management APIs whose URL starts with `url`, unless the operator bound that URL itself.
    pub fn apis_below(&self, url: &Url) -> impl Iterator<Item = &ManagementApi> {
        let area = Area::parse(url.as_str()).filter(|area| !self.bound.contains(area));
        self.apis.iter().filter(move |api| area.as_ref().is_some_and(|area| area.holds(&api.area)))
    }
}

impl ManagementApi {
    pub fn is_bound(&self) -> bool {
        matches!(self.owner, Target::Binding(_))
    }
}
