//! An OpenAPI 3.0 or 3.1 file: its operations, its schemas as JSON Schema, and its examples. Nothing here does I/O.
//!
//! The file is kept as plain JSON. Typed models of OpenAPI know one version each, and refuse files that are in use.

mod example;
mod operations;
mod parse;
mod references;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use parking_lot::Mutex;
use serde_json::{Value, json};
use testlab_contract::api::{Operation, SUMMARY};
use testlab_language::{did_you_mean, suggestion, text};

pub use example::example_of_schema;
pub use parse::Syntax;
pub use schema::Schema;

const MOST_SUGGESTIONS: usize = 3;

#[derive(Debug)]
pub struct Api {
    pub id: String,
    document: Arc<Value>,
    summary: Value,
    operations: Vec<Operation>,
    /// By JSON pointer, and by whether they are read for a request.
    schemas: Mutex<HashMap<(String, bool), Arc<Schema>>>,
}

impl Api {
    /// Each error goes on from the file's name, and gives the place.
    pub fn read(id: &str, bytes: &[u8], syntax: Syntax) -> Result<Self, Vec<String>> {
        let (document, tree) = parse::parse(bytes, syntax).map_err(|fault| vec![fault])?;
        check_version(&document).map_err(|fault| vec![fault])?;
        references::check(&document, tree.as_ref())?;
        let summary = json!({SUMMARY: {
            "id": id,
            "openapi": document["openapi"],
            "title": document["info"]["title"].as_str().unwrap_or_default(),
            "version": document["info"].get("version").map(text).unwrap_or_default(),
            "sha256": hex::encode(digest(&SHA256, bytes)),
        }});
        let operations = operations::read(&document).map_err(|fault| vec![fault])?;
        Ok(Self { id: id.to_owned(), document: Arc::new(document), summary, operations, schemas: Mutex::default() })
    }

    pub fn document(&self) -> &Arc<Value> {
        &self.document
    }

    /// What stands for the file in the store and in every record.
    pub fn summary(&self) -> &Value {
        &self.summary
    }

    /// In the file's order.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// The position of the operation with this id or route. The error is a whole message.
    pub fn position_of(&self, name: &str) -> Result<usize, String> {
        let by_id = self.operations.iter().position(|operation| operation.id.as_deref() == Some(name));
        by_id.or_else(|| self.operations.iter().position(|operation| operation.is_named(name))).ok_or_else(|| {
            let mut known: Vec<String> = self.operations.iter().flat_map(|it| [it.name(), it.route()]).collect();
            let closest = || {
                let found = did_you_mean(name, known.iter().map(String::as_str))?.to_owned();
                known.retain(|other| *other != found);
                Some(format!("`{found}`"))
            };
            let close: Vec<String> = std::iter::from_fn(closest).take(MOST_SUGGESTIONS).collect();
            let remedy = match close.join(" or ") {
                none if none.is_empty() => "write an `operationId`, or a method and a path as in the file".to_owned(),
                names => format!("did you mean {names}?"),
            };
            format!("the API `{}` has no operation `{name}`; {remedy}", self.id)
        })
    }

    /// The schema at a JSON pointer, with all that it refers to.
    pub fn schema_at(&self, pointer: &str) -> Result<Arc<Schema>, String> {
        let is_request = pointer.split('/').any(|step| matches!(step, "requestBody" | "requestBodies" | "parameters"));
        self.schema((pointer.to_owned(), is_request))
    }

    fn schema(&self, key: (String, bool)) -> Result<Arc<Schema>, String> {
        if let Some(known) = self.schemas.lock().get(&key) {
            return Ok(Arc::clone(known));
        }
        let schema =
            Schema::extract(&self.document, &key.0, key.1).map_err(|why| format!("in the API `{}`, {why}", self.id))?;
        Ok(Arc::clone(self.schemas.lock().entry(key).or_insert(Arc::new(schema))))
    }

    /// One of `components.schemas`. A request need not have its `readOnly` properties, nor a response its `writeOnly` ones.
    pub fn schema_named(&self, name: &str, is_request: bool) -> Result<Arc<Schema>, String> {
        let all = &self.document["components"]["schemas"];
        if all.get(name).is_none() {
            let hint = suggestion(name, all.as_object().into_iter().flatten().map(|(known, _)| known.as_str()));
            return Err(format!("the API `{}` has no `{name}` under `components.schemas`{hint}", self.id));
        }
        self.schema((references::below("/components/schemas", name), is_request))
    }

    /// The file's example of the parameter or media type at a JSON pointer, else one made from its schema.
    pub fn example_at(&self, pointer: &str) -> Value {
        example::of(&self.document, pointer)
    }
}

fn check_version(document: &Value) -> Result<(), String> {
    if document.get("swagger").is_some() {
        return Err("is Swagger 2.0, by its member `swagger`; convert it to OpenAPI 3, as with swagger2openapi".into());
    }
    let Some(version) = document.get("openapi") else {
        return Err("is no OpenAPI document, as it has no member `openapi` at its top".to_owned());
    };
    let is_of = |minor: &str| version.as_str().is_some_and(|version| version.starts_with(minor));
    let contents: &[&str] = match () {
        () if is_of("3.0.") => &["paths"],
        () if is_of("3.1.") => &["paths", "webhooks", "components"],
        () => return Err(format!("has `openapi: {}`; only 3.0.x and 3.1.x are read, as in `3.0.3`", text(version))),
    };
    match [&["info"], contents].into_iter().find(|keys| !keys.iter().any(|key| document[key].is_object())) {
        Some(keys) => Err(format!("has no mapping `{}` at its top; add one", keys.join("` or `"))),
        None => Ok(()),
    }
}
