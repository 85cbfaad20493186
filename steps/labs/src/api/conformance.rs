//! Whether an answer is one that its operation documents.

use testlab_sdk::apis::{Api, Operation, Response};
use testlab_sdk::prelude::*;
use testlab_sdk::schemas::Schema;

use super::answer::Answer;
use super::expect::Expect;
use super::media;
use super::problem::{self, Problem};

/// The checks that could be made, and their problems.
pub fn judge(
    api: &Api,
    operation: &Operation,
    answer: &Answer,
    expect: Option<Expect>,
) -> Result<(Vec<&'static str>, Vec<Problem>)> {
    let (status, response) = (answer.status_code, operation.response_to(answer.status_code));
    let mut problems = Vec::new();
    if response.is_none() {
        let known = operation.responses.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        problems.push(Problem::new(
            "status",
            format!("{} does not document the status {status}, only {known}", operation.name()),
        ));
    }
    let unexpected = expect.filter(|expect| !expect.fits(status));
    problems.extend(
        unexpected.map(|expect| Problem::new("expect", format!("the status is {status}, and {expect} was expected"))),
    );
    let Some((_, response)) = response else { return Ok((vec!["status", "expect"], problems)) };
    problems.extend(of_content(api, operation, response, answer)?);
    let missing = response.required_headers.iter().filter(|name| answer.header(name).is_none());
    problems.extend(missing.map(|name| Problem::new("headers", format!("the required header `{name}` is missing"))));
    Ok((vec!["status", "expect", "content_type", "body", "headers"], problems))
}

fn of_content(api: &Api, operation: &Operation, response: &Response, answer: &Answer) -> Result<Vec<Problem>> {
    let (status, documented) = (answer.status_code, media::listed(&response.content));
    let of_type = |message: String| Ok(vec![Problem::new("content_type", message)]);
    let media_type = match (answer.has_body(), answer.header("content-type")) {
        (false, _) if documented.is_empty() || operation.method == "HEAD" || status == 204 => return Ok(Vec::new()),
        (false, _) => return of_type(format!("there is no body, and {documented} is documented for {status}")),
        (true, _) if documented.is_empty() => {
            return of_type(format!("there is a body, and none is documented for {status}"));
        }
        (true, None) => return of_type(format!("the body has no Content-Type, and {documented} is documented")),
        (true, Some(media_type)) => media_type,
    };
    let Some(content) = media::documented(&response.content, media_type) else {
        return of_type(format!(
            "the body is {}, and only {documented} is documented for {status}",
            media::essence(media_type)
        ));
    };
    let of_body = |schema| Problem::of_schema("body", "the body", Schema::OfApi(api, schema), &answer.response_body);
    let is_listed = response.content.keys().any(|known| media::essence(known) == media::essence(media_type));
    match content.schema.as_deref() {
        _ if answer.is_malformed => Ok(vec![Problem::new("body", "the body is not the JSON that its type promises")]),
        Some(schema) if media::is_json(media_type) => of_body(schema),
        // Generators write `*/*` for JSON, and a login page would fit that too.
        Some(schema) if !is_listed && !of_body(schema)?.is_empty() => {
            let reason = format!("the body is {}, so it was not held against its schema", media::essence(media_type));
            Ok(Vec::from_iter(problem::unsound("body", &reason)))
        }
        _ => Ok(Vec::new()),
    }
}
