//! The steps that call one operation.

use testlab_dataspace::dataplane::DataPlaneChoice;
use testlab_sdk::apis::{Api, Operation};
use testlab_sdk::contract::annotation::Omission;
use testlab_sdk::http::Request;
use testlab_sdk::prelude::*;

use super::answer::Answer;
use super::expect::{self, Expect};
use super::journal;
use super::request::{Arguments, base_url, invalid};

#[derive(Deserialize, JsonSchema)]
struct Call {
    /// The API file, as `${{ env.apis.ID }}`.
    api: Api,
    /// An `operationId`, or a method and a path as the file writes it.
    #[schemars(transform = mark::operation())]
    operation: String,
    #[serde(flatten)]
    arguments: Arguments,
    /// A status, a class such as `4XX`, `success` or `error`. Any other answer fails the step.
    #[serde(default)]
    #[schemars(with = "expect::Written")]
    expect: Option<Expect>,
}

impl Call {
    fn send(&self, operation: &Operation, request: Result<Request, Vec<String>>) -> Result<Answer> {
        let name = operation.name();
        let reply = request.map_err(|problems| invalid(&name, &problems))?.send()?;
        let mut answer = Answer { expect: self.expect, ..Answer::of(&reply, &self.api, operation)? };
        journal::add(&answer)?;
        match answer.expect.take().filter(|expect| !expect.fits(reply.status)) {
            None => Ok(answer),
            Some(expect) => Err(Failure::sut(format!("{name} answered {}, and {expect} was expected", reply.status))
                .with_code("API_STATUS_UNEXPECTED")
                .with_context(json!({"operation": name, "status": reply.status, "expect": expect}))),
        }
    }
}

/// Calls one operation of an API file. It follows no redirect, and any status passes unless `expect` says otherwise.
#[derive(Deserialize, JsonSchema)]
pub struct ApiRequest {
    #[serde(flatten)]
    call: Call,
    /// Where the API is. By default the file's first server, if that is an absolute URL with no variable.
    base_url: Option<String>,
}

impl Step for ApiRequest {
    const ID: &str = "labs/http/api_request";
    type Output = Answer;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Answer> {
        let operation = self.call.api.operation(&self.call.operation)?;
        let base_url = base_url(self.base_url.as_deref(), &operation)?;
        self.call.send(&operation, self.call.arguments.request(&operation, &base_url, &operation.path))
    }
}

/// Calls one operation of an API file through a data plane, as `labs/http/api_request` does directly.
#[derive(Deserialize, JsonSchema)]
pub struct DataPlaneApiRequest {
    #[serde(flatten)]
    call: Call,
    #[serde(flatten)]
    plane: DataPlaneChoice,
    /// The start of the operation's path that the asset's address has already. By default, the path of the first server.
    base_path: Option<String>,
}

impl Step for DataPlaneApiRequest {
    const ID: &str = "labs/connector/dataplane/api_request";
    type Output = Answer;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http]).omission(Omission {
            message: "no earlier step of this test outputs a data plane; negotiate one first, or give `dataplane_url`"
                .to_owned(),
            unless_written: vec!["dataplane_url".to_owned()],
            unless_output: Some("dataplane_url".to_owned()),
        })
    }

    fn run(mut self) -> Result<Answer> {
        let (operation, plane) = (self.call.api.operation(&self.call.operation)?, self.plane.resolve()?);
        let base_path = format!("/{}", self.base_path.as_ref().unwrap_or(&operation.base_path).trim_matches('/'));
        let rest = operation.path.strip_prefix(&base_path).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let headers = &mut self.call.arguments.headers.0;
        if !headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
            headers
                .extend(plane.token.filter(|token| !token.is_empty()).map(|token| ("Authorization".to_owned(), token)));
        }
        let request =
            self.call.arguments.request(&operation, plane.url.trim_end_matches('/'), rest.unwrap_or(&operation.path));
        self.call.send(&operation, request)
    }
}
