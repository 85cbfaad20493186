use testlab_sdk::apis::Api;
use testlab_sdk::prelude::*;
use testlab_sdk::rules;

use super::answer::Answer;
use super::expect::{self, Expect};
use super::problem::{self, Problem};
use super::{conformance, journal};

const PUBLISHED: [&str; 4] = ["status_code", "response_body", "response_headers", "operation"];

/// Checks an answer against its operation: the status, `expect`, the media type, the body's schema and the required
/// headers. Under `validate` it reads its step's output, or with `input: response` any step's reply.
#[derive(Deserialize, JsonSchema)]
pub struct ApiResponse {
    /// The answer. By default, the last one that an API step of this test output.
    input: Option<Json>,
    /// The API file. By default, the answer's own.
    api: Option<Api>,
    /// The operation. By default, the answer's own.
    #[schemars(transform = mark::operation())]
    operation: Option<String>,
    /// A status, a class such as `4XX`, `success` or `error`.
    #[serde(default)]
    #[schemars(with = "expect::Written")]
    expect: Option<Expect>,
    /// The answer came through a data plane, whose own 401, 403, 502 and 504 are not the API's.
    #[serde(default)]
    data_plane: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether there is no problem.
    passed: bool,
    /// The answer's status.
    status_code: u16,
    /// The operation's id, else its method and path.
    operation: String,
    /// What is wrong.
    problems: Vec<Problem>,
}

pub fn uncheckable(reason: &str) -> Failure {
    Failure::authoring(reason).with_code("API_RESPONSE_UNCHECKABLE")
}

impl Step for ApiResponse {
    const ID: &str = "labs/validate/api_response";
    type Output = Verdict;

    fn contract(contract: Contract) -> Contract {
        contract.usable_as_check().reads(&PUBLISHED)
    }

    fn run(self) -> Result<Verdict> {
        let answer = self.answer()?;
        let called = answer.operation.as_ref();
        let api = self.api.or_else(|| Some(Api::named(&called?.api)));
        let Some((api, name)) = api.zip(self.operation.or_else(|| Some(called?.route()))) else {
            return Err(uncheckable("the answer does not say what it is an answer to; give `api` and `operation`"));
        };
        let operation = api.operation(&name).map_err(|failure| uncheckable(&failure.message))?;
        let status = answer.status_code;
        let (checks, mut problems) = if self.data_plane && matches!(status, 401 | 403 | 502 | 504) {
            let cause = if status < 500 { "refused the token" } else { "did not reach the API" };
            let problem =
                Problem::new("data_plane", format!("the data plane {cause} ({status}), so the API was not checked"));
            (vec!["data_plane"], Vec::from_iter(self.expect.is_none_or(|it| !it.fits(status)).then_some(problem)))
        } else {
            api.exercised(&operation, status)?;
            conformance::judge(&api, &operation, &answer, self.expect)?
        };
        let was_expected =
            || Ok::<_, Failure>(journal::last()?.and_then(|it| it.answer.expect).is_some_and(|it| it.fits(status)));
        if status >= 500
            && problems.is_empty()
            && self.expect.is_none()
            && !rules::status_is_checked()
            && !was_expected()?
        {
            problems.extend(problem::unsound(
                "expect",
                &format!("{status} is documented, but is the server's failure; say what you `expect`"),
            ));
        }
        problem::record_each(&checks, &problems);
        Ok(Verdict { passed: problems.is_empty(), status_code: status, operation: operation.name(), problems })
    }
}

impl ApiResponse {
    fn answer(&self) -> Result<Answer> {
        let none =
            || uncheckable("there is no answer to check; put this on or after an API step, or give `input: response`");
        if let Some(input) = &self.input {
            return serde_json::from_str(input.as_str()).map_err(|_| none());
        }
        let members = PUBLISHED.iter().map(|name| Ok((*name, variables::get::<Json>(name)?.unwrap_or_default())));
        let text = serde_json::to_string(&members.collect::<Result<IndexMap<_, _>>>()?).unwrap_or_default();
        let answer: Answer = serde_json::from_str(&text).map_err(|_| none())?;
        // Published values outlast their test, and another kind of step may have replaced some of them.
        let is_it = |own: &Answer| own.status_code == answer.status_code && own.name() == answer.name();
        let logged = journal::read()?.0.into_iter().map(|entry| entry.answer).rfind(is_it).ok_or_else(none)?;
        Ok(Answer { is_malformed: logged.is_malformed, ..answer })
    }
}
