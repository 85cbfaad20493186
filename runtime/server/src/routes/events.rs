//! The stream's events, for the API's description.

use serde_json::{Value, json};

/// Each event's name, and the fields that it adds to those of all events.
const EVENTS: [(&str, &str); 28] = [
    ("job.started", "`tck_id`, `tck_name`, `network`, `tests`"),
    ("job.completed", "`status`, `caveats`. It is the last"),
    ("job.failed", "`status`, `caveats`, `error`. It is the last, also after a timeout"),
    ("job.cancelled", "`status`. It is the last"),
    ("job.paused", "`occurrence`"),
    ("job.resumed", "`occurrence`"),
    ("job.held", "`withdrawn`, `kept`, `occurrence`"),
    ("job.restored", "`restored`, `lost`, `occurrence`"),
    ("checkpoints.planned", "`checkpoints`"),
    ("checkpoint.updated", "`index`, `revision`, `cause`, `cause_sequence`, `checkpoint`"),
    ("test.started", "`test_id`, `index`, `attempt`"),
    ("test.completed", "`index`, `attempt`, `result` (a TestResult)"),
    ("step.started", "`step_index`, `step_name`, `name`, `phase`, `inputs`"),
    ("step.call", "`index`, `call` (an Exchange)"),
    ("step.listening", "`listener`"),
    ("step.waiting", "`listener`, `timeout_s`, `pauses`"),
    ("step.suspended", "`listener`, `remaining_s`, `waited_ms`, `pauses`"),
    ("step.received", "`listener`, `waited_ms`, `request`"),
    ("step.selecting", "`selection`, `timeout_s`, `pauses`"),
    ("step.selected", "`option`, `waited_ms`"),
    ("step.denied", "`component`, `target`, `code`, `message`"),
    ("step.log", "`component`, `level`, `text`"),
    ("step.event", "`component`, `name`, `data`"),
    ("assertion.result", "`step_name`, `index`, `assertion` (an AssertionResult)"),
    ("step.completed", "`result` (a StepResult)"),
    ("step.failed", "`result`. For a step that was cancelled, its `error_code` is `STEP_CANCELLED`"),
    ("step.skipped", "`result`"),
    ("stream.timeout", "`reason`. It has no id and no `time`; open the stream again"),
];

pub(super) fn described() -> Value {
    EVENTS.iter().map(|(name, fields)| json!({"name": name, "fields": fields})).collect()
}
