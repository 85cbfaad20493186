//! What the host does with a contract before a step runs.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use testlab_contract::{Need, Step, VariableUse};

use crate::{Failure, Result};

/// Refuses unknown parameters and fills in defaults.
pub(super) fn bind(schema: &Value, with: Value) -> Result<Map<String, Value>> {
    let Value::Object(mut params) = with else { return Err(Failure::authoring("The parameters must be an object")) };
    let unknown = params.keys().find(|name| schema["properties"].get(name).is_none());
    if let Some(name) = unknown.filter(|_| schema["additionalProperties"] == false) {
        return Err(Failure::authoring(format!("'{name}' is not a parameter")));
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(default) = property.get("default") {
            params.entry(name).or_insert_with(|| default.clone());
        }
    }
    Ok(params)
}

/// Moves late parameters to `late`, and replaces lists of steps by their stand-ins.
pub(super) fn hold_back(step: &Step, params: &mut Map<String, Value>, late: &mut HashMap<String, String>) {
    for (name, parameter) in &step.parameters {
        if parameter.late {
            late.extend(params.shift_remove(name).map(|value| (name.clone(), value.to_string())));
        } else if parameter.nested.is_some()
            && let Some(Value::Array(steps)) = params.get(name)
        {
            params.insert(name.clone(), json!({"parameter": name, "count": steps.len()}));
        }
    }
}

/// What a step's contract lets it do.
pub(super) struct Grant {
    needs: Vec<Need>,
    reads: Vec<String>,
}

impl Grant {
    pub fn of(step: &Step, params: &Map<String, Value>) -> Self {
        let mut reads = step.reads.clone();
        for (name, parameter) in &step.parameters {
            reads.extend(parameter.fallback.clone());
            if parameter.variable == Some(VariableUse::Read) {
                reads.extend(params.get(name).and_then(Value::as_str).map(str::to_owned));
            }
        }
        Self { needs: step.needs.clone(), reads }
    }

    pub fn require(&self, need: Need) -> Result<()> {
        if self.needs.contains(&need) || (need == Need::Http && self.needs.contains(&Need::Management)) {
            return Ok(());
        }
        Err(Failure::denied(format!("The step's contract lacks `.needs(&[Need::{need:?}])`")))
    }

    pub fn require_read(&self, name: &str) -> Result<()> {
        let covers = |read: &String| read.strip_suffix('*').map_or(read == name, |start| name.starts_with(start));
        if self.reads.iter().any(covers) {
            return Ok(());
        }
        Err(Failure::denied(format!("The step's contract lacks `.reads(&[{name:?}])`")))
    }
}
