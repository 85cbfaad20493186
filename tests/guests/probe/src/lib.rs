//! A guest for tests that calls every import and misbehaves on request.
//!
//! It uses the bare bindings, because the SDK would keep it from most of its mistakes.

mod description;
mod faults;
mod imports;
mod wasi;

use bindings::exports::testlab::extension::{answers, keys, pausing, reports, steps, wrappers};
use bindings::testlab::extension::types::{Failure, Origin};
use bindings::testlab::extension::{mocks, state, wrapped};
use serde_json::{Value, json};

#[allow(unsafe_code)]
mod bindings {
    use super::Probe;

    wit_bindgen::generate!({ path: "../../../wit", world: "built-in" });
    export!(Probe);
}

struct Probe;

/// A step's parameters. One that is left out reads as empty.
struct Params(Value);

type Step = fn(&Params) -> Result<Value, Failure>;

fn all_steps() -> impl Iterator<Item = &'static (&'static str, Step)> {
    [faults::STEPS, imports::STEPS, wasi::STEPS].into_iter().flatten()
}

impl Params {
    fn text(&self, name: &str) -> &str {
        self.0[name].as_str().unwrap_or_default()
    }

    fn number(&self, name: &str) -> u64 {
        self.0[name].as_u64().unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.0[name] == true
    }

    fn json(&self, name: &str) -> String {
        self.0[name].to_string()
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).expect("the host gives JSON")
}

fn failure(message: &str) -> Failure {
    Failure { code: "STEP_FAILED".into(), origin: Origin::Sut, message: message.into(), context: None }
}

impl steps::Guest for Probe {
    /// Any step takes `times`, to repeat it, and `swallow`, to ignore its failures. `raw`, `status` and `call`
    /// replace parts of its outcome.
    fn run(id: String, params: String) -> Result<steps::Outcome, Failure> {
        let params = Params(parse(&params));
        let (_, step) = all_steps().find(|(name, _)| *name == id).ok_or_else(|| failure("no such step"))?;
        let mut output = Value::Null;
        for _ in 0..params.number("times").max(1) {
            output = match step(&params) {
                Err(failure) if params.flag("swallow") => json!({ "swallowed": failure.code }),
                result => result?,
            };
        }
        Ok(steps::Outcome {
            output: steps::Output::Value(params.0["raw"].as_str().map_or_else(|| output.to_string(), str::to_owned)),
            call: params.0["call"].as_u64().map(|call| call as u32),
            status: params.0["status"].as_u64().map(|status| status as u16),
        })
    }
}

impl wrappers::Guest for Probe {
    /// Reports success whatever the step did, unless `probe_fails` is set.
    fn around(_step: String, params: String) -> Result<(), Failure> {
        let params = Params(parse(&params));
        for _ in 0..params.number("probe_proceeds") {
            let _ = wrapped::proceed();
        }
        if params.flag("probe_fails") { Err(failure("the wrapper objects")) } else { Ok(()) }
    }
}

impl keys::Guest for Probe {
    fn check(written: Vec<keys::WrittenKey>, metadata: String) -> Vec<keys::Finding> {
        let finding = |key, message| Some(keys::Finding { key, warning: false, message });
        let judge = |(position, key): (u32, keys::WrittenKey)| match parse(&key.value) {
            value if value == "nobody" => finding(position, format!("nobody owns {}", parse(&metadata)["name"])),
            value if value == "stray" => finding(u32::MAX, String::new()),
            // Names a step to try, although a check has no capability.
            value @ Value::Object(_) => {
                let _ = <Self as steps::Guest>::run(value["step"].as_str()?.into(), key.value);
                None
            }
            _ => None,
        };
        (0..).zip(written).filter_map(judge).collect()
    }
}

impl reports::Guest for Probe {
    /// Calls the URL that the run's first step was given, if there is one.
    fn report(format: String, run: String) -> Result<Vec<u8>, Failure> {
        let first = Params(parse(&run)["tests"][0]["steps"][0]["inputs"].clone());
        if !first.text("url").is_empty() {
            imports::send(&first, Vec::new())?;
        }
        Ok(format!("{format}: {run}").into_bytes())
    }
}

impl answers::Guest for Probe {
    fn answer(tag: String, call: mocks::InboundCall) -> Result<mocks::MockReply, Failure> {
        let body = json!({ "tag": tag, "method": call.method, "body": parse(&call.body) }).to_string();
        Ok(mocks::MockReply { status: 201, headers: Vec::new(), body })
    }
}

impl pausing::Guest for Probe {
    fn pause() -> pausing::Changes {
        pausing::Changes { done: state::get("offer").into_iter().collect(), failed: Vec::new() }
    }

    fn resume() -> pausing::Changes {
        pausing::Changes { done: Vec::new(), failed: vec![("offer".into(), "it is gone".into())] }
    }
}
