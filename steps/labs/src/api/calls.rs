//! Whether the calls that a mock got are ones that its API file documents.

use testlab_sdk::apis::{Api, Operation, Parameter};
use testlab_sdk::contract::MockRole;
use testlab_sdk::mocks::{InboundCall, LoggedCall};
use testlab_sdk::prelude::*;
use testlab_sdk::schemas::Schema;

use super::problem::{self, Problem};
use super::{media, mock};

/// The template of the calls that are for no operation.
pub const ELSEWHERE: &str = "/{*}";

/// Checks every call that the `labs/mock/api_from_spec` of an API has got: its path, its parameters and its body. It
/// fails if there was none.
#[derive(Deserialize, JsonSchema)]
pub struct ApiCalls {
    /// The API file, as `${{ env.apis.ID }}`.
    api: Api,
    /// The operations that must each have been called.
    #[serde(default)]
    #[schemars(transform = mark::operation())]
    operations: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether there is no problem.
    passed: bool,
    /// How many calls there were.
    calls: usize,
    /// What is wrong.
    problems: Vec<Problem>,
}

impl Step for ApiCalls {
    const ID: &str = "labs/validate/api_calls";
    type Output = Verdict;

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(MockRole::Lookup).makes_checks()
    }

    fn run(self) -> Result<Verdict> {
        let (api, mut all, mut count) = (&self.api, Vec::new(), 0);
        if mocks::find("GET", &(mock::root(api) + ELSEWHERE))?.is_none() {
            return Err(Failure::authoring(format!(
                "the API `{}` has no mock; open one with `labs/mock/api_from_spec`",
                api.id()
            )));
        }
        self.operations.iter().try_for_each(|name| api.operation(name).map(drop))?;
        for operation in api.operations()?.iter().filter(|operation| mock::is_served(operation)) {
            let (name, calls) =
                (operation.name(), mocks::calls(&operation.method, &(mock::root(api) + &operation.path))?);
            let mut found = Vec::new();
            // A call with another method is logged here too, and is judged where it belongs.
            for LoggedCall { call, refused } in calls.iter().filter(|it| it.call.method == operation.method) {
                let own = refused
                    .as_ref()
                    .map_or_else(|| problems(api, operation, call), |it| Ok(vec![Problem::new("call", it)]))?;
                if own.is_empty() {
                    api.exercised(operation, mock::chosen(api, operation)?.0)?;
                }
                found.extend(own);
                count += 1;
            }
            let is_due = self.operations.iter().any(|name| operation.is_named(name));
            found.extend((is_due && calls.is_empty()).then(|| Problem::new("call", "it was never called")));
            if is_due || !calls.is_empty() {
                problem::record(&name, found.iter().map(|problem| &problem.message));
            }
            all.extend(found.into_iter().map(|problem| Problem { operation: Some(name.clone()), ..problem }));
        }
        let mut others = Vec::new();
        for method in mock::METHODS {
            others.extend(
                mocks::calls(method, &(mock::root(api) + ELSEWHERE))?
                    .iter()
                    .map(|it| Problem::new("calls", stray(api, &it.call))),
            );
        }
        count += others.len();
        others.extend((count == 0).then(|| Problem::new("calls", "the mock was never called")));
        problem::record_each(&["calls"], &others);
        all.extend(others);
        Ok(Verdict { passed: all.is_empty(), calls: count, problems: all })
    }
}

pub fn stray(api: &Api, call: &InboundCall) -> String {
    format!(
        "the API has no operation {} {}",
        call.method,
        call.path.strip_prefix(&mock::root(api)).unwrap_or(&call.path)
    )
}

pub fn problems(api: &Api, operation: &Operation, call: &InboundCall) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for parameter in &operation.parameters {
        let name = format!("the {} parameter `{}`", parameter.place, parameter.name);
        // The host leaves an encoded slash in a path as it is.
        let whole = |text: &str| if parameter.place == "path" { text.replace("%2F", "/") } else { text.to_owned() };
        let texts: Vec<_> = texts_of(parameter, api, operation, call).into_iter().map(whole).collect();
        let is_object = |kind: &String| kind == "object";
        if texts.is_empty() && parameter.required && !parameter.types.first().is_some_and(is_object) {
            problems.push(Problem::new("parameters", format!("{name} is missing")));
        }
        let Some(schema) = parameter.content.schema.as_ref().filter(|_| !parameter.types.iter().any(is_object)) else {
            continue;
        };
        for readings in values(&parameter.types, &texts) {
            let judge = |value| Problem::of_schema("parameters", &name, Schema::OfApi(api, schema), value);
            let found = readings.iter().map(judge).collect::<Result<Vec<_>>>()?;
            problems.extend(found.into_iter().min_by_key(Vec::len).unwrap_or_default());
        }
    }
    problems.extend(of_body(api, operation, call)?);
    Ok(problems)
}

fn header<'c>(call: &'c InboundCall, name: &str) -> Option<&'c str> {
    call.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

fn texts_of<'c>(parameter: &Parameter, api: &Api, operation: &Operation, call: &'c InboundCall) -> Vec<&'c str> {
    let name = parameter.name.as_str();
    match &*parameter.place {
        "query" => call.query.iter().filter(|(own, _)| own == name).map(|(_, value)| value.as_str()).collect(),
        "header" => Vec::from_iter(header(call, name)),
        "cookie" => {
            let cookies = header(call, "cookie").into_iter().flat_map(|all| all.split(';'));
            cookies.filter_map(|cookie| cookie.trim().strip_prefix(name)?.strip_prefix('=')).collect()
        }
        _ => {
            let (path, variable) =
                (call.path.strip_prefix(&mock::root(api)).unwrap_or_default(), format!("{{{name}}}"));
            let value = |(part, segment): (&str, &'c str)| {
                let (before, after) = part.split_once(&variable)?;
                Some(segment.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or(segment))
            };
            operation.path.split('/').zip(path.split('/')).filter_map(value).collect()
        }
    }
}

/// Each value that was sent, with the ways to read it, of which one must fit. All are sent as text.
fn values(types: &[String], texts: &[String]) -> Vec<Vec<Value>> {
    let parsed = |text: &str| {
        serde_json::from_str(text)
            .ok()
            .filter(|it: &Value| it.is_number() || it.is_boolean())
            .unwrap_or_else(|| text.into())
    };
    let lists = |items: Vec<&str>| [items.iter().copied().map(parsed).collect(), Value::from(items)];
    match (types.first().map(String::as_str), texts) {
        (_, []) => Vec::new(),
        (Some("array"), [one]) => vec![[lists(one.split(',').collect()), lists(vec![one])].concat()],
        (Some("array"), several) => vec![lists(several.iter().map(String::as_str).collect()).into()],
        (_, each) => each.iter().map(|text| vec![parsed(text), text.as_str().into()]).collect(),
    }
}

fn is_unparsed(call: &InboundCall) -> bool {
    call.body.as_str().is_some_and(|text| header(call, "content-length") == Some(&text.len().to_string()))
}

fn of_body(api: &Api, operation: &Operation, call: &InboundCall) -> Result<Vec<Problem>> {
    let one = |message: String| Ok(vec![Problem::new("body", message)]);
    let has_body = header(call, "content-length")
        .map_or(header(call, "transfer-encoding").is_some() || call.body != json!({}) && !call.body.is_null(), |it| {
            it != "0"
        });
    let documented = match &operation.body {
        Some(body) if has_body => &body.content,
        Some(body) if body.required => return one("the body is missing".to_owned()),
        None if has_body => return one("there is a body, and none is documented".to_owned()),
        _ => return Ok(Vec::new()),
    };
    let media_type = header(call, "content-type").unwrap_or("of no type");
    match media::documented(documented, media_type).map(|content| content.schema.as_deref()) {
        None => one(format!(
            "the body is {}, and only {} is documented",
            media::essence(media_type),
            media::listed(documented)
        )),
        // The host gives text that does not parse as it came, so it is as long as the body.
        Some(_) if media::is_json(media_type) && is_unparsed(call) => {
            one("the body is not the JSON that its type promises".to_owned())
        }
        Some(Some(schema)) if media::is_json(media_type) => {
            Problem::of_schema("body", "the body", Schema::OfApi(api, schema), &call.body)
        }
        Some(_) => Ok(Vec::new()),
    }
}
