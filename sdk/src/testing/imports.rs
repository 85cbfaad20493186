//! The test host's side of the SDK's calls. A call that the test did not script is a panic.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use serde_json::Value;
use testlab_contract::{CheckMode, HANDLE_PREFIX, Need, Phase};

use super::{Sealed, World};
use crate::apis::Operation;
use crate::context::Context;
use crate::http::{Reply, Request};
use crate::mocks::{Address, Arrival, ExpectedCall, LoggedCall, Route};
use crate::operator::Question;
use crate::schemas::{Schema, Verdict};
use crate::trace::{Check, Level};
use crate::wrapped::StepResult;
use crate::{Failure, Result, Seconds, json};

const RUN_ID: &str = "run-1";
/// 2026-01-01T00:00:00Z.
const START: Duration = Duration::from_secs(1_767_225_600);

fn parse(json: &str) -> Value {
    serde_json::from_str(json).expect("the SDK writes JSON")
}

pub fn context() -> Context {
    Context {
        run_id: RUN_ID.to_owned(),
        test_id: "test".to_owned(),
        step_id: "step".to_owned(),
        phase: World::with(|world| world.phase).unwrap_or(Phase::Execution),
        default_timeout: Seconds(600.0),
    }
}

pub fn send(request: &Request) -> Result<Reply> {
    let (call, queued, closure) = World::needing(Need::Http, |world| {
        world.requests.push(request.clone());
        world.calls += 1;
        (world.calls, world.queued_replies.pop_front(), world.on_request.clone())
    })?;
    let scripted = queued.or_else(|| closure.map(|answer| answer.borrow_mut()(request)));
    let mut reply =
        scripted.unwrap_or_else(|| panic!("no reply is scripted for {} {}", request.method, request.url))?;
    reply.call = call;
    if reply.url.is_empty() {
        reply.url.clone_from(&request.url);
    }
    World::with(|world| world.replies.push(reply.clone()));
    if request.discard_body {
        reply.body.clear();
    }
    Ok(reply)
}

pub fn permit_relay(url: &str) -> Result<()> {
    World::needing(Need::Http, |world| world.relays.push(url.to_owned()))
}

pub fn variable(name: &str) -> Result<Option<String>> {
    World::with(|world| {
        world.grant.as_ref().map_or(Ok(()), |grant| grant.require_read(name))?;
        Ok(world.variables.get(name).cloned())
    })
}

pub fn store(name: &str, value: &str) -> Result<()> {
    World::needing(Need::Store, |world| drop(world.variables.insert(name.to_owned(), value.to_owned())))
}

pub fn state(key: &str) -> Option<String> {
    World::with(|world| world.state.get(key).cloned())
}

pub fn set_state(key: &str, value: Option<&str>) -> Result<()> {
    World::with(|world| match value {
        Some(value) => world.state.insert(key.to_owned(), value.to_owned()),
        None => world.state.remove(key),
    });
    Ok(())
}

pub fn seal(name: &str, value: &str, url: &str) -> Result<String> {
    World::needing(Need::Credentials, |world| {
        let handle = format!("{HANDLE_PREFIX}{:032x}", world.sealed.len());
        world.sealed.push(Sealed { handle: handle.clone(), name: name.into(), value: value.into(), url: url.into() });
        handle
    })
}

pub fn dataplane(url: &str, _call: u32) -> Result<()> {
    World::needing(Need::Credentials, |world| world.dataplanes.push(url.to_owned()))
}

pub fn log(level: Level, text: &str) {
    World::with(|world| world.logs.push((level, text.to_owned())));
}

pub fn event(name: &str, data: &str) {
    World::with(|world| world.events.push((name.to_owned(), parse(data))));
}

pub fn check(check: Check) {
    World::with(|world| world.checks.push(check));
}

pub fn schema(id: &str) -> Option<Vec<u8>> {
    World::with(|world| world.schemas.get(id).cloned())
}

pub fn testdata(id: &str) -> Option<Vec<u8>> {
    World::with(|world| world.testdata.get(id).cloned())
}

pub fn run_nested(parameter: &str, position: u32, each: Option<(&str, u32)>) -> Result<String> {
    let run = World::with(|world| world.on_nested.clone()).expect("nested steps are scripted with `on_nested`");
    Ok(run.borrow_mut()(parameter, position, each.map(|(item, _)| parse(item)))?.to_string())
}

pub fn resolve(parameter: &str) -> Result<Option<String>> {
    Ok(World::with(|world| world.late.get(parameter).cloned()))
}

pub fn proceed() -> Result<StepResult> {
    let run = World::with(|world| {
        world.proceeds += 1;
        world.on_proceed.clone()
    });
    let result = run.expect("the wrapped step is scripted with `on_proceed`").borrow_mut()()?;
    sleep(result.duration);
    Ok(result)
}

pub fn holds(subject: &str, path: Option<&str>, operator: &str, operand: &str) -> Result<bool> {
    let holds = World::with(|world| world.on_holds.clone()).expect("operators are scripted with `on_holds`");
    holds.borrow_mut()(&parse(subject), path, operator, &parse(operand))
}

pub fn extract(subject: &str, path: &str) -> Result<String> {
    let extract = World::with(|world| world.on_extract.clone()).expect("paths are scripted with `on_extract`");
    Ok(extract.borrow_mut()(&parse(subject), path)?.to_string())
}

/// Gives the same text as the real host for scalars. Unlike there, lists and objects stay JSON.
pub fn text(value: &str) -> String {
    match parse(value) {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::String(text) => text,
        _ => value.to_owned(),
    }
}

fn address(route: &Route) -> Address {
    let base_url = format!("http://mocks.test/runs/{RUN_ID}");
    let key = if route.key_header.is_some() { "mock-key" } else { "" };
    Address {
        url: format!("{base_url}{}", route.path),
        base_url,
        key_header: route.key_header.clone(),
        key: key.into(),
    }
}

pub fn register(route: &Route) -> Result<Address> {
    World::needing(Need::Mocks, |world| world.routes.push(route.clone()))?;
    Ok(address(route))
}

pub fn find(method: &str, path: &str) -> Result<Option<Address>> {
    World::needing(Need::Mocks, |world| {
        world.routes.iter().rfind(|route| route.method == method && route.path == path).map(address)
    })
}

fn timed_out(timeout: Seconds, what: &str) -> Failure {
    sleep(timeout.duration());
    Failure::sut(format!("No {what} came within {} s", timeout.0))
}

pub fn wait(expected: &ExpectedCall) -> Result<Arrival> {
    let call = World::needing(Need::Mocks, |world| {
        world.waits.push(expected.clone());
        world.queued_calls.pop_front()
    })?;
    call.map(|call| Arrival { call, waited_ms: 0 }).ok_or_else(|| timed_out(expected.timeout, "call"))
}

/// The queued calls that no wait has taken.
pub fn mock_calls(_method: &str, _path: &str) -> Result<Vec<LoggedCall>> {
    World::needing(Need::Mocks, |world| {
        world.queued_calls.iter().map(|call| LoggedCall { call: call.clone(), refused: None }).collect()
    })
}

pub fn check_mode() -> CheckMode {
    World::with(|world| world.check_mode)
}

pub fn doubt(reason: &str) {
    World::with(|world| world.doubts.push(reason.to_owned()));
}

pub fn status_is_checked() -> bool {
    World::with(|world| world.status_is_checked)
}

pub fn rounds_are_complete(_parameter: &str) {}

pub fn verify_signature(algorithm: &str, key: &str, message: &[u8], signature: &[u8]) -> Result<bool> {
    let verify = World::with(|world| world.on_verify.clone()).expect("signatures are scripted with `on_verify`");
    verify.borrow_mut()(algorithm, &parse(key), message, signature)
}

pub fn choose(question: &Question) -> Result<usize> {
    let position = World::needing(Need::Operator, |world| {
        world.questions.push(question.clone());
        world.queued_choices.pop_front()
    })?;
    position.ok_or_else(|| timed_out(question.timeout, "answer"))
}

pub fn wall_clock() -> Duration {
    START.saturating_add(monotonic_clock())
}

pub fn monotonic_clock() -> Duration {
    World::with(|world| world.elapsed)
}

pub fn sleep(duration: Duration) {
    World::with(|world| world.elapsed = world.elapsed.saturating_add(duration));
}

/// The same bytes in every run of a test.
pub fn random(length: usize) -> Vec<u8> {
    World::with(|world| {
        let draw = || {
            world.random_draws += 1;
            BuildHasherDefault::<DefaultHasher>::default().hash_one(world.random_draws).to_le_bytes()
        };
        std::iter::repeat_with(draw).flatten().take(length).collect()
    })
}

pub fn send_all(requests: &[Request]) -> Result<Vec<Result<(Reply, Duration)>>> {
    Ok(requests.iter().map(|request| Ok((send(request)?, Duration::ZERO))).collect())
}

pub fn api_operations(api: &str) -> Result<String> {
    let operations = World::with(|world| world.apis.get(api).cloned());
    operations.ok_or_else(|| Failure::authoring(format!("there is no API `{api}`")))
}

pub fn api_operation(api: &str, name: &str) -> Result<String> {
    let operations: Vec<Operation> = json::decode(&api_operations(api)?, "The operations")?;
    let found = operations.iter().find(|operation| operation.is_named(name));
    found.map(json::encode).ok_or_else(|| Failure::authoring(format!("the API `{api}` has no operation `{name}`")))
}

pub fn api_example(_api: &str, _at: &str) -> Result<String> {
    Ok("null".to_owned())
}

pub fn api_exercised(api: &str, operation: &str, _status: u16) -> Result<()> {
    api_operation(api, operation).map(drop)
}

pub fn validate(schema: Schema<'_>, subject: &str, _formats: bool) -> Result<Verdict> {
    let validate = World::with(|world| world.on_validate.clone()).expect("schemas are scripted with `on_validate`");
    validate.borrow_mut()(schema, &parse(subject))
}

pub fn register_template(route: &Route) -> Result<Address> {
    register(route)
}
