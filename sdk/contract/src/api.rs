//! What the import `apis` tells of an OpenAPI file. Every `$ref` in it has been followed.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The member under which records and parameters name an API file.
pub const SUMMARY: &str = "api_document";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Operation {
    /// Its `operationId`, unless an earlier operation has the same.
    pub id: Option<String>,
    /// In upper case.
    pub method: String,
    /// As the file writes it.
    pub path: String,
    pub tags: Vec<String>,
    /// The file's first server, if that is an absolute URL with no variable.
    pub base_url: Option<String>,
    /// The path of the file's first server, with its variables at their defaults.
    pub base_path: String,
    /// Those of the path too.
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// By status, class or `default`.
    pub responses: IndexMap<String, Response>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    /// `path`, `query`, `header` or `cookie`.
    pub place: String,
    pub required: bool,
    /// The `type` of its schema, and that of the items if it is `array`.
    pub types: Vec<String>,
    pub content: Content,
}

/// Where something is described, as JSON pointers into the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Content {
    /// What to ask for an example of.
    pub at: String,
    pub schema: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    pub required: bool,
    /// By media type.
    pub content: IndexMap<String, Content>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Response {
    /// By media type.
    pub content: IndexMap<String, Content>,
    pub required_headers: Vec<String>,
}

impl Operation {
    /// Such as `GET /parts/{id}`.
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// Its id, else its route.
    pub fn name(&self) -> String {
        self.id.clone().unwrap_or_else(|| self.route())
    }

    /// Whether `name` is its id or its route, with the method in any case.
    pub fn is_named(&self, name: &str) -> bool {
        let is_route =
            |(method, path): (&str, &str)| method.eq_ignore_ascii_case(&self.method) && path.trim() == self.path;
        self.id.as_deref() == Some(name) || name.trim().split_once(' ').is_some_and(is_route)
    }

    pub fn is_write(&self) -> bool {
        !matches!(&*self.method, "GET" | "HEAD" | "OPTIONS" | "TRACE")
    }

    /// The response that documents `status`: by its number, else by its class, else the default.
    pub fn response_to(&self, status: u16) -> Option<(&str, &Response)> {
        let keys = [status.to_string(), format!("{}XX", status / 100), "default".to_owned()];
        let find = |key: &String| self.responses.iter().find(|(own, _)| own.eq_ignore_ascii_case(key));
        keys.iter().find_map(find).map(|(key, response)| (key.as_str(), response))
    }
}
