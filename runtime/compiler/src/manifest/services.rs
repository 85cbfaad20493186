//! `env.services`.

use indexmap::IndexMap;
use testlab_contract::ServiceClass;
use testlab_language::whole_reference;
use testlab_yaml::Node;

use super::Model;
use crate::diagnostic::{Faults, Level};
use crate::plan::Service;
use crate::references::{Finding, Names, for_each_reference, has_literal, is_api_key, key_misuse};
use crate::shape::{Fields, STEP_ID};

/// The keys that a mapping must have.
type Required = &'static [&'static str];

pub(crate) const SERVICE_TYPES: [(&str, (ServiceClass, Required)); 4] = [
    (
        "service/connector_service",
        (ServiceClass::ConnectorService, &["base_url", "management_path", "dsp_path", "dataspace_version", "auth"]),
    ),
    ("service/dtr", (ServiceClass::Dtr, &["base_url", "lookup_path", "auth"])),
    ("service/discovery_service", (ServiceClass::DiscoveryService, &["base_url", "auth"])),
    ("service/mock_server", (ServiceClass::MockServer, &["port"])),
];

pub(crate) const AUTH_TYPES: [(&str, Required); 3] = [
    ("api_key", &["type", "api_key", "api_key_header"]),
    ("oauth2", &["type", "token_url", "client_id", "client_secret"]),
    ("none", &["type"]),
];

/// The last word of the class's `uses`.
pub(crate) fn class_name(class: ServiceClass) -> &'static str {
    let uses = SERVICE_TYPES.iter().find(|(_, (of, _))| *of == class).map_or("", |(uses, _)| uses);
    uses.trim_start_matches("service/")
}

/// Fills `services`, and returns the `with` of each, paired with the name that messages use for the service.
pub(super) fn read<'a>(env: &Fields<'a>, services: &mut IndexMap<String, Option<Service>>) -> Vec<(String, &'a Node)> {
    let mut values = Vec::new();
    let mut has_mock_server = false;
    for (index, item) in env.list("services").iter().enumerate() {
        let what = match item.get("name").and_then(Node::as_str).filter(|name| (STEP_ID.matches)(name)) {
            Some(name) => format!("service `{name}`"),
            None => format!("`env.services[{index}]`"),
        };
        let Some(fields) = Fields::of(item, what.clone(), env.faults) else { continue };
        fields.only(&["name", "uses", "with", "returns"]);
        fields.require(&["name", "uses", "with"]);
        values.extend(fields.get("with").map(|with| (what, with)));
        let name = fields.name("name", &STEP_ID, "a service's name");
        let service = read_service(name.unwrap_or_default(), &fields);
        let is_mock_server = service.as_ref().is_some_and(|service| service.class == ServiceClass::MockServer);
        if is_mock_server && std::mem::replace(&mut has_mock_server, true) {
            env.faults
                .fatal(fields.value_span("uses"), format!("a run has only one mock server; remove {}", fields.what));
        }
        if let Some(name) = name
            && services.insert(name.to_owned(), service).is_some()
        {
            env.faults.fatal(fields.value_span("name"), format!("the service `{name}` is declared twice; rename one"));
        }
    }
    values
}

fn read_service(name: &str, fields: &Fields<'_>) -> Option<Service> {
    let returns = fields.mapping("returns", format!("`returns` of {}", fields.what));
    let with = fields.mapping("with", format!("`with` of {}", fields.what));
    let (class, required) = fields.choice("uses", &SERVICE_TYPES)?;
    let with = with?;
    check_fields(&with, required);
    if let Some(auth) = with.mapping("auth", format!("`auth` of {}", fields.what)) {
        check_auth(&auth);
    }
    let named = returns.iter().flat_map(|returns| returns.map.keys()).filter(|alias| *alias != "base_url").cloned();
    let aliases = std::iter::once(class_name(class).to_owned()).chain(named).collect();
    Some(Service { name: name.to_owned(), class, with: with.node.to_value(), aliases })
}

fn check_fields(fields: &Fields<'_>, required: Required) {
    fields.require(required);
    fields.others(required).for_each(|key| fields.unknown(Level::Warning, key, required));
    for key in required {
        match *key {
            "auth" => {}
            "port" => check_port(fields),
            _ => drop(fields.text(key)),
        }
    }
}

fn check_port(with: &Fields<'_>) {
    let Some(port) = with.get("port") else { return };
    let is_port = port.to_value().as_u64().is_some_and(|number| (1..=u64::from(u16::MAX)).contains(&number));
    if !is_port && port.as_str().and_then(whole_reference).is_none() {
        with.faults.fatal(port.span, format!("`port` in {} is no port; give a number from 1 to 65535", with.what));
    }
}

fn check_auth(auth: &Fields<'_>) {
    auth.expect(Level::Fatal, "type", "write `api_key`, `oauth2` or `none`");
    if let Some(required) = auth.choice("type", &AUTH_TYPES) {
        check_fields(auth, required);
    }
    for key in auth.others(&["type", "api_key_header", "token_url", "client_id"]) {
        let Some(credential) = auth.get(key) else { continue };
        auth.faults.hide(credential);
        if matches!(key, "api_key" | "client_secret") && has_literal(credential) {
            let message = format!(
                "{} holds a credential, for all who have the TCK to read; take `{key}` from a secret input",
                auth.what
            );
            auth.faults.warn(auth.key_span(key), message);
        }
    }
}

/// Services are resolved before the first step, from what is known by then.
pub(super) fn check_references(what: &str, with: &Node, model: &Model, faults: &Faults) {
    const LATER: [&str; 7] =
        ["env.services.", "env.schemas.", "env.testdata.", "setup.", "execution.", "teardown.", "each."];
    let names = Names::outside_tests(model);
    for_each_reference(with, &mut |found| {
        let written = found.reference.written;
        let is_later = LATER.iter().any(|root| written.starts_with(root)) || written.starts_with("*.");
        if is_api_key(&found.reference) {
            faults.fatal(found.span, key_misuse(written));
        } else if is_later || !written.contains('.') {
            let message =
                format!("{what} cannot read `{written}`; a service may read variables, metadata and bindings");
            faults.fatal(found.span, message);
        } else {
            match names.judge(found, faults) {
                Some(Finding::Unknown(message) | Finding::Wrong(message)) => {
                    faults.fatal(found.span, format!("in {what}, {message}"))
                }
                Some(Finding::Doubtful(message)) => faults.warn(found.span, message),
                None => {}
            }
        }
    });
}
