//! `components`: the WebAssembly that a TCK ships, and what each asks for.

use testlab_settings::{BindingId, binding_variable_names};
use testlab_yaml::Span;
use url::Url;

use super::assets::read_path;
use super::{Model, extension_list};
use crate::diagnostic::Faults;
use crate::plan::{Allow, Component};
use crate::shape::{EXTENSION_NAME, Fields};

/// A component's id is the prefix of its step ids, and no step id may start with these.
const RESERVED_IDS: [&str; 2] = ["validate", "precondition"];

pub(super) fn read(manifest: &Fields<'_>, model: &mut Model) {
    for item in extension_list(manifest, "components") {
        let Some(fields) = Fields::of(item, "a component", manifest.faults) else { continue };
        fields.only(&["id", "source", "allow"]);
        fields.require(&["id"]);
        let path = read_path(&fields, "source", "components");
        let allow = fields.mapping("allow", "`allow`").map(|allow| read_allow(&allow, model)).unwrap_or_default();
        let Some(id) = fields.name("id", &EXTENSION_NAME, "a component's id") else { continue };
        let span = fields.value_span("id");
        if RESERVED_IDS.contains(&id) || model.component_spans.contains_key(id) {
            fields.faults.fatal(span, format!("the id `{id}` is taken; give this component another"));
            continue;
        }
        model.component_spans.insert(id.to_owned(), span);
        match path {
            Some(path) => model.components.push(Component { id: id.to_owned(), path, allow }),
            None => model.refused.push(id.to_owned()),
        }
    }
}

fn read_allow(allow: &Fields<'_>, model: &Model) -> Allow {
    allow.only(&["http", "variables", "mocks", "operator"]);
    let checked = |key: &str, check: fn(&str, Span, &Model, &Faults)| {
        let items = allow.texts(key).into_iter();
        items.inspect(|(text, span)| check(text, *span, model, allow.faults)).map(|(text, _)| text.to_owned()).collect()
    };
    Allow {
        http: checked("http", check_target),
        variables: checked("variables", check_variable),
        mocks: allow.flag("mocks").unwrap_or_default(),
        operator: allow.flag("operator").unwrap_or_default(),
    }
}

fn check_target(target: &str, span: Span, model: &Model, faults: &Faults) {
    let is_known = match target.split_once('.') {
        Some(("env", id)) => model.variables.contains_key(id),
        Some(("services", name)) => model.services.contains_key(name),
        _ => target == "dataplanes" || BindingId::parse(target).is_some() || is_address(target),
    };
    if !is_known {
        let known = (BindingId::ALL.iter().map(ToString::to_string))
            .chain(["dataplanes".to_owned()])
            .chain(model.variables.keys().map(|id| format!("env.{id}")))
            .chain(model.services.keys().map(|name| format!("services.{name}")));
        let forms = "use `SIDE.CAPABILITY`, `env.ID` or `services.NAME` as declared, `dataplanes`, or an http(s) URL";
        faults.fatal(span, format!("`{target}` is no target for `allow.http`{}", faults.remedy(target, known, forms)));
    }
}

/// Whether `target` is an http(s) URL with no user or password. Its host may start with `*.`.
fn is_address(target: &str) -> bool {
    Url::parse(&target.replacen("://*.", "://", 1)).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.host_str().is_some_and(|host| !host.contains('*'))
            && url.username().is_empty()
            && url.password().is_none()
    })
}

fn check_variable(name: &str, span: Span, model: &Model, faults: &Faults) {
    if name.starts_with("infrastructure.") && BindingId::of_variable(name).is_none() {
        let remedy = faults.remedy(name, binding_variable_names(), "write `infrastructure.SIDE.CAPABILITY.FIELD`");
        faults.fatal(span, format!("`{name}` is no field of a binding{remedy}"));
    } else if name.strip_prefix("env.").is_some_and(|id| !id.contains('.') && !model.variables.contains_key(id)) {
        let known = model.variables.keys().map(|id| format!("env.{id}"));
        let remedy = faults.remedy(name, known, "declare it under `env.variables`");
        faults.warn(span, format!("`{name}` is not a variable of this TCK{remedy}"));
    }
}
