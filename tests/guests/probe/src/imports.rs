//! Steps that call the host and give what it answered.

use serde_json::{Value, json};

use crate::bindings::testlab::extension::{
    assets, context, credentials, expressions, http, mocks, nested, operator, state, store, trace, variables,
};
use crate::{Failure, Params, Step, faults, parse};

pub const STEPS: &[(&str, Step)] = &[
    ("probe/context", context),
    ("probe/http", |params| send(params, headers(params))),
    ("probe/send_variable", send_variable),
    ("probe/relay", |params| http::permit_relay(params.text("url")).map(Value::from)),
    ("probe/variable", variable),
    ("probe/log", log),
    ("probe/event", event),
    ("probe/check", check),
    ("probe/asset", asset),
    ("probe/state", state),
    ("probe/nested", nested),
    ("probe/late", |_| Ok(nested::resolve("late")?.as_deref().map(parse).into())),
    ("probe/expressions", expressions),
    ("probe/mock", mock),
    ("probe/wait", wait),
    ("probe/choose", choose),
    ("probe/store", |params| store::set(params.text("name"), &params.json("value")).map(Value::from)),
    ("probe/seal", |params| Ok(credentials::seal("token", params.text("value"), params.text("url"))?.into())),
    ("probe/dataplane", |params| credentials::dataplane(params.text("url"), 1).map(Value::from)),
];

/// No mask knows this spelling, so it shows what the guest really saw.
fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

fn context(_: &Params) -> Result<Value, Failure> {
    let info = context::get();
    Ok(json!({ "test": info.test_id, "step": info.step_id, "phase": info.phase as u8 }))
}

fn headers(params: &Params) -> Vec<(String, String)> {
    let headers = params.0["headers"].as_object().into_iter().flatten();
    headers.map(|(name, value)| (name.clone(), value.as_str().unwrap_or_default().to_owned())).collect()
}

pub fn send(params: &Params, headers: Vec<(String, String)>) -> Result<Value, Failure> {
    let reply = http::send(&http::Request {
        method: params.0["method"].as_str().unwrap_or("GET").into(),
        url: params.text("url").into(),
        headers,
        body: params.0["body"].as_str().map(Into::into),
        service: params.0["service"].as_str().map(Into::into),
        follow_redirects: params.flag("follow"),
        timeout_s: None,
        discard_body: false,
    })?;
    let body = String::from_utf8_lossy(&reply.body);
    let seen = reversed(&format!("{} {body}", json!(reply.headers)));
    Ok(json!({ "status": reply.status, "text": body, "reversed": seen }))
}

/// Sends the variable `name` as a header, after `text`.
fn send_variable(params: &Params) -> Result<Value, Failure> {
    let value = variables::get(params.text("name"))?.as_deref().map(parse).unwrap_or_default();
    let header = format!("{}{}", params.text("text"), value.as_str().unwrap_or_default());
    send(params, vec![("authorization".into(), header)])
}

fn variable(params: &Params) -> Result<Value, Failure> {
    let text = variables::get(params.text("name"))?;
    Ok(json!({ "found": text.as_deref().map(parse), "reversed": text.as_deref().map(reversed) }))
}

fn log(params: &Params) -> Result<Value, Failure> {
    trace::log(trace::Level::Warning, params.text("text"));
    Ok(Value::Null)
}

fn event(params: &Params) -> Result<Value, Failure> {
    trace::event(params.text("name"), params.text("text"));
    Ok(Value::Null)
}

fn check(params: &Params) -> Result<Value, Failure> {
    trace::check(&trace::Finding {
        name: params.text("name").into(),
        passed: params.flag("passed"),
        soft: params.flag("soft"),
        message: params.text("message").into(),
        expected: Some(params.json("value")),
        actual: None,
    });
    Ok(Value::Null)
}

fn asset(params: &Params) -> Result<Value, Failure> {
    let kind = if params.text("kind") == "schema" { assets::Kind::Schema } else { assets::Kind::Testdata };
    Ok(assets::get(kind, params.text("name")).as_deref().map(String::from_utf8_lossy).into())
}

/// Gives the value that the key had before.
fn state(params: &Params) -> Result<Value, Failure> {
    let before = state::get(params.text("name"));
    state::set(params.text("name"), params.0["text"].as_str())?;
    Ok(json!({ "before": before }))
}

/// With a `code`, it passes off a failure of its own as the nested step's.
fn nested(params: &Params) -> Result<Value, Failure> {
    let each = nested::Each { item: params.json("item"), index: 0 };
    match nested::run("steps", params.number("position") as u32, Some(&each)) {
        Err(_) if !params.text("code").is_empty() => Err(faults::claim(params)),
        result => Ok(parse(&result?)),
    }
}

fn expressions(params: &Params) -> Result<Value, Failure> {
    let (subject, path) = (params.json("value"), params.text("path"));
    let found = expressions::extract(&subject, path)?;
    let holds = expressions::holds(&subject, Some(path), "equals", &found)?;
    Ok(json!({ "found": parse(&found), "holds": holds, "text": expressions::text(&found) }))
}

fn mock(params: &Params) -> Result<Value, Failure> {
    let responder = if params.flag("computed") {
        mocks::Responder::Computed(mocks::Computed { tag: "tag".into(), timeout_s: 10.0 })
    } else {
        mocks::Responder::Fixed(mocks::MockReply { status: 200, headers: Vec::new(), body: params.json("value") })
    };
    let (method, path) = ("POST".to_owned(), params.text("path").to_owned());
    let route = mocks::Route { method, path, key_header: Some("x-key".into()), listen: true, responder };
    let address = mocks::register(&route)?;
    let found = mocks::find(&route.method, &route.path)?.is_some();
    Ok(json!({ "url": address.url, "base_url": address.base_url, "key": address.key, "found": found }))
}

fn wait(params: &Params) -> Result<Value, Failure> {
    let (method, path) = ("POST".into(), params.text("path").into());
    let arrival = mocks::wait(&mocks::ExpectedCall { method, path, timeout_s: 10.0, offer: None, action: None })?;
    Ok(parse(&arrival.call.body))
}

fn choose(_: &Params) -> Result<Value, Failure> {
    let choice =
        |id: &str| operator::Choice { id: id.into(), label: id.into(), description: None, details: "{}".into() };
    let choices = vec![choice("first"), choice("second")];
    let presentation = operator::Presentation::Dropdown;
    Ok(operator::choose(&operator::Question { presentation, choices, timeout_s: 10.0, action: None })?.into())
}
