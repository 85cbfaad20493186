//! A JSON Schema's fields as the rows of a Markdown table.

use serde_json::Value;

use crate::shape::one_of;

/// Members of members are listed down to this depth.
const MAX_DEPTH: usize = 3;

pub(super) struct Field {
    /// `action.label`, `conditions[].input`.
    pub name: String,
    pub kind: String,
    /// "required", the default, or nothing.
    pub default: String,
    pub description: String,
}

pub(super) fn fields(schema: &Value) -> Vec<Field> {
    let mut all = Vec::new();
    collect(schema, "", 0, &mut all);
    all
}

fn collect(schema: &Value, prefix: &str, depth: usize, all: &mut Vec<Field>) {
    for branch in branches(schema).into_iter().filter(|_| depth < MAX_DEPTH) {
        if let Some(items) = branch.get("items") {
            collect(items, &format!("{}[].", prefix.trim_end_matches('.')), depth, all);
        }
        for (key, member) in branch["properties"].as_object().into_iter().flatten() {
            let name = format!("{prefix}{key}");
            if all.iter().any(|field| field.name == name) {
                continue;
            }
            let is_required = branch["required"].as_array().is_some_and(|required| required.iter().any(|it| it == key));
            let default = match &member["default"] {
                Value::Null if is_required => "required".to_owned(),
                Value::Null => String::new(),
                default => format!("`{default}`"),
            };
            all.push(Field { name: name.clone(), kind: kind(member), default, description: description(member) });
            collect(member, &format!("{name}."), depth + 1, all);
        }
    }
}

/// The schema, and each alternative or part of it.
fn branches(schema: &Value) -> Vec<&Value> {
    let inner = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    std::iter::once(schema).chain(inner.flat_map(branches)).collect()
}

pub(super) fn description(schema: &Value) -> String {
    let described = branches(schema).into_iter().find_map(|branch| branch["description"].as_str());
    described.unwrap_or_default().to_owned()
}

/// The type in words, such as "text or list of text".
pub(super) fn kind(schema: &Value) -> String {
    let mut kinds: Vec<String> = Vec::new();
    for word in branches(schema).into_iter().flat_map(own_kinds) {
        if !kinds.contains(&word) {
            kinds.push(word);
        }
    }
    if kinds.len() > 1 {
        kinds.retain(|kind| kind != "null");
    }
    if kinds.is_empty() { "any".to_owned() } else { kinds.join(" or ") }
}

fn own_kinds(schema: &Value) -> Vec<String> {
    let listed = |value: &'_ Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    if let Some(values) = schema.get("enum").or(schema.get("const")) {
        let values = listed(values);
        return vec![one_of(values.iter().filter(|value| !value.is_null()).map(testlab_language::lower))];
    }
    let word = |name: &str| match (name, schema.get("items").map(kind)) {
        ("string", _) => "text".to_owned(),
        ("array", Some(item)) if item != "any" => format!("list of {item}"),
        ("array", _) => "list".to_owned(),
        _ => name.to_owned(),
    };
    listed(&schema["type"]).iter().filter_map(Value::as_str).map(word).collect()
}

pub(super) fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.join(" | "));
    let head = line(heads.map(str::to_owned)) + &line(heads.map(|_| "---".to_owned()));
    rows.into_iter().fold(head, |table, row| table + &line(row.map(|cell| prose(&cell).replace('|', "\\|")))) + "\n"
}

/// A contract's text on one line, escaped outside code spans so that it cannot open an HTML tag or a Markdown link.
pub(super) fn prose(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "");
    let parts: Vec<&str> = line.split('`').collect();
    let is_code =
        |index: usize| index % 2 == 1 && index + 1 < parts.len() && !line.contains("``") && !line.contains("\\`");
    let escaped = |(index, part): (usize, &&str)| match is_code(index) {
        true => (*part).to_owned(),
        false => part.replace('<', "&lt;").replace("](", "]&#40;"),
    };
    parts.iter().enumerate().map(escaped).collect::<Vec<_>>().join("`")
}
