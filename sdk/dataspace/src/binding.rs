//! What the operator bound, and what earlier steps left behind.

use testlab_sdk::prelude::*;

/// A field of a binding such as `engine.connector`, if it is bound and the field is set. An `api_key` is a handle.
pub fn field(binding: &str, name: &str) -> Result<Option<String>> {
    variables::get(&format!("infrastructure.{binding}.{name}"))
}

/// As [`field`], for one that the step cannot do without.
pub fn required(binding: &str, name: &str) -> Result<String> {
    field(binding, name)?.ok_or_else(|| {
        let variable = format!("TESTLAB_{}_{name}", binding.replace('.', "_")).to_uppercase();
        Failure::infrastructure(format!(
            "this step needs `infrastructure.{binding}.{name}`, which is not bound; \
             set it in testlab.config.yaml or as {variable}"
        ))
    })
}

/// The value of `parameter`, or the run variable `variable` if the test left it out or empty.
pub fn or_variable(given: Option<Value>, parameter: &str, variable: &str) -> Result<Value> {
    let is_set = |value: &Value| !value.is_null() && value != "";
    match given.filter(is_set) {
        Some(value) => Ok(value),
        None => variables::get(variable)?.filter(is_set).ok_or_else(|| {
            Failure::authoring(format!(
                "`{parameter}` is not given and no earlier step has output `{variable}`; give it, or add such a step"
            ))
        }),
    }
}

/// As [`or_variable`], for an id whose variable has the parameter's name.
pub fn id_or_variable(given: Option<String>, name: &str) -> Result<String> {
    id_in(&or_variable(given.map(Value::from), name, name)?, name)
}

/// The id in `value`: the value itself or, for an object, its member `name` or `@id`. Null gives an empty id.
pub fn id_in(value: &Value, name: &str) -> Result<String> {
    match value.get(name).or_else(|| value.get("@id")).unwrap_or(value) {
        Value::Null => Ok(String::new()),
        Value::String(id) => Ok(id.clone()),
        Value::Number(id) => Ok(id.to_string()),
        other => Err(Failure::authoring(format!("{other} is no id; give text, or an object with `{name}` or `@id`"))),
    }
}
