//! The built-in `http/http_request` step.

use testlab_sdk::contract::Caution;
use testlab_sdk::prelude::*;

#[cfg(test)]
mod tests;

testlab_sdk::export! { name: "http", summary: "Plain HTTP.", steps: [HttpRequest] }

/// Sends one HTTP request. Any status passes. The output is the reply's body: parsed if its content type starts with
/// `application/json`, else as text. Paths find the members of a `+json` reply too.
#[derive(Deserialize, JsonSchema)]
struct HttpRequest {
    /// An http or https URL; with `service`, it may be a path that starts with `/`.
    url: String,
    /// The method, in any case.
    #[schemars(extend("default" = "GET"))]
    method: String,
    /// Request headers. A credential may be the whole value of one, and redirects are then not followed.
    #[serde(default)]
    headers: Headers,
    /// If not empty, replaces the URL's own query.
    #[serde(default)]
    query_params: IndexMap<String, String>,
    /// Text is sent as it is, with no content type; any other value is sent as JSON.
    body: Option<Json>,
    /// Seconds for each connect, write and read; by default, the setting `default_timeout_s`.
    timeout: Option<Seconds>,
    /// A service of the TCK, whose credentials are added and whose address completes a path.
    service: Option<Service>,
}

impl Step for HttpRequest {
    const ID: &str = "http/http_request";
    type Output = ReplyBody;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http]).caution(Caution {
            message: "`query_params` replaces the query in `url`; write all of the query in one of them".into(),
            written: Some("query_params".into()),
            containing: Some(("url".into(), "?".into())),
            ..Caution::default()
        })
    }

    fn run(self) -> Result<ReplyBody> {
        let mut request = http::Request::new(&self.method, self.address()).headers(self.headers.0);
        for (name, value) in &self.query_params {
            request = request.query(name, value);
        }
        if let Some(body) = self.body {
            request = match body.text() {
                Some(text) => request.body(text),
                None => request.json(&body),
            };
        }
        if let Some(service) = self.service {
            request = request.service(service.name);
        }
        Ok(ReplyBody::of(&request.timeout(self.timeout).discard_body().send()?))
    }
}

impl HttpRequest {
    /// The whole URL, without its query if `query_params` replaces that.
    fn address(&self) -> String {
        let url = match self.url.split_once(['?', '#']) {
            Some((before, _)) if !self.query_params.is_empty() => before,
            _ => &self.url,
        };
        match &self.service {
            Some(service) if url.starts_with('/') => format!("{}{url}", service.base_url.trim_end_matches('/')),
            _ => url.to_owned(),
        }
    }
}
