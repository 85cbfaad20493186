//! The operations of a file whose `$ref`s are sound.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;
use testlab_contract::api::{Body, Content, Operation, Parameter, Response};
use testlab_language::text;

use crate::references::{below, follow};

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
/// A few `$ref`s can stand for any number of parameters and responses.
const MOST_PARTS: usize = 500_000;

/// A part of the file, after its `$ref`s.
#[derive(Clone)]
struct Part<'d> {
    document: &'d Value,
    pointer: String,
    value: &'d Value,
}

impl<'d> Part<'d> {
    fn get(&self, name: &str) -> Option<Self> {
        let (pointer, value) = follow(self.document, &below(&self.pointer, name)).ok()?;
        Some(Self { document: self.document, pointer, value })
    }

    /// The members or items of the member `name`.
    fn each(&self, name: &str) -> Vec<(String, Self)> {
        let Some(all) = self.get(name) else { return Vec::new() };
        let keys = all.value.as_object().into_iter().flatten().map(|(key, _)| key.clone());
        let keys = keys.chain((0..all.value.as_array().map_or(0, Vec::len)).map(|index| index.to_string()));
        keys.filter_map(|key| all.get(&key).map(|part| (key, part))).collect()
    }

    fn text(&self, name: &str) -> String {
        self.value.get(name).map(text).unwrap_or_default().into_owned()
    }

    fn as_content(&self) -> Content {
        let mut content = Content::default();
        content.schema = self.value.get("schema").filter(|it| !it.is_null()).map(|_| below(&self.pointer, "schema"));
        content.at.clone_from(&self.pointer);
        content
    }

    fn contents(&self) -> IndexMap<String, Content> {
        self.each("content").into_iter().map(|(media_type, part)| (media_type, part.as_content())).collect()
    }
}

pub(crate) fn read(document: &Value) -> Result<Vec<Operation>, String> {
    let (mut operations, mut ids, mut parts) = (Vec::new(), HashSet::new(), 0);
    let (base_url, base_path) = server(&document["servers"][0]);
    let paths = Part { document, pointer: String::new(), value: document }.each("paths");
    for (path, item) in paths.iter().filter(|(path, _)| !path.starts_with("x-")) {
        let methods = item.value.as_object().into_iter().flatten().filter(|(key, _)| METHODS.contains(&key.as_str()));
        for (method, written) in methods.filter_map(|(method, _)| Some((method, item.get(method)?))) {
            let mut operation = operation(item, &written);
            operation.id = operation.id.filter(|id| ids.insert(id.clone()));
            (operation.method, operation.path) = (method.to_ascii_uppercase(), path.clone());
            (operation.base_url, operation.base_path) = (base_url.clone(), base_path.clone());
            let of_responses: usize =
                operation.responses.values().map(|it| 1 + it.content.len() + it.required_headers.len()).sum();
            parts += 1
                + operation.parameters.len()
                + of_responses
                + operation.body.as_ref().map_or(0, |it| it.content.len());
            if parts > MOST_PARTS {
                return Err(format!(
                    "has more than {MOST_PARTS} parameters and responses, by `{path}`; leave some out"
                ));
            }
            operations.push(operation);
        }
    }
    Ok(operations)
}

fn operation(item: &Part<'_>, written: &Part<'_>) -> Operation {
    let mut operation = Operation::default();
    operation.id = Some(written.text("operationId")).filter(|id| !id.is_empty());
    operation.tags = written.value["tags"].as_array().into_iter().flatten().map(|tag| text(tag).into_owned()).collect();
    let all = [item, written].into_iter().flat_map(|part| part.each("parameters")).map(|(_, part)| parameter(&part));
    let merged: IndexMap<_, _> = all.map(|it| ((it.name.clone(), it.place.clone()), it)).collect();
    operation.parameters = merged.into_values().collect();
    operation.body = written.get("requestBody").map(|part| {
        let mut body = Body::default();
        (body.required, body.content) = (part.value["required"] == true, part.contents());
        body
    });
    let responses = written.each("responses").into_iter().filter(|(status, _)| !status.starts_with("x-"));
    operation.responses = responses.map(|(status, part)| (status, response(&part))).collect();
    operation
}

fn parameter(part: &Part<'_>) -> Parameter {
    let mut parameter = Parameter::default();
    (parameter.name, parameter.place) = (part.text("name"), part.text("in"));
    parameter.required = part.value["required"] == true || parameter.place == "path";
    let schema = part.get("schema");
    let items = schema.as_ref().and_then(|schema| schema.get("items"));
    parameter.types =
        schema.iter().chain(&items).map(|schema| crate::example::type_of(schema.value).to_owned()).collect();
    parameter.content = part.as_content();
    parameter
}

fn response(part: &Part<'_>) -> Response {
    let mut response = Response::default();
    let is_required = |(name, header): &(String, Part<'_>)| {
        header.value["required"] == true && !name.eq_ignore_ascii_case("content-type")
    };
    response.required_headers = part.each("headers").into_iter().filter(is_required).map(|(name, _)| name).collect();
    response.content = part.contents();
    response
}

/// The URL if it can be used as it is, and its path.
fn server(server: &Value) -> (Option<String>, String) {
    let written = server["url"].as_str().unwrap_or_default().trim();
    let is_usable = ["http://", "https://"].iter().any(|it| written.starts_with(it)) && !written.contains('{');
    let variables = server["variables"].as_object().into_iter().flatten();
    let url = variables
        .fold(written.to_owned(), |url, (name, it)| url.replacen(&format!("{{{name}}}"), &text(&it["default"]), 1));
    let after_scheme = url.split_once("://").map_or(&*url, |(_, rest)| rest);
    let path = after_scheme.find('/').map_or("", |start| &after_scheme[start..]);
    (is_usable.then(|| written.to_owned()), path.trim_end_matches('/').to_owned())
}
