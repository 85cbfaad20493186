//! `$ref`s and JSON pointers.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use testlab_yaml::Node;

const MOST_FAULTS: usize = 20;
const EMPTY: &str = "is empty; put it in quotes, as YAML takes `#` for the start of a comment";
const LONGEST_CHAIN: usize = 100;
/// The members whose own members have names of the author's choice.
const NAMED: [&str; 8] =
    ["properties", "patternProperties", "$defs", "schemas", "headers", "responses", "parameters", "examples"];
/// The members that hold data, in which `$ref` is a name like any other.
const DATA: [&str; 5] = ["example", "value", "enum", "const", "default"];

pub(crate) fn below(pointer: &str, name: &str) -> String {
    format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// The JSON pointer that a `$ref` spells.
pub(crate) fn pointer_of(reference: &str) -> Option<String> {
    let fragment = reference.strip_prefix('#').filter(|fragment| fragment.starts_with('/'))?;
    Some(percent_decode_str(fragment).decode_utf8_lossy().into_owned())
}

/// Where the chain of `$ref`s from `pointer` ends, and what is there.
pub(crate) fn follow<'d>(document: &'d Value, pointer: &str) -> Result<(String, &'d Value), &'static str> {
    let mut pointer = pointer.to_owned();
    for _ in 0..LONGEST_CHAIN {
        let target = document.pointer(&pointer).ok_or("leads nowhere; correct it")?;
        let Some(reference) = target["$ref"].as_str() else { return Ok((pointer, target)) };
        pointer = pointer_of(reference).ok_or("leads out of the file; bundle the API into one, as with redocly")?;
    }
    Err("is circular: it leads only to further `$ref`s; let one of them be the thing itself")
}

pub(crate) fn check(document: &Value, tree: Option<&Node>) -> Result<(), Vec<String>> {
    let mut faults = Vec::new();
    visit(document, &mut String::new(), false, &mut |pointer, reference| {
        let target = if reference.is_empty() { Err(EMPTY) } else { follow(document, pointer) };
        if let (Err(problem), true) = (target, faults.len() < MOST_FAULTS) {
            let line = tree.and_then(|tree| line_of(tree, pointer)).map(|line| format!(" (line {line})"));
            faults.push(format!(
                "has at `#{pointer}`{} the `$ref` `{reference}`, which {problem}",
                line.unwrap_or_default()
            ));
        }
    });
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

fn visit(value: &Value, pointer: &mut String, has_names: bool, found: &mut dyn FnMut(&str, &str)) {
    match value.get("$ref") {
        Some(Value::String(reference)) => found(pointer, reference),
        Some(Value::Null) if !has_names => found(pointer, ""),
        _ => {}
    }
    let mut descend = |name: &str, inner: &Value, has_names| {
        let length = pointer.len();
        pointer.push_str(&below("", name));
        visit(inner, pointer, has_names, found);
        pointer.truncate(length);
    };
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| descend(&index.to_string(), item, false))
        }
        Value::Object(members) => {
            for (name, inner) in members.iter().filter(|(_, inner)| inner.is_object() || inner.is_array()) {
                let is_data =
                    DATA.contains(&&**name) || name.starts_with("x-") || name == "examples" && inner.is_array();
                if has_names || !is_data {
                    descend(name, inner, !has_names && NAMED.contains(&&**name));
                }
            }
        }
        _ => {}
    }
}

fn line_of(tree: &Node, pointer: &str) -> Option<usize> {
    let step = |node: &'_ Node, name: String| match node.as_list() {
        Some(items) => items.get(name.parse::<usize>().ok()?).cloned(),
        None => node.get(&name).cloned(),
    };
    let mut names = pointer.split('/').skip(1).map(|name| name.replace("~1", "/").replace("~0", "~"));
    Some(names.try_fold(tree.clone(), |node, name| step(&node, name))?.get("$ref")?.span.start.line)
}
