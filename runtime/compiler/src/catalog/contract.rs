//! Validates the contract of a shipped or installed component.

use std::collections::HashSet;

use serde_json::Value;
use testlab_contract::{Extension, Key, MockRole, Need, Step, VariableUse};

/// Each way in which a shipped or installed component's contract is unsound, or asks for a built-in's rights.
pub fn validate_contract(contract: &Extension) -> Vec<String> {
    let mut faults = Vec::new();
    if contract.name.trim().is_empty() {
        faults.push("the extension has no name".to_owned());
    }
    check_names("step", contract.steps.iter().map(|step| &step.id), &mut faults);
    check_names("key", contract.keys.iter().map(|key| &key.name), &mut faults);
    check_names("report format", contract.reports.iter().map(|format| &format.name), &mut faults);
    for step in &contract.steps {
        faults.extend(step_faults(step).into_iter().map(|fault| format!("step `{}` {fault}", step.id)));
    }
    for wrapper in &contract.wrappers {
        let adds_nothing = wrapper.params["properties"].as_object().is_none_or(|keys| keys.is_empty());
        let own = adds_nothing.then(|| "adds no parameter, so it would never run".to_owned());
        let found = own.into_iter().chain(schema_fault(&wrapper.params, "its parameters"));
        faults.extend(found.map(|fault| format!("the wrapper of `{}` {fault}", wrapper.step)));
    }
    let mut wrapped = HashSet::new();
    for wrapper in contract.wrappers.iter().filter(|wrapper| !wrapped.insert(&wrapper.step)) {
        faults.push(format!("`{}` is wrapped twice", wrapper.step));
    }
    for key in &contract.keys {
        let own = key.places.is_empty().then(|| "has no place".to_owned());
        let unknown_role = key.schema.get(Key::ROLE).filter(|_| key.role().is_none());
        let role = unknown_role.map(|role| format!("has the role {role}; write \"on_demand\" or \"criteria\""));
        let found = own.into_iter().chain(role).chain(schema_fault(&key.schema, "its value"));
        faults.extend(found.map(|fault| format!("key `{}` {fault}", key.name)));
    }
    faults
}

fn check_names<'a>(what: &str, names: impl Iterator<Item = &'a String>, faults: &mut Vec<String>) {
    let allowed = |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    let is_word =
        |word: &str| word.starts_with(|first: char| first.is_ascii_alphanumeric()) && word.chars().all(allowed);
    let mut seen = HashSet::new();
    for name in names {
        if !name.split('/').all(is_word) {
            faults
                .push(format!("{what} {name:?} must be named with letters, digits, `_`, `-` and `.`, between slashes"));
        } else if !seen.insert(name) {
            faults.push(format!("{what} `{name}` is described twice"));
        }
    }
}

fn step_faults(step: &Step) -> Vec<String> {
    let mut faults = Vec::new();
    if step.phases.is_empty() {
        faults.push("lists no phase".to_owned());
    }
    if !step.params.is_object() || step.params.get("type").is_some_and(|kind| kind != "object") {
        faults.push("must take an object of parameters".to_owned());
    }
    faults.extend(schema_fault(&step.params, "its parameters"));
    faults.extend(schema_fault(&step.output, "its output"));
    let of_checkpoint = step.checkpoint.iter().flat_map(|mark| [&mark.timeout_parameter, &mark.action_parameter]);
    let of_mock = step.mock_role.iter().flat_map(MockRole::parameters);
    for name in step.parameters.keys().chain(of_checkpoint.flatten()).chain(of_mock) {
        if step.params["properties"].get(name).is_none() {
            faults.push(format!("speaks of the parameter `{name}`, which its schema lacks"));
        }
    }
    let has_steps = step.parameters.values().any(|parameter| parameter.late || parameter.nested.is_some());
    if step.is_check() && (has_steps || step.params["properties"].get("input").is_none()) {
        faults.push("may be a check, so it needs the parameter `input`, and can have no nested or late one".to_owned());
    }
    for need in &step.needs {
        let right = match need {
            Need::Http | Need::Mocks | Need::Operator => continue,
            Need::Credentials => "credentials",
            Need::Store => "store",
            Need::Management => "management",
        };
        faults.push(format!("needs `{right}`, which only built-in steps get"));
    }
    let names_a_target = step.parameters.values().any(|parameter| parameter.variable == Some(VariableUse::Write));
    if names_a_target || !step.writes.is_empty() {
        faults.push("writes variables, which only built-in steps may; return the value as output".to_owned());
    }
    faults
}

fn schema_fault(schema: &Value, subject: &str) -> Option<String> {
    if has_reference(schema) {
        return Some(format!("has a `$ref` in the schema of {subject}; write the schema out in full"));
    }
    let error = jsonschema::draft202012::meta::validate(schema).err()?;
    Some(format!("has no valid JSON Schema of {subject}: at `{}`, {error}", error.instance_path()))
}

fn has_reference(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(has_reference),
        Value::Object(members) => members.iter().any(|(key, member)| {
            (matches!(key.as_str(), "$ref" | "$dynamicRef" | "$recursiveRef") && member.is_string())
                || has_reference(member)
        }),
        _ => false,
    }
}
