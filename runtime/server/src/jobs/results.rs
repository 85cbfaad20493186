//! A run's results in the API's shape. They borrow, since an output can be many megabytes.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use testlab::contract::Origin;
use testlab::events::{self, AssertionSummary, Check, Fields, Keys, RunResult, Severity, Verdict};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub(super) struct TckResult<'a> {
    /// The TCK's name.
    tck_id: &'a str,
    /// Always empty.
    package_name: &'a str,
    /// `COMPLETED`, `FAILED` or `CANCELLED`.
    status: &'a str,
    tests: Vec<TestResult<'a>>,
    #[schema(value_type = String, format = DateTime)]
    started_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    finished_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub(super) struct TestResult<'a> {
    test_id: &'a str,
    test_name: &'a str,
    dataspace_version: Option<&'a str>,
    /// `COMPLETED`, `FAILED`, `SKIPPED` or `CANCELLED`.
    status: &'a str,
    /// The steps of all phases.
    execution: Vec<StepResult<'a>>,
    #[schema(value_type = String, format = DateTime)]
    started_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    finished_at: Timestamp,
    total_duration_s: f64,
    /// `{declared, total, passed, failed_hard, failed_soft}`.
    #[schema(value_type = Object)]
    assertion_summary: AssertionSummary,
    /// Always empty.
    #[schema(value_type = Object)]
    metadata: Map<String, Value>,
    /// Always empty.
    callback_results: Vec<Value>,
    /// Always null.
    error: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct StepResult<'a> {
    /// Its label, `TEST[STEP]:USES`.
    step_name: &'a str,
    step_type: &'a str,
    #[schema(value_type = Vec<String>)]
    cac: Value,
    /// `SETUP`, `EXECUTION` or `TEARDOWN`.
    phase: String,
    /// `PASSED`, `FAILED` or `SKIPPED`.
    status: &'a str,
    #[schema(value_type = String, format = DateTime)]
    started_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    finished_at: Timestamp,
    duration_s: f64,
    inputs: Option<&'a Value>,
    output: Option<&'a Value>,
    /// Of the call that its checks saw.
    request: Option<Request<'a>>,
    response: Option<Response<'a>>,
    /// Its latest 100 calls.
    exchanges: Vec<Exchange<'a>>,
    assertions: Vec<AssertionResult<'a>>,
    /// How many of its checks come from nested steps and components.
    nested_declared: usize,
    error: Option<&'a str>,
    error_code: Option<&'a str>,
    #[schema(value_type = Option<String>)]
    error_origin: Option<Origin>,
    error_context: Option<&'a Value>,
    /// Always null.
    error_traceback: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Exchange<'a> {
    request: Request<'a>,
    response: Option<Response<'a>>,
    /// Why there is no response.
    error: Option<&'a str>,
    /// The component that made the call.
    context: Option<&'a str>,
    #[schema(value_type = String, format = DateTime)]
    started_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
struct Request<'a> {
    method: &'a str,
    url: &'a str,
    #[schema(value_type = Object)]
    headers: &'a Fields,
    #[schema(value_type = Object)]
    params: Fields,
    body: Option<&'a Value>,
}

#[derive(Serialize, ToSchema)]
struct Response<'a> {
    status_code: u16,
    #[schema(value_type = Object)]
    headers: &'a Fields,
    body: Option<&'a Value>,
    duration_ms: f64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct AssertionResult<'a> {
    assertion: Assertion<'a>,
    passed: bool,
    expected: &'a Value,
    actual: &'a Value,
    message: &'a str,
    /// `HARD` or `SOFT`.
    #[schema(value_type = String)]
    severity: Severity,
    /// The nested steps that lead to it.
    step_path: Vec<&'a str>,
    #[schema(value_type = Vec<String>)]
    step_cac: Value,
}

#[derive(Serialize, ToSchema)]
struct Assertion<'a> {
    uses: &'a str,
    name: Option<&'a str>,
    #[schema(value_type = Vec<String>)]
    cac: Value,
    with_: Operands<'a>,
}

#[derive(Serialize, ToSchema)]
struct Operands<'a> {
    /// The check's input and path, joined by a dot.
    input: &'a str,
    operator: &'a str,
    value: &'a Value,
}

impl<'a> From<&'a RunResult> for TckResult<'a> {
    fn from(result: &'a RunResult) -> Self {
        Self {
            tck_id: &result.run.tck_name,
            package_name: "",
            status: completion(result.verdict),
            tests: result.tests.iter().map(|test| test.as_ref().into()).collect(),
            started_at: result.span.started_at,
            finished_at: result.span.finished_at,
        }
    }
}

impl<'a> From<&'a events::TestResult> for TestResult<'a> {
    fn from(result: &'a events::TestResult) -> Self {
        Self {
            test_id: &result.test.id,
            test_name: &result.test.name,
            dataspace_version: result.test.dataspace_version.as_deref(),
            status: completion(result.verdict),
            execution: result.steps.iter().map(|step| step.as_ref().into()).collect(),
            started_at: result.span.started_at,
            finished_at: result.span.finished_at,
            total_duration_s: result.span.seconds(),
            assertion_summary: result.assertions,
            metadata: Map::new(),
            callback_results: Vec::new(),
            error: None,
        }
    }
}

impl<'a> From<&'a events::StepResult> for StepResult<'a> {
    fn from(result: &'a events::StepResult) -> Self {
        let (step, failure) = (&result.step, result.failure.as_ref());
        let (request, response) =
            result.call.as_deref().map(Exchange::from).map(|it| (it.request, it.response)).unzip();
        Self {
            step_name: &step.label,
            step_type: &step.uses,
            cac: cac(&step.all_keys()),
            phase: step.phase.as_str().to_uppercase(),
            status: result.verdict.as_str(),
            started_at: result.span.started_at,
            finished_at: result.span.finished_at,
            duration_s: result.span.seconds(),
            inputs: result.inputs.as_deref(),
            output: result.output.as_deref(),
            request,
            response: response.flatten(),
            exchanges: result.exchanges.iter().map(|call| call.as_ref().into()).collect(),
            assertions: result.checks.iter().map(Into::into).collect(),
            nested_declared: result.assertions.declared.saturating_sub(step.declared_checks),
            error: failure.map(|failure| failure.message.as_str()),
            error_code: failure.map(|failure| failure.code.as_str()),
            error_origin: failure.map(|failure| failure.origin),
            error_context: failure.and_then(|failure| failure.context.as_deref()),
            error_traceback: None,
        }
    }
}

impl<'a> From<&'a events::Exchange> for Exchange<'a> {
    fn from(call: &'a events::Exchange) -> Self {
        let events::Request { method, url, headers, body } = &call.request;
        Self {
            request: Request { method, url, headers, params: call.request.params(), body: body.as_deref() },
            response: call.response.as_ref().ok().map(|reply| Response {
                status_code: reply.status_code,
                headers: &reply.headers,
                body: reply.body.as_deref(),
                duration_ms: reply.duration_ms,
            }),
            error: call.response.as_ref().err().map(String::as_str),
            context: call.component.as_ref().map(|component| component.name.as_str()),
            started_at: call.started_at,
        }
    }
}

impl<'a> From<&'a Check> for AssertionResult<'a> {
    fn from(check: &'a Check) -> Self {
        let with_ = Operands { input: &check.field, operator: &check.assertion, value: &check.expected };
        Self {
            assertion: Assertion { uses: &check.uses, name: check.name.as_deref(), cac: cac(&check.all_keys()), with_ },
            passed: check.passed,
            expected: &check.expected,
            actual: &check.actual,
            message: &check.message,
            severity: check.severity,
            step_path: check.step_path(),
            step_cac: cac(&check.step.all_keys()),
        }
    }
}

fn completion(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Passed { "COMPLETED" } else { verdict.as_str() }
}

fn cac(keys: &Keys) -> Value {
    keys.get("cac").cloned().unwrap_or(Value::Array(Vec::new()))
}
