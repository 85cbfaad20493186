//! From an operation and a test's values to a request.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use testlab_sdk::apis::Operation;
use testlab_sdk::http::Request;
use testlab_sdk::prelude::*;

use super::media;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Default, Deserialize, JsonSchema)]
pub struct Arguments {
    /// A value for each `{name}` in the path. It is encoded as one segment, and a list is joined by commas.
    pub path_params: Option<Map<String, Value>>,
    /// The query. A list repeats its name, and null is left out.
    pub query: Option<Map<String, Value>>,
    /// Request headers. A credential may be the whole value of one.
    #[serde(default)]
    pub headers: Headers,
    /// Text is sent as it is, a mapping under a form's content type as a form, and all else as JSON.
    pub body: Option<Value>,
    /// The type of the body. By default JSON if the operation takes that, else the first that it takes.
    pub content_type: Option<String>,
    /// The `Accept` header. By default, the types of the operation's 2xx responses.
    pub accept: Option<String>,
    /// Seconds for each connect, write and read; by default, the setting `default_timeout_s`.
    pub timeout: Option<Seconds>,
}

pub fn invalid(subject: &str, problems: &[String]) -> Failure {
    let message = format!("the request for {subject} is not valid, and was not sent: {}", problems.join("; "));
    Failure::authoring(message).with_code("API_REQUEST_INVALID").with_context(json!({"problems": problems}))
}

/// The test's `base_url`, else the file's.
pub fn base_url(given: Option<&str>, operation: &Operation) -> Result<String> {
    let url = given.filter(|url| !url.is_empty()).or(operation.base_url.as_deref());
    let is_absolute = |url: &str| {
        ["http://", "https://"].iter().any(|it| url.get(..it.len()).is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    let problem = match url {
        Some(url) if is_absolute(url) && !url.contains(|c: char| c == '?' || c == '#' || c.is_whitespace()) => {
            return Ok(url.trim_end_matches('/').to_owned());
        }
        Some(_) => "`base_url` must start with http:// or https://, and have no query, fragment or space",
        None => "the file's first server is no plain URL; give `base_url`",
    };
    Err(invalid(&operation.name(), &[problem.to_owned()]))
}

fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn items(value: &Value) -> impl Iterator<Item = String> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|it| !it.is_null()).map(spelled)
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn pairs(members: &Map<String, Value>) -> String {
    let pairs = members
        .iter()
        .flat_map(|(name, value)| items(value).map(|item| format!("{}={}", encoded(name), encoded(&item))));
    pairs.collect::<Vec<_>>().join("&")
}

/// The names between braces.
pub fn variables(path: &str) -> impl Iterator<Item = &str> {
    path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

impl Arguments {
    /// `path` is the operation's, or its end. The error lists every problem, and quotes no value.
    pub fn request(&self, operation: &Operation, base_url: &str, path: &str) -> Result<Request, Vec<String>> {
        let (empty, mut problems) = (Map::new(), Vec::new());
        let (path_params, query) = (self.path_params.as_ref().unwrap_or(&empty), self.query.as_ref().unwrap_or(&empty));
        let mut url = format!("{base_url}{}", filled(path, path_params, &mut problems));
        url.extend(Some(pairs(query)).filter(|query| !query.is_empty()).map(|query| format!("?{query}")));
        let mut request =
            Request::new(&operation.method, url).headers(&self.headers).timeout(self.timeout).follow_redirects(false);
        let of_success = operation.responses.iter().filter(|(status, _)| status.starts_with('2'));
        let types: IndexMap<&str, ()> =
            of_success.flat_map(|(_, it)| it.content.keys()).map(|it| (it.as_str(), ())).collect();
        let usual =
            (request.header_value("accept").is_none()).then(|| types.into_keys().collect::<Vec<_>>().join(", "));
        request = request.headers(self.accept.clone().or(usual).filter(|it| !it.is_empty()).map(|it| ("Accept", it)));
        match &self.body {
            Some(body) => request = self.with_body(request, operation, body),
            None if operation.body.as_ref().is_some_and(|body| body.required) => {
                problems.push("it needs a body".to_owned())
            }
            None => {}
        }

        for parameter in operation.parameters.iter().filter(|parameter| parameter.required) {
            let is_given = match &*parameter.place {
                "query" => query.get(&parameter.name).is_some_and(|value| items(value).next().is_some()),
                // OpenAPI says to ignore these three as parameters.
                "header"
                    if ["accept", "content-type", "authorization"].contains(&&*parameter.name.to_ascii_lowercase()) =>
                {
                    true
                }
                "header" => request.header_value(&parameter.name).is_some(),
                "cookie" => request.header_value("cookie").is_some(),
                _ => true,
            };
            problems.extend(
                (!is_given).then(|| format!("it needs the {} parameter `{}`", parameter.place, parameter.name)),
            );
        }
        let values =
            path_params.iter().chain(query).flat_map(|(name, value)| items(value).map(move |item| (name, item)));
        let headers = request.headers.iter().map(|(name, value)| (name, value.clone()));
        let broken = values.chain(headers).filter(|(_, value)| value.contains(['\r', '\n', '\0']));
        problems.extend(broken.map(|(name, _)| format!("`{name}` has a line break or a NUL")));
        if problems.is_empty() { Ok(request) } else { Err(problems) }
    }

    fn with_body(&self, request: Request, operation: &Operation, body: &Value) -> Request {
        let documented = operation.body.as_ref().map_or(media::JSON, |body| media::preferred(&body.content));
        let media_type =
            request.header_value("content-type").or(self.content_type.as_deref()).unwrap_or(documented).to_owned();
        let text = match body {
            Value::Object(fields) if media::essence(&media_type) == FORM => pairs(fields),
            other => spelled(other),
        };
        request.header("Content-Type", media_type).body(text)
    }
}

fn filled(path: &str, values: &Map<String, Value>, problems: &mut Vec<String>) -> String {
    let mut filled = if path.is_empty() || path.starts_with('/') { path.to_owned() } else { format!("/{path}") };
    for name in variables(path) {
        let segment =
            values.get(name).map(|value| items(value).map(|item| encoded(&item)).collect::<Vec<_>>().join(","));
        match segment.as_deref() {
            None => problems.push(format!("it needs the path parameter `{name}`")),
            Some("" | "." | "..") => problems.push(format!("the path parameter `{name}` is empty or only dots")),
            Some(segment) => filled = filled.replace(&format!("{{{name}}}"), segment),
        }
    }
    let strays = values.keys().filter(|name| variables(path).all(|known| known != *name));
    problems.extend(strays.map(|name| format!("the path has no parameter `{name}`")));
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(arguments: Value) -> Result<Request, Vec<String>> {
        let parameter =
            |name, place| json!({"name": name, "place": place, "required": true, "types": [], "content": {"at": ""}});
        let content = |media_type: &str| json!({media_type: {"at": ""}});
        let operation: Operation = serde_json::from_value(json!({
            "method": "PUT", "path": "/parts/{id}", "tags": [], "base_path": "",
            "parameters": [parameter("page", "query"), parameter("X-Site", "header")],
            "body": {"required": true, "content": content(FORM)},
            "responses": {"200": {"content": content("text/csv"), "required_headers": []}},
        }))
        .unwrap();
        serde_json::from_value::<Arguments>(arguments).unwrap().request(&operation, "http://api.test", &operation.path)
    }

    #[test]
    fn values_stay_values_in_the_path_the_query_and_a_form() {
        let request = request(json!({
            "path_params": {"id": ["a/b?", true]}, "query": {"page": [1, "x y&"], "none": null},
            "headers": {"x-site": "s"}, "body": {"name": "ä=1"},
        }))
        .unwrap();
        assert_eq!(request.url, "http://api.test/parts/a%2Fb%3F,true?page=1&page=x%20y%26");
        assert_eq!(request.body.as_deref(), Some(&b"name=%C3%A4%3D1"[..]));
        assert_eq!(
            [request.header_value("accept"), request.header_value("content-type")],
            [Some("text/csv"), Some(FORM)]
        );
    }

    #[test]
    fn every_problem_is_listed_at_once() {
        let problems = request(json!({"path_params": {"id": "..", "idd": 1}, "query": {"q": "a\nb"}})).unwrap_err();
        let named =
            ["`id` is empty", "no parameter `idd`", "needs a body", "`page`", "`X-Site`", "`q` has a line break"];
        assert!(
            problems.len() == named.len() && problems.iter().zip(named).all(|(it, want)| it.contains(want)),
            "{problems:?}"
        );
    }
}
