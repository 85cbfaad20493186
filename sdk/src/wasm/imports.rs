//! The host's functions in the SDK's types. The test host has the same set.

use std::time::Duration;

use testlab_contract::{CheckMode, Phase};

use super::additions::testlab::extension1_1_0 as added;
use super::convert;
use super::guest::testlab::extension as host;
use super::guest::wasi::{clocks, random};
use crate::context::Context;
use crate::http::{Reply, Request};
use crate::mocks::{Address, Arrival, ExpectedCall, LoggedCall, Responder, Route};
use crate::operator::{Choice, Presentation, Question};
use crate::schemas::{Schema, Verdict, Violation};
use crate::trace::{Check, Level};
use crate::wrapped::StepResult;
use crate::{Result, Seconds, json};

pub use added::rules::{doubt, rounds_are_complete, status_is_checked};
pub use host::expressions::text;
pub use host::state::get as state;
pub use host::trace::event;

pub fn context() -> Context {
    let host::context::Info { run_id, test_id, step_id, phase, default_timeout_s } = host::context::get();
    let phase = match phase {
        host::context::Phase::Setup => Phase::Setup,
        host::context::Phase::Execution => Phase::Execution,
        host::context::Phase::Teardown => Phase::Teardown,
    };
    Context { run_id, test_id, step_id, phase, default_timeout: Seconds(default_timeout_s) }
}

fn lowered(request: &Request) -> host::http::Request {
    let Request { method, url, headers, body, service, follow_redirects, timeout, discard_body } = request.clone();
    let timeout_s = timeout.map(|timeout| timeout.0);
    host::http::Request { method, url, headers, body, service, follow_redirects, timeout_s, discard_body }
}

fn lifted(host::http::Reply { call, status, headers, body, url }: host::http::Reply) -> Reply {
    Reply { call, status, headers, body, url }
}

pub fn send(request: &Request) -> Result<Reply> {
    Ok(lifted(host::http::send(&lowered(request))?))
}

pub fn send_all(requests: &[Request]) -> Result<Vec<Result<(Reply, Duration)>>> {
    let timed = |it: added::http_batch::TimedReply| (lifted(it.reply), Seconds(it.duration_ms / 1e3).duration());
    let outcomes = added::http_batch::send_all(&requests.iter().map(lowered).collect::<Vec<_>>())?;
    Ok(outcomes.into_iter().map(|outcome| Ok(timed(outcome?))).collect())
}

pub fn api_operations(api: &str) -> Result<String> {
    Ok(added::apis::operations(api)?)
}

pub fn api_operation(api: &str, name: &str) -> Result<String> {
    Ok(added::apis::operation(api, name)?)
}

pub fn api_example(api: &str, at: &str) -> Result<String> {
    Ok(added::apis::example(api, at)?)
}

pub fn api_exercised(api: &str, operation: &str, status: u16) -> Result<()> {
    Ok(added::apis::exercised(api, operation, status)?)
}

pub fn validate(schema: Schema<'_>, subject: &str, formats: bool) -> Result<Verdict> {
    let schema = match schema {
        Schema::Inline(schema) => added::schemas::Schema::Inline(json::encode(schema)),
        Schema::OfApi(api, pointer) => added::schemas::Schema::OfApi((api.id().to_owned(), pointer.to_owned())),
    };
    let added::schemas::Verdict { violations, total } = added::schemas::validate(&schema, subject, formats)?;
    let lift = |added::schemas::Violation { pointer, keyword, schema_location, message, received }| Violation {
        pointer,
        keyword,
        schema_location,
        message,
        received,
    };
    Ok(Verdict { violations: violations.into_iter().map(lift).collect(), total })
}

pub fn permit_relay(url: &str) -> Result<()> {
    Ok(host::http::permit_relay(url)?)
}

pub fn variable(name: &str) -> Result<Option<String>> {
    Ok(host::variables::get(name)?)
}

pub fn store(name: &str, value: &str) -> Result<()> {
    Ok(host::store::set(name, value)?)
}

pub fn set_state(key: &str, value: Option<&str>) -> Result<()> {
    Ok(host::state::set(key, value)?)
}

pub fn seal(name: &str, value: &str, url: &str) -> Result<String> {
    Ok(host::credentials::seal(name, value, url)?)
}

pub fn dataplane(url: &str, call: u32) -> Result<()> {
    Ok(host::credentials::dataplane(url, call)?)
}

pub fn log(level: Level, text: &str) {
    let level = match level {
        Level::Debug => host::trace::Level::Debug,
        Level::Info => host::trace::Level::Info,
        Level::Warning => host::trace::Level::Warning,
        Level::Error => host::trace::Level::Error,
    };
    host::trace::log(level, text);
}

pub fn check(check: Check) {
    let Check { name, passed, soft, message, expected, actual } = check;
    host::trace::check(&host::trace::Finding { name, passed, soft, message, expected, actual });
}

pub fn schema(id: &str) -> Option<Vec<u8>> {
    host::assets::get(host::assets::Kind::Schema, id)
}

pub fn testdata(id: &str) -> Option<Vec<u8>> {
    host::assets::get(host::assets::Kind::Testdata, id)
}

pub fn run_nested(parameter: &str, position: u32, each: Option<(&str, u32)>) -> Result<String> {
    let each = each.map(|(item, index)| host::nested::Each { item: item.to_owned(), index });
    Ok(host::nested::run(parameter, position, each.as_ref())?)
}

pub fn resolve(parameter: &str) -> Result<Option<String>> {
    Ok(host::nested::resolve(parameter)?)
}

pub fn proceed() -> Result<StepResult> {
    let result = host::wrapped::proceed()?;
    Ok(StepResult {
        output: json::decode(&result.output, "The step's output")?,
        status: result.status,
        duration: Seconds(result.duration_ms / 1000.0).duration(),
    })
}

pub fn holds(subject: &str, path: Option<&str>, operator: &str, operand: &str) -> Result<bool> {
    Ok(host::expressions::holds(subject, path, operator, operand)?)
}

pub fn extract(subject: &str, path: &str) -> Result<String> {
    Ok(host::expressions::extract(subject, path)?)
}

pub fn register(route: &Route) -> Result<Address> {
    Ok(convert::address(host::mocks::register(&lowered_route(route))?))
}

pub fn register_template(route: &Route) -> Result<Address> {
    Ok(convert::address(added::mock_templates::register(&lowered_route(route))?))
}

fn lowered_route(route: &Route) -> host::mocks::Route {
    let responder = match &route.responder {
        Responder::Fixed(reply) => host::mocks::Responder::Fixed(convert::mock_reply(reply)),
        Responder::Computed { tag, timeout } => {
            host::mocks::Responder::Computed(host::mocks::Computed { tag: tag.clone(), timeout_s: timeout.0 })
        }
    };
    host::mocks::Route {
        method: route.method.clone(),
        path: route.path.clone(),
        key_header: route.key_header.clone(),
        listen: route.listen,
        responder,
    }
}

pub fn find(method: &str, path: &str) -> Result<Option<Address>> {
    Ok(host::mocks::find(method, path)?.map(convert::address))
}

pub fn wait(expected: &ExpectedCall) -> Result<Arrival> {
    let arrival = host::mocks::wait(&host::mocks::ExpectedCall {
        method: expected.method.clone(),
        path: expected.path.clone(),
        timeout_s: expected.timeout.0,
        offer: expected.offer.as_ref().map(json::encode),
        action: expected.action.as_ref().map(json::encode),
    })?;
    Ok(Arrival { call: convert::inbound_call(arrival.call)?, waited_ms: arrival.waited_ms })
}

pub fn mock_calls(method: &str, path: &str) -> Result<Vec<LoggedCall>> {
    let lift = |logged: added::mock_calls::LoggedCall| {
        Ok(LoggedCall { call: convert::inbound_call(logged.call)?, refused: logged.refused })
    };
    added::mock_calls::all(method, path)?.into_iter().map(lift).collect()
}

pub fn check_mode() -> CheckMode {
    match added::rules::mode() {
        added::rules::CheckMode::Loose => CheckMode::Loose,
        added::rules::CheckMode::Exact => CheckMode::Exact,
        added::rules::CheckMode::Both => CheckMode::Both,
    }
}

pub fn verify_signature(algorithm: &str, key: &str, message: &[u8], signature: &[u8]) -> Result<bool> {
    Ok(added::signatures::verify(algorithm, key, message, signature)?)
}

pub fn choose(question: &Question) -> Result<usize> {
    let choice = |choice: &Choice| host::operator::Choice {
        id: choice.id.clone(),
        label: choice.label.clone(),
        description: choice.description.clone(),
        details: json::encode(&choice.details),
    };
    let position = host::operator::choose(&host::operator::Question {
        presentation: match question.presentation {
            Presentation::Dropdown => host::operator::Presentation::Dropdown,
            Presentation::CatalogOffers => host::operator::Presentation::CatalogOffers,
        },
        choices: question.choices.iter().map(choice).collect(),
        timeout_s: question.timeout.0,
        action: question.action.as_ref().map(json::encode),
    })?;
    Ok(position as usize)
}

pub fn wall_clock() -> Duration {
    let now = clocks::wall_clock::now();
    Duration::new(now.seconds, now.nanoseconds)
}

pub fn monotonic_clock() -> Duration {
    Duration::from_nanos(clocks::monotonic_clock::now())
}

pub fn sleep(duration: Duration) {
    clocks::monotonic_clock::subscribe_duration(duration.as_nanos().try_into().unwrap_or(u64::MAX)).block();
}

pub fn random(length: usize) -> Vec<u8> {
    random::random::get_random_bytes(length as u64)
}
