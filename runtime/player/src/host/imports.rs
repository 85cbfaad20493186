//! Routes each import to the capability that serves it.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;
use testlab_contract::{CheckMode, Failure};
use testlab_events::{self as events, Activity};
use testlab_language as language;
use testlab_mocks::RunMocks;
use testlab_recording::{Json, Signature};
use testlab_sandbox::{
    Ambient, Arrival, AssetKind, Context, Each, ExpectedCall, Finding, Host, Level, LoggedCall, MockAddress, Question,
    Reply, Request, Route, SchemaSource, StepResult, Violation, async_trait,
};

use super::StepHost;
use crate::off_runtime::{is_large, off_runtime_if};

#[async_trait]
impl Host for StepHost {
    fn denied(&self, import: &'static str, failure: &Failure) {
        self.deny(format!("import {import}"), failure.clone());
    }

    fn ran_out_of_time(&self, failure: &Failure) {
        self.execution.lock().iter().for_each(|execution| execution.was_cut(failure));
    }

    fn ambient(&self) -> &dyn Ambient {
        self
    }

    fn context(&self) -> Result<Context, Failure> {
        let (about, context) = (&self.frame.about, self.frame.context());
        Ok(Context {
            run_id: context.options.run_id.clone(),
            test_id: about.test.id.clone(),
            step_id: about.step_id().to_owned(),
            phase: about.phase,
            default_timeout_s: context.settings.default_timeout_s,
        })
    }

    async fn send(&self, request: Request) -> Result<Reply, Failure> {
        self.send_request(request).await
    }

    async fn permit_relay(&self, url: &str) -> Result<(), Failure> {
        self.judge_relay(url)
    }

    fn variable(&self, name: &str) -> Result<Option<Arc<Value>>, Failure> {
        self.read_variable(name)
    }

    fn log(&self, level: Level, text: &str) -> Result<(), Failure> {
        let level = match level {
            Level::Debug => events::Level::Debug,
            Level::Info => events::Level::Info,
            Level::Warning => events::Level::Warning,
            Level::Error => events::Level::Error,
        };
        let component = Arc::clone(&self.guest.about);
        self.leave_mark(|| {
            self.frame.record(Activity::Log { component, level, text: text.to_owned() });
            Ok(())
        })
    }

    fn event(&self, name: &str, data: Value) -> Result<(), Failure> {
        let component = Arc::clone(&self.guest.about);
        self.leave_mark(|| {
            self.frame.record(Activity::Custom { component, name: name.to_owned(), data: Arc::new(data) });
            Ok(())
        })
    }

    fn check(&self, finding: Finding) -> Result<(), Failure> {
        self.leave_mark(|| self.add_finding(finding))
    }

    fn asset(&self, kind: AssetKind, id: &str) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self.read_asset(kind, id))
    }

    fn state(&self, key: &str) -> Result<Option<String>, Failure> {
        Ok(self.frame.lane.state(self.guest.extension.entry.index, key))
    }

    fn set_state(&self, key: String, value: Option<String>) -> Result<(), Failure> {
        self.leave_mark(|| self.frame.lane.set_state(self.guest.extension.entry.index, key, value))
    }

    async fn run_nested(&self, parameter: &str, position: u32, each: Option<Each>) -> Result<Arc<Value>, Failure> {
        self.run_nested_step(parameter, position, each).await
    }

    async fn resolve_async(&self, parameter: &str) -> Result<Option<Value>, Failure> {
        self.resolve_late(parameter).await
    }

    async fn proceed(&self) -> Result<StepResult, Failure> {
        self.run_wrapped().await
    }

    async fn holds_async(
        &self,
        subject: Value,
        path: Option<String>,
        operator: String,
        operand: Value,
    ) -> Result<bool, Failure> {
        // The operator's flag must not change which steps run, so only the manifest's key makes a condition exact.
        let holds = if self.check_mode() == CheckMode::Exact { language::holds_exactly } else { language::holds };
        let may_take_long = language::condition_may_take_long(&operator, path.as_deref().unwrap_or_default())
            || is_large(&subject)
            || is_large(&operand);
        off_runtime_if(may_take_long, move || holds(&subject, path.as_deref(), &operator, &operand)).await
    }

    async fn extract_async(&self, subject: Value, path: String) -> Result<Value, Failure> {
        let mode = self.check_mode();
        off_runtime_if(path.starts_with('$'), move || language::extract_exactly(&subject, &path, mode)).await
    }

    fn text(&self, value: &Value) -> Result<String, Failure> {
        Ok(language::text(value).into_owned())
    }

    async fn register_mock(&self, route: Route) -> Result<MockAddress, Failure> {
        self.strand.step_on().await;
        self.register_route(route, RunMocks::register)
    }

    async fn register_template(&self, route: Route) -> Result<MockAddress, Failure> {
        self.strand.step_on().await;
        self.register_route(route, RunMocks::register_template)
    }

    async fn send_all(&self, requests: Vec<Request>) -> Result<Vec<Result<(Reply, Duration), Failure>>, Failure> {
        self.send_side_by_side(requests).await
    }

    fn api_operations(&self, api: &str, name: Option<&str>) -> Result<String, Failure> {
        self.describe_operations(api, name)
    }

    fn api_example(&self, api: &str, at: &str) -> Result<Value, Failure> {
        Ok(self.api(api)?.example_at(at))
    }

    fn api_exercised(&self, api: &str, operation: &str, status: u16) -> Result<(), Failure> {
        let context = self.frame.context();
        self.leave_mark(|| context.exercised.note(&context.program.plan, api, operation, status))
    }

    async fn validate(
        &self,
        schema: SchemaSource,
        subject: Value,
        formats: bool,
    ) -> Result<(Vec<Violation>, usize), Failure> {
        self.find_violations(schema, subject, formats).await
    }

    fn find_mock(&self, method: &str, path: &str) -> Result<Option<MockAddress>, Failure> {
        self.find_route(method, path)
    }

    async fn wait_for_call(&self, expected: ExpectedCall) -> Result<Arrival, Failure> {
        self.await_call(expected).await
    }

    async fn choose(&self, question: Question) -> Result<u32, Failure> {
        self.ask_operator(question).await
    }

    fn set_variable(&self, name: &str, value: Value) -> Result<(), Failure> {
        self.frame.scope.store.lock().set(name, value)
    }

    fn seal(&self, name: &str, value: &str, url: &str) -> Result<String, Failure> {
        Ok(self.frame.context().network.vault().seal(name, value, url))
    }

    fn dataplane(&self, url: &str, call: u32) -> Result<(), Failure> {
        self.declare_dataplane(url, call);
        Ok(())
    }

    fn check_mode(&self) -> CheckMode {
        self.frame.check_mode()
    }

    fn doubt(&self, reason: String) -> Result<(), Failure> {
        self.leave_mark(|| self.add_doubt(reason))
    }

    fn status_is_checked(&self) -> bool {
        self.frame.step().checks.iter().any(|check| language::reads_status(&check.uses, &check.with))
    }

    fn rounds_are_complete(&self, parameter: &str) {
        self.complete_rounds(parameter);
    }

    fn mock_calls(&self, method: &str, path: &str) -> Result<Vec<LoggedCall>, Failure> {
        self.logged_calls(method, path)
    }

    fn verify_signature(
        &self,
        algorithm: &str,
        key: &Value,
        message: &[u8],
        signature: &[u8],
    ) -> Result<bool, Failure> {
        let valid = crate::signatures::verify(algorithm, key, message, signature)?;
        let token = format!("{}.{}", String::from_utf8_lossy(message), BASE64_URL_SAFE_NO_PAD.encode(signature));
        self.strand.signature(Signature { token, key: Json(Arc::new(key.clone())), valid })
    }
}

impl StepHost {
    /// A replayed guest may compute on for a moment past the point at which the run ended it. That leaves no mark.
    fn leave_mark(&self, mark: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
        if self.strand.beat() { mark() } else { Ok(()) }
    }
}
