//! The trace's projection of a record's [`Form`].
//!
//! It leaves out what a reader has from earlier events, such as the steps of a test that has finished.

use serde_json::Value;
use testlab_events::Verdict;
use testlab_events::form::{Form, Json, Kind, Object, object};

use super::keys;

const LIFECYCLE: &str = "testlab/player/lifecycle";
const CHECKPOINTS: &str = "testlab/player/checkpoints";

pub struct CloudEvent<'a> {
    pub kind: &'static str,
    pub source: Json<'a>,
    pub scope: String,
    pub data: Object<'a>,
}

impl<'a> CloudEvent<'a> {
    /// `None` for a kind of record that the trace does not hold.
    pub fn of(Form { kind, step, data }: Form<'a>) -> Option<Self> {
        let name = type_of(kind)?;
        let (source, scope, data) = match step {
            Some(step) => (step.get("uses"), step_scope(kind, &step, &data), of_step(kind, &step, data)),
            None => of_run(kind, data),
        };
        Some(Self { kind: name, source, scope, data })
    }
}

fn type_of(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::RunStarted => "tck.start",
        Kind::CheckpointsPlanned => "checkpoints.planned",
        Kind::CheckpointUpdated => "checkpoint.updated",
        Kind::TestStarted => "tck.test.start",
        Kind::StepStarted => "tck.test.step.start",
        Kind::Call => "tck.test.step.call",
        Kind::Denied => "tck.test.step.denied",
        Kind::Listening => "tck.test.step.listening",
        Kind::Waiting => "tck.test.step.waiting",
        Kind::Suspended => "tck.test.step.suspended",
        Kind::Received => "tck.test.step.received",
        Kind::Selecting => "tck.test.step.selecting",
        Kind::Selected => "tck.test.step.selected",
        Kind::Log => "tck.component.log",
        Kind::Custom => "tck.component.event",
        Kind::StepFinished(Verdict::Passed) => "tck.test.step.passed",
        Kind::StepFinished(Verdict::Skipped) => "tck.test.step.skipped",
        Kind::StepFinished(Verdict::Failed | Verdict::Cancelled) => "tck.test.step.failed",
        Kind::TestFinished(Verdict::Passed) => "tck.test.passed",
        Kind::TestFinished(Verdict::Skipped) => "tck.test.skipped",
        Kind::TestFinished(Verdict::Failed | Verdict::Cancelled) => "tck.test.failed",
        Kind::Held => "tck.held",
        Kind::Restored => "tck.restored",
        Kind::RunFinished => "tck.end",
        Kind::Paused | Kind::Resumed | Kind::Cancelling => return None,
    })
}

/// The source, scope and data of an event that is about no step.
fn of_run(kind: Kind, data: Object<'_>) -> (Json<'_>, String, Object<'_>) {
    let test_id = |data: &Object| data.get("test_id").as_str().to_owned();
    let (source, scope, data) = match kind {
        Kind::RunStarted => (LIFECYCLE, String::new(), data.map("tests", |tests| tests.into_items().len())),
        Kind::CheckpointsPlanned => {
            (CHECKPOINTS, "checkpoints".to_owned(), object!["kind": "checkpoints_planned"].followed_by(data))
        }
        Kind::CheckpointUpdated => {
            let scope = format!("checkpoints/{}", index(&data));
            (CHECKPOINTS, scope, object!["kind": "checkpoint_updated"].followed_by(data))
        }
        Kind::TestStarted => (LIFECYCLE, test_id(&data), keys::spread(data)),
        Kind::TestFinished(verdict) => {
            let known = ["index", "name", "dataspace_version", "started_at", "finished_at", "duration_s", "steps"];
            // Only a cancelled test needs `status`; the event's type gives every other verdict.
            let data = data.without(&known).map("status", |status| (verdict == Verdict::Cancelled).then_some(status));
            (LIFECYCLE, test_id(&data), data)
        }
        Kind::Held => (LIFECYCLE, String::new(), data.map("kept", unless_empty)),
        Kind::Restored => (LIFECYCLE, String::new(), data.map("lost", unless_empty)),
        Kind::RunFinished => {
            (LIFECYCLE, String::new(), data.without(&["tck_name", "started_at", "finished_at", "tests"]))
        }
        _ => (LIFECYCLE, String::new(), data),
    };
    (source.into(), scope, data)
}

fn step_scope(kind: Kind, step: &Object, data: &Object) -> String {
    let scope = ["test_id", "phase", "step_id"].map(|name| step.get(name)).each_ref().map(Json::as_str).join("/");
    if kind == Kind::Call { format!("{scope}/calls/{}", index(data)) } else { scope }
}

fn of_step<'a>(kind: Kind, step: &Object<'a>, data: Object<'a>) -> Object<'a> {
    let pauses = Some(step.get("pauses")).filter(|pauses| !matches!(pauses, Json::Count(0)));
    let head = object!["attempt": step.get("attempt"), "checkpoint": step.get("checkpoint"), "pauses": pauses];
    head.followed_by(match kind {
        Kind::StepStarted => data,
        Kind::StepFinished(verdict) => step_finished(verdict, data),
        // A mock's calls can come long after its step, so order alone does not say whose they are.
        _ => data.followed_by(object![
            "test_index": step.get("test_index"),
            "position": step.get("position"),
            "label": step.get("label"),
        ]),
    })
}

fn step_finished(verdict: Verdict, mut data: Object<'_>) -> Object<'_> {
    let known = ["status", "label", "uses", "phase", "started_at", "finished_at", "duration_s", "nested_declared"];
    let (call, exchanges) = (data.take("call"), data.take("exchanges"));
    let data = (data.without(&known))
        .map("validations", |checks| Json::list(checks.into_items().into_iter().filter_map(validation)))
        .map("outputs", |output| match output.as_value() {
            None | Some(Value::Null | Value::Object(_)) => output,
            Some(_) => object!["value": output].into(),
        });
    let data = keys::spread(data);
    if matches!(verdict, Verdict::Passed | Verdict::Skipped) {
        return data;
    }
    // Each call is an event already. A failure repeats them, so that it can be read by itself.
    let exchanges = exchanges.into_items();
    let shown = call.or(exchanges.last().cloned()).into_object();
    data.followed_by(object![
        "request": shown.as_ref().map(|call| call.get("request")),
        "response": shown.map(|call| call.get("response")),
        "exchanges": (exchanges.len() > 1).then_some(Json::List(exchanges)),
    ])
}

fn validation(check: Json<'_>) -> Option<Object<'_>> {
    let check = check.into_object()?.without(&["step_keys", "message"]);
    Some(keys::spread(check.map("severity", |severity| (severity.as_str() == "SOFT").then_some(severity))))
}

fn unless_empty(members: Json<'_>) -> Option<Object<'_>> {
    members.into_object().filter(|members| !members.0.is_empty())
}

fn index(data: &Object) -> u64 {
    match data.get("index") {
        Json::Count(index) => index,
        _ => 0,
    }
}
