use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use testlab_contract::{CheckMode, Failure};

use crate::ambient::{Ambient, Machine};
use crate::data::{
    Arrival, AssetKind, Context, Each, ExpectedCall, Finding, Level, LoggedCall, MockAddress, Question, Reply, Request,
    Route, SchemaSource, StepResult, Violation,
};

/// Serves the imports of one invocation. By default a method denies the call, or drops the entry if it is for the
/// trace.
///
/// A method may run another guest. The guest sees a method's failure if its import can fail, and is ended otherwise.
/// Text from the guest arrives as it was written: escaping it is the host's work.
#[async_trait]
pub trait Host: Send + Sync {
    /// Reports a call that the sandbox refused because the invocation's rights do not cover it.
    fn denied(&self, _import: &'static str, _failure: &Failure) {}

    /// Reports the result of an invocation that a limit on time has ended.
    fn ran_out_of_time(&self, _failure: &Failure) {}

    fn ambient(&self) -> &dyn Ambient {
        &Machine
    }

    fn context(&self) -> Result<Context, Failure> {
        unavailable("context")
    }

    async fn send(&self, _request: Request) -> Result<Reply, Failure> {
        unavailable("http")
    }

    async fn permit_relay(&self, _url: &str) -> Result<(), Failure> {
        unavailable("http")
    }

    fn variable(&self, _name: &str) -> Result<Option<Arc<Value>>, Failure> {
        unavailable("variables")
    }

    /// Also receives the guest's stdout, as `Info`, and its stderr, as `Warning`.
    fn log(&self, _level: Level, _text: &str) -> Result<(), Failure> {
        Ok(())
    }

    fn event(&self, _name: &str, _data: Value) -> Result<(), Failure> {
        Ok(())
    }

    fn check(&self, _finding: Finding) -> Result<(), Failure> {
        Ok(())
    }

    fn asset(&self, _kind: AssetKind, _id: &str) -> Result<Option<Vec<u8>>, Failure> {
        unavailable("assets")
    }

    fn state(&self, _key: &str) -> Result<Option<String>, Failure> {
        unavailable("state")
    }

    /// The implementation must enforce `limits.state_bytes`, because state outlives the invocation.
    fn set_state(&self, _key: String, _value: Option<String>) -> Result<(), Failure> {
        unavailable("state")
    }

    /// The implementation must enforce `limits.nesting`, because the sandbox does not know the depth.
    async fn run_nested(&self, _parameter: &str, _position: u32, _each: Option<Each>) -> Result<Arc<Value>, Failure> {
        unavailable("nested")
    }

    fn resolve(&self, _parameter: &str) -> Result<Option<Value>, Failure> {
        unavailable("nested")
    }

    async fn proceed(&self) -> Result<StepResult, Failure> {
        unavailable("wrapped")
    }

    fn holds(&self, _subject: &Value, _path: Option<&str>, _operator: &str, _operand: &Value) -> Result<bool, Failure> {
        unavailable("expressions")
    }

    fn extract(&self, _subject: &Value, _path: &str) -> Result<Value, Failure> {
        unavailable("expressions")
    }

    /// What the sandbox calls in place of `holds`. A host overrides it to keep long work off the runtime.
    async fn holds_async(
        &self,
        subject: Value,
        path: Option<String>,
        operator: String,
        operand: Value,
    ) -> Result<bool, Failure> {
        self.holds(&subject, path.as_deref(), &operator, &operand)
    }

    /// The same for `extract`.
    async fn extract_async(&self, subject: Value, path: String) -> Result<Value, Failure> {
        self.extract(&subject, &path)
    }

    /// The same for `resolve`.
    async fn resolve_async(&self, parameter: &str) -> Result<Option<Value>, Failure> {
        self.resolve(parameter)
    }

    fn text(&self, _value: &Value) -> Result<String, Failure> {
        unavailable("expressions")
    }

    async fn register_mock(&self, _route: Route) -> Result<MockAddress, Failure> {
        unavailable("mocks")
    }

    fn find_mock(&self, _method: &str, _path: &str) -> Result<Option<MockAddress>, Failure> {
        unavailable("mocks")
    }

    async fn wait_for_call(&self, _expected: ExpectedCall) -> Result<Arrival, Failure> {
        unavailable("mocks")
    }

    async fn choose(&self, _question: Question) -> Result<u32, Failure> {
        unavailable("operator")
    }

    fn set_variable(&self, _name: &str, _value: Value) -> Result<(), Failure> {
        unavailable("store")
    }

    fn seal(&self, _name: &str, _value: &str, _url: &str) -> Result<String, Failure> {
        unavailable("credentials")
    }

    fn dataplane(&self, _url: &str, _call: u32) -> Result<(), Failure> {
        unavailable("credentials")
    }

    fn check_mode(&self) -> CheckMode {
        CheckMode::Loose
    }

    fn doubt(&self, _reason: String) -> Result<(), Failure> {
        Ok(())
    }

    fn status_is_checked(&self) -> bool {
        false
    }

    fn rounds_are_complete(&self, _parameter: &str) {}

    fn mock_calls(&self, _method: &str, _path: &str) -> Result<Vec<LoggedCall>, Failure> {
        unavailable("mock-calls")
    }

    fn verify_signature(
        &self,
        _algorithm: &str,
        _key: &Value,
        _message: &[u8],
        _signature: &[u8],
    ) -> Result<bool, Failure> {
        unavailable("signatures")
    }

    /// As JSON: the operation of that `name`, or else the list of all.
    fn api_operations(&self, _api: &str, _name: Option<&str>) -> Result<String, Failure> {
        unavailable("apis")
    }

    fn api_example(&self, _api: &str, _at: &str) -> Result<Value, Failure> {
        unavailable("apis")
    }

    fn api_exercised(&self, _api: &str, _operation: &str, _status: u16) -> Result<(), Failure> {
        unavailable("apis")
    }

    /// The first violations, and how many there are.
    async fn validate(
        &self,
        _schema: SchemaSource,
        _subject: Value,
        _formats: bool,
    ) -> Result<(Vec<Violation>, usize), Failure> {
        unavailable("schemas")
    }

    async fn send_all(&self, _requests: Vec<Request>) -> Result<Vec<Result<(Reply, Duration), Failure>>, Failure> {
        unavailable("http-batch")
    }

    async fn register_template(&self, _route: Route) -> Result<MockAddress, Failure> {
        unavailable("mock-templates")
    }
}

fn unavailable<T>(import: &str) -> Result<T, Failure> {
    Err(Failure::denied(format!("The import '{import}' is not available in this kind of call")))
}

/// The host of `describe` and `check`.
pub(crate) struct NoCapability;

impl Host for NoCapability {}
