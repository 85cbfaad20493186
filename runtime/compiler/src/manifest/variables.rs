//! `env.variables`.

use indexmap::IndexMap;
use serde_json::Value;
use testlab_language::{did_you_mean, references};
use testlab_settings::Side;
use testlab_yaml::{Kind, Node, Span};

use super::Model;
use crate::diagnostic::{Faults, Level};
use crate::files::{Budget, expanded_bytes};
use crate::plan::{Variable, VariableSource, VariableType};
use crate::references::{Finding, Names, for_each_reference, has_literal, is_api_key, key_misuse};
use crate::shape::Fields;

/// What a variable's `uses` implies: its type, and its class if it has one.
type Verb = (VariableType, Option<&'static str>);

pub(crate) const VERBS: [(&str, Verb); 9] = [
    ("variable/type/string", (VariableType::String, None)),
    ("variable/type/integer", (VariableType::Integer, None)),
    ("variable/type/number", (VariableType::Number, None)),
    ("variable/type/boolean", (VariableType::Boolean, None)),
    ("variable/type/object", (VariableType::Object, None)),
    ("variable/type/array", (VariableType::Array, None)),
    ("config/connector/policy", (VariableType::Object, Some("Policy"))),
    ("config/connector/asset", (VariableType::Object, Some("Asset"))),
    ("config/connector/mock_asset", (VariableType::Object, Some("MockAsset"))),
];

pub(crate) const SOURCES: [(&str, VariableSource); 4] = [
    ("value", VariableSource::Value),
    ("register", VariableSource::Register),
    ("input", VariableSource::Input),
    ("generated", VariableSource::Generated),
];

/// Fills `variables`, and gives each written value by its variable's id.
pub(super) fn read<'a>(
    env: &Fields<'a>,
    budget: &Budget,
    variables: &mut IndexMap<String, Option<Variable>>,
) -> Vec<(&'a str, &'a Node)> {
    let mut values = Vec::new();
    let mut declare = |id: &'a str, span: Span, variable, value: Option<&'a Node>| {
        if id.starts_with("infrastructure.") {
            let message =
                format!("`{id}` cannot be a variable's id; choose one that does not start with `infrastructure.`");
            env.faults.fatal(span, message);
        } else if variables.insert(id.to_owned(), variable).is_some() {
            env.faults.fatal(span, format!("the variable `{id}` is declared twice; remove or rename one"));
        }
        values.extend(value.map(|value| (id, value)));
    };
    if let Some(compact) = env.get("variables").and_then(Node::as_map) {
        for (id, entry) in compact.iter().filter(|(id, entry)| has_fair_length(id, entry.key_span, env.faults)) {
            declare(id, entry.key_span, Some(literal(id, &entry.value)), Some(&entry.value));
        }
        return values;
    }
    for item in env.list("variables") {
        let Some(fields) = Fields::of(item, "a variable", env.faults) else { continue };
        hide_if_meant_secret(&fields);
        fields.require(&["id"]);
        let Some(id) = fields.text("id").filter(|id| has_fair_length(id, fields.value_span("id"), env.faults)) else {
            continue;
        };
        let value = item.get("with").and_then(|with| with.get("value"));
        declare(id, fields.value_span("id"), read_entry(id, &fields.called(format!("variable `{id}`")), budget), value);
    }
    values
}

fn has_fair_length(id: &str, span: Span, faults: &Faults) -> bool {
    const MOST: usize = 200;
    let is_fair = (1..=MOST).contains(&id.chars().count());
    if !is_fair {
        faults.fatal(span, format!("a variable's id must have 1 to {MOST} characters; rename it"));
    }
    is_fair
}

/// A variable written in the compact form, `id: value`. Its type is that of its value.
fn literal(id: &str, node: &Node) -> Variable {
    let value_type = match &node.kind {
        Kind::Null | Kind::Text(_) => VariableType::String,
        Kind::Bool(_) => VariableType::Boolean,
        Kind::Number(number) if number.as_str().contains(['.', 'e']) => VariableType::Number,
        Kind::Number(_) => VariableType::Integer,
        Kind::List(_) => VariableType::Array,
        Kind::Map(_) => VariableType::Object,
    };
    Variable {
        id: id.to_owned(),
        value_type,
        source: VariableSource::Value,
        scope: None,
        value: (!node.is_null()).then(|| node.to_value()),
        secret: false,
        description: None,
        instructions: None,
        placeholder: None,
    }
}

/// Keeps a variable's value out of diagnostics if it was probably meant to be secret. An entry may have unknown keys,
/// so a typo in `secret` or `value` would otherwise put the secret on the screen.
fn hide_if_meant_secret(fields: &Fields<'_>) {
    let misspelt = fields.others(&["secret"]).find(|key| did_you_mean(key, ["secret"]).is_some());
    if let Some(key) = misspelt {
        let message = format!("`{key}` means nothing, so this variable is not masked; did you mean `secret`?");
        fields.faults.warn(fields.key_span(key), message);
    }
    let is_marked = misspelt.is_some() || fields.get("secret").is_some_and(|flag| flag.as_bool() != Some(false));
    let Some(with) = fields.get("with").filter(|_| is_marked) else { return };
    match with.as_map() {
        Some(map) => (map.iter())
            .filter(|(key, _)| !["source", "scope", "instructions", "placeholder"].contains(&key.as_str()))
            .for_each(|(_, entry)| fields.faults.hide(&entry.value)),
        None => fields.faults.hide(with),
    }
}

fn read_entry(id: &str, fields: &Fields<'_>, budget: &Budget) -> Option<Variable> {
    fields.require(&["uses", "returns"]);
    let verb = fields.choice("uses", &VERBS);
    let secret = fields.flag("secret").unwrap_or_default();
    check_returns(fields, verb);
    fields.expect(Level::Fatal, "with", "give `with: {value: …}`, or `with: {source: input, scope: sut}`");
    let with = fields.mapping("with", format!("`with` of {}", fields.what))?;
    let source = if with.get("source").is_some() { with.choice("source", &SOURCES)? } else { VariableSource::Value };
    check_source(&with, source);
    let scope = with.choice("scope", &Side::ALL.map(|side| (side.as_str(), side)));
    let (value_type, _) = verb?;
    let value = with.get("value").and_then(|node| read_value(node, value_type, fields, budget));
    if secret && with.get("value").is_some_and(has_literal) {
        let message =
            format!("the secret `{id}` is written in the TCK, for all who have it to read; use `source: input`");
        fields.faults.warn(with.key_span("value"), message);
    }
    let hint = |fields: &Fields<'_>, key| fields.get(key).and_then(Node::as_str).map(str::to_owned);
    Some(Variable {
        id: id.to_owned(),
        value_type,
        source,
        scope,
        value,
        secret,
        description: hint(fields, "description"),
        instructions: hint(&with, "instructions"),
        placeholder: hint(&with, "placeholder"),
    })
}

fn read_value(node: &Node, value_type: VariableType, variable: &Fields<'_>, budget: &Budget) -> Option<Value> {
    let (Some(text), VariableType::Object | VariableType::Array) = (node.as_str(), value_type) else {
        return Some(node.to_value());
    };
    if budget.is_exhausted() {
        return None;
    }
    let parsed = value_type.parse(text, &budget.limits).map_err(|problem| format!("{} {problem}", variable.what));
    let value = parsed.and_then(|parsed| budget.spend(expanded_bytes(&parsed)).map(|()| parsed.to_value()));
    value.map_err(|message| variable.faults.fatal(node.span, message)).ok()
}

fn check_source(with: &Fields<'_>, source: VariableSource) {
    let Fields { what, faults, .. } = with;
    match source {
        VariableSource::Value | VariableSource::Register if !with.map.contains_key("value") => {
            with.expect(Level::Fatal, "value", "give one, or ask the operator with `source: input`");
        }
        VariableSource::Input => with.expect(Level::Fatal, "scope", "say who supplies it: `engine` or `sut`"),
        VariableSource::Generated => {
            let message = format!("nothing is generated for {what}; give a `value`, or make it in a step");
            faults.warn(with.value_span("source"), message);
        }
        _ => {}
    }
    let Some(instructions) = with.text("instructions") else { return };
    if source != VariableSource::Register || instructions.trim().is_empty() {
        let message =
            format!("{what} may have `instructions` only with `source: register`, and not blank ones; remove them");
        faults.fatal(with.key_span("instructions"), message);
    }
}

fn check_returns(variable: &Fields<'_>, verb: Option<Verb>) {
    let Some(returns) = variable.mapping("returns", format!("`returns` of {}", variable.what)) else { return };
    returns.only(&["value"]);
    returns.require(&["value"]);
    let Some(value) = returns.mapping("value", format!("`returns.value` of {}", variable.what)) else { return };
    value.only(&["type", "class", "format"]);
    let Some((value_type, class)) = verb else { return };
    for (key, wanted) in [("type", Some(value_type.as_str())), ("class", class)] {
        match wanted {
            Some(wanted) => {
                value.expect(Level::Fatal, key, &format!("add `{key}: {wanted}`"));
                value.choice(key, &[(wanted, ())]);
            }
            None if value.get(key).is_some() => {
                value
                    .faults
                    .fatal(value.key_span(key), format!("{} is of a type with no `class`; remove it", variable.what));
            }
            None => {}
        }
    }
}

/// A value is resolved when a step reads it, so most faults in it are left to that step.
pub(super) fn check_references(id: &str, value: &Node, model: &Model, faults: &Faults) {
    let names = Names::outside_tests(model);
    for_each_reference(value, &mut |found| {
        let written = found.reference.written;
        if is_api_key(&found.reference) {
            faults.rule(found.span, key_misuse(written));
        } else if let Some(rest) = written.strip_prefix("env.services.") {
            let service = rest.split('.').next().unwrap_or(rest);
            let cycle = if !faults.is_flooded() && reads_variable(model, service, id) {
                ", which reads it in turn: a cycle"
            } else {
                ""
            };
            let message = format!(
                "variable `{id}` reads the service `{service}`{cycle}; \
                 variables resolve first, so read the service in the step"
            );
            faults.fatal(found.span, message);
        } else if let Some(Finding::Unknown(message) | Finding::Wrong(message) | Finding::Doubtful(message)) =
            names.judge(found, faults)
        {
            faults.warn(found.span, message);
        }
    });
}

fn reads_variable(model: &Model, service: &str, id: &str) -> bool {
    let service = model.services.get(service).and_then(Option::as_ref);
    service.is_some_and(|service| references(&service.with.to_string()).any(|reference| reference.name() == id))
}
