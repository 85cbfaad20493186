use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value, json};
use testlab_contract::{Failure, Limits};
use testlab_sandbox::*;

pub const BUILT_IN: Trust = Trust::BuiltIn { digest: "probe" };

pub const ALL_RIGHTS: Rights = Rights {
    http: true,
    variables: true,
    nested: true,
    proceed: true,
    mocks: true,
    operator: true,
    store: true,
    credentials: true,
};

pub fn source(bytes: impl Into<Bytes>) -> Source {
    Source { file: "acme.wasm".into(), bytes: bytes.into(), trust: Trust::Shipped, cacheable: true }
}

pub fn uncached(bytes: Vec<u8>, limits: Limits) -> Component {
    Sandbox::new(Config { limits, ..Config::default() }).component(source(bytes))
}

/// The probe, compiled once for all tests.
pub fn probe_with(trust: Trust, limits: Limits) -> Component {
    fn new(trust: Trust, limits: Limits) -> Component {
        let cache_dir = Some(testlab_test_guests::cache_home().join("sandbox"));
        let sandbox = Sandbox::new(Config { limits, cache_dir, compile_helper: None });
        sandbox.component(Source { trust, ..source(testlab_test_guests::probe()) })
    }
    static DIGEST: LazyLock<String> = LazyLock::new(|| {
        let first = new(Trust::Shipped, Limits::default());
        first.check_blocking(&[], &Value::Null).unwrap();
        first.digest().to_owned()
    });
    let digest = DIGEST.as_str();
    new(if trust == BUILT_IN { Trust::BuiltIn { digest } } else { trust }, limits)
}

pub fn probe() -> Component {
    probe_with(Trust::Shipped, Limits::default())
}

/// Notes the calls that reach it. Those that it fails on request are `send`, `run_nested` and `proceed`.
#[derive(Default)]
pub struct Recorder {
    pub failure: Option<Failure>,
    /// How long `send` keeps its thread busy.
    pub busy: Duration,
    pub calls: Mutex<Vec<String>>,
}

impl Recorder {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn failing(failure: Failure) -> Arc<Self> {
        Arc::new(Self { failure: Some(failure), ..Self::default() })
    }

    pub fn calls(&self) -> Vec<String> {
        self.calls.lock().clone()
    }

    fn note<T>(&self, call: String, answer: T) -> Result<T, Failure> {
        self.calls.lock().push(call);
        Ok(answer)
    }

    fn unless_failing<T>(&self, call: String, answer: T) -> Result<T, Failure> {
        self.failure.clone().map_or(self.note(call, answer), Err)
    }
}

#[async_trait]
impl Host for Recorder {
    fn denied(&self, import: &'static str, _: &Failure) {
        self.calls.lock().push(format!("denied {import}"));
    }

    async fn send(&self, request: Request) -> Result<Reply, Failure> {
        std::thread::sleep(self.busy);
        let reply = Reply { status: 200, body: request.body.unwrap_or_default(), ..Reply::default() };
        self.unless_failing(format!("{} {}", request.method, request.url), reply)
    }

    async fn permit_relay(&self, url: &str) -> Result<(), Failure> {
        self.note(format!("relay {url}"), ())
    }

    fn variable(&self, name: &str) -> Result<Option<Arc<Value>>, Failure> {
        self.note(format!("read {name}"), None)
    }

    fn log(&self, level: Level, text: &str) -> Result<(), Failure> {
        self.note(format!("{level:?} {text}"), ())
    }

    async fn run_nested(&self, parameter: &str, position: u32, _: Option<Each>) -> Result<Arc<Value>, Failure> {
        self.unless_failing(format!("run {parameter} {position}"), Arc::default())
    }

    fn resolve(&self, parameter: &str) -> Result<Option<Value>, Failure> {
        self.note(format!("resolve {parameter}"), None)
    }

    async fn proceed(&self) -> Result<StepResult, Failure> {
        self.unless_failing("proceed".into(), StepResult { output: Arc::default(), status: None, duration_ms: 0.0 })
    }

    async fn register_mock(&self, route: Route) -> Result<MockAddress, Failure> {
        let address = MockAddress { base_url: "".into(), url: "".into(), key_header: None, key: "".into() };
        self.note(format!("mock {}", route.path), address)
    }

    fn find_mock(&self, _: &str, _: &str) -> Result<Option<MockAddress>, Failure> {
        Ok(None)
    }

    async fn wait_for_call(&self, expected: ExpectedCall) -> Result<Arrival, Failure> {
        self.note(format!("wait {}", expected.path), Arrival { call: InboundCall::default(), waited_ms: 0 })
    }

    async fn choose(&self, question: Question) -> Result<u32, Failure> {
        self.note(format!("choose of {}", question.choices.len()), 1)
    }

    fn state(&self, key: &str) -> Result<Option<String>, Failure> {
        Ok(Some(format!("the {key}")))
    }

    fn set_variable(&self, name: &str, value: Value) -> Result<(), Failure> {
        self.note(format!("write {name} {value}"), ())
    }

    fn seal(&self, name: &str, _: &str, _: &str) -> Result<String, Failure> {
        self.note(format!("seal {name}"), "handle".into())
    }

    fn dataplane(&self, url: &str, _: u32) -> Result<(), Failure> {
        self.note(format!("dataplane {url}"), ())
    }
}

pub fn allowing(rights: Rights, host: &Arc<impl Host + 'static>) -> Invocation {
    Invocation { host: host.clone(), rights, wall_time: None }
}

pub fn trusting() -> Invocation {
    allowing(ALL_RIGHTS, &Recorder::new())
}

pub async fn run_as(probe: &Component, invocation: Invocation, step: &str, params: Value) -> Result<Value, Failure> {
    match probe.run(invocation, &format!("probe/{step}"), &params).await?.output {
        Output::Value(value) => Ok(value),
        Output::ReplyBody => Ok(json!("the reply's body")),
    }
}

pub async fn run(probe: &Component, step: &str, params: Value) -> Result<Value, Failure> {
    run_as(probe, trusting(), step, params).await
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, Failure>, code: &str, mentioning: &str) -> Failure {
    let failure = result.unwrap_err();
    assert_eq!(failure.code, code, "{failure}");
    assert!(failure.message.contains(mentioning), "'{failure}' does not mention '{mentioning}'");
    failure
}
