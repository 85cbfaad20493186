use testlab_sdk::apis::{Api, Operation};
use testlab_sdk::contract::foreign_json;
use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;

use super::expect::Expect;
use super::media;

const MOST_BYTES: usize = 10 << 20;

/// The answer to one operation.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// The reply's status.
    pub status_code: u16,
    /// Its body: parsed if it is JSON by its type, else text; null if it is empty.
    #[serde(default, alias = "body")]
    pub response_body: Json,
    /// Its headers.
    #[serde(default, alias = "headers")]
    pub response_headers: IndexMap<String, String>,
    /// What was called.
    #[serde(default)]
    pub operation: Option<Called>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub expect: Option<Expect>,
    /// The body is text, though its type says JSON.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schemars(description = "Present if the body is not the JSON that its type promises.")]
    pub is_malformed: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Called {
    /// The API's id.
    pub api: String,
    /// The `operationId`.
    pub id: Option<String>,
    /// In upper case.
    pub method: String,
    /// As the file writes it.
    pub path: String,
}

impl Called {
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

impl Answer {
    pub fn of(reply: &Reply, api: &Api, operation: &Operation) -> Result<Self> {
        api.exercised(operation, reply.status)?;
        if reply.body.len() > MOST_BYTES {
            let message =
                format!("the answer to {} has {} bytes, and may have 10 MiB", operation.name(), reply.body.len());
            return Err(Failure::sut(message).with_code("RESPONSE_TOO_LARGE"));
        }
        let mut response_headers = IndexMap::<String, String>::new();
        for (name, value) in &reply.headers {
            response_headers
                .entry(name.to_ascii_lowercase())
                .and_modify(|all| *all += &format!(", {value}"))
                .or_insert(value.clone());
        }
        let (text, is_json) = (reply.text(), reply.header("content-type").is_some_and(media::is_json));
        let document = text.trim_start_matches('\u{feff}');
        // The lenient parser also takes `NaN`, which is no JSON.
        let is_strict = is_json && serde_json::from_str::<Json>(document).is_ok();
        let parsed = is_strict.then(|| foreign_json::parse(document).ok()).flatten();
        let is_malformed = is_json && parsed.is_none() && !text.is_empty();
        let body = parsed.unwrap_or_else(|| if text.is_empty() { Value::Null } else { text.into() });
        let Operation { id, method, path, .. } = operation.clone();
        let operation = Some(Called { api: api.id().to_owned(), id, method, path });
        Ok(Self {
            status_code: reply.status,
            response_body: as_json(&body),
            response_headers,
            operation,
            expect: None,
            is_malformed,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.response_headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The JSON `null` is a body too, which only its length tells from none.
    pub fn has_body(&self) -> bool {
        match self.response_body.as_str() {
            "null" => {
                self.header("content-length") == Some("4") && self.header("content-type").is_some_and(media::is_json)
            }
            body => body != "\"\"",
        }
    }

    pub fn name(&self) -> String {
        self.operation.as_ref().map(|called| called.id.clone().unwrap_or_else(|| called.route())).unwrap_or_default()
    }
}

pub fn as_json(value: &Value) -> Json {
    serde_json::from_str(&value.to_string()).unwrap_or_default()
}
