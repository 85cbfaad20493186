//! A run's results in the API's shape, projected from their [form](testlab::events::form).

use serde_json::{Map, Value};
use testlab::compiler::Plan;
use testlab::events::form::{Json, Object};

/// The extension keys that list criteria. The API shows their items under one name.
#[derive(Clone)]
pub(crate) struct Criteria(Vec<String>);

impl Criteria {
    pub fn of(plan: &Plan) -> Self {
        Self(plan.criteria_keys.clone())
    }

    fn among<'a>(&self, keys: Json<'a>) -> Json<'a> {
        let keys = keys.into_object().unwrap_or_default().0.into_iter();
        let lists = keys.filter(|(name, _)| self.0.iter().any(|key| key == name));
        Json::list(lists.flat_map(|(_, list)| list.into_items()))
    }
}

/// Declares each member once: its type for the OpenAPI document, and its value, which `of` takes from a form.
macro_rules! projections {
    ($(
        $name:ident |$form:ident, $criteria:pat_param| {
            $($(#[$attribute:meta])* $member:ident: [$($type:tt)+] = $value:expr,)*
        }
    )*) => {$(
        #[derive(utoipa::ToSchema)]
        #[allow(dead_code, reason = "the fields only describe what `of` gives")]
        pub(crate) struct $name {
            $($(#[$attribute])* $member: $($type)+,)*
        }

        impl $name {
            pub fn of<'a>($form: &Object<'a>, $criteria: &Criteria) -> Object<'a> {
                Object(vec![$((stringify!($member), Json::from($value)),)*])
            }
        }
    )*};
}

projections! {
    TckResult |run, criteria| {
        /// The TCK's name.
        tck_id: [String] = run.get("tck_name"),
        /// Always empty.
        package_name: [String] = "",
        /// `COMPLETED`, `FAILED` or `CANCELLED`.
        status: [String] = completion(run.get("status")),
        tests: [Vec<TestResult>] = each(run.get("tests"), |test| TestResult::of(test, criteria)),
        #[schema(format = DateTime)]
        started_at: [String] = run.get("started_at"),
        #[schema(format = DateTime)]
        finished_at: [String] = run.get("finished_at"),
        /// `{key, id, status, reasons}` for every criterion that the TCK names.
        criteria: [Vec<Value>] = run.get("criteria").or(Json::List(Vec::new())),
    }

    TestResult |test, criteria| {
        test_id: [String] = test.get("test_id"),
        test_name: [String] = test.get("name"),
        dataspace_version: [Option<String>] = test.get("dataspace_version"),
        /// `COMPLETED`, `FAILED`, `SKIPPED` or `CANCELLED`.
        status: [String] = completion(test.get("status")),
        /// The steps of all phases.
        execution: [Vec<StepResult>] = each(test.get("steps"), |step| StepResult::of(step, criteria)),
        #[schema(format = DateTime)]
        started_at: [String] = test.get("started_at"),
        #[schema(format = DateTime)]
        finished_at: [String] = test.get("finished_at"),
        total_duration_s: [f64] = test.get("duration_s"),
        /// `{declared, total, passed, failed_hard, failed_soft}`.
        #[schema(value_type = Object)]
        assertion_summary: [Members] = test.get("assertions"),
        /// Always empty.
        #[schema(value_type = Object)]
        metadata: [Members] = Object::default(),
        /// Always empty.
        callback_results: [Vec<Value>] = Json::List(Vec::new()),
        /// Always null.
        error: [Option<String>] = Json::Null,
    }

    StepResult |step, criteria| {
        /// Its label, `TEST[STEP]:USES`.
        step_name: [String] = step.get("label"),
        step_type: [String] = step.get("uses"),
        cac: [Vec<String>] = criteria.among(step.get("keys")),
        /// `SETUP`, `EXECUTION` or `TEARDOWN`.
        phase: [String] = step.get("phase").as_str().to_uppercase(),
        /// `PASSED`, `FAILED` or `SKIPPED`.
        status: [String] = step.get("status"),
        #[schema(format = DateTime)]
        started_at: [String] = step.get("started_at"),
        #[schema(format = DateTime)]
        finished_at: [String] = step.get("finished_at"),
        duration_s: [f64] = step.get("duration_s"),
        inputs: [Option<Value>] = step.get("inputs"),
        output: [Option<Value>] = step.get("outputs"),
        /// Of the call that its checks saw.
        request: [Option<Request>] = one(step.get("call.request"), |request| Request::of(request, criteria)),
        response: [Option<Response>] = one(step.get("call.response"), |reply| Response::of(reply, criteria)),
        /// Its latest 100 calls.
        exchanges: [Vec<Exchange>] = each(step.get("exchanges"), |call| Exchange::of(call, criteria)),
        assertions: [Vec<AssertionResult>] = each(step.get("validations"), |it| AssertionResult::of(it, criteria)),
        /// How many of its checks come from nested steps and components.
        nested_declared: [usize] = step.get("nested_declared"),
        error: [Option<String>] = step.get("errors.0.message"),
        error_code: [Option<String>] = step.get("errors.0.code"),
        error_origin: [Option<String>] = step.get("errors.0.origin"),
        error_context: [Option<Value>] = step.get("errors.0.context"),
        /// `{file, line}` of the step, maybe a nested one, in which the error arose.
        error_source: [Option<Value>] = step.get("failed_at"),
        /// `{reason, source}` for each reason why its pass may be an accident.
        doubts: [Vec<Value>] = step.get("doubts").or(Json::List(Vec::new())),
        /// Always null.
        error_traceback: [Option<String>] = Json::Null,
    }

    Exchange |call, criteria| {
        request: [Request] = one(call.get("request"), |request| Request::of(request, criteria)),
        response: [Option<Response>] = one(call.get("response"), |reply| Response::of(reply, criteria)),
        /// Why there is no response.
        error: [Option<String>] = call.get("errors.0.message"),
        /// The component that made the call.
        context: [Option<String>] = call.get("component.name"),
        #[schema(format = DateTime)]
        started_at: [String] = call.get("started_at"),
    }

    Request |request, _| {
        method: [String] = request.get("method"),
        url: [String] = request.get("url"),
        #[schema(value_type = Object)]
        headers: [Members] = request.get("headers"),
        #[schema(value_type = Object)]
        params: [Members] = request.get("params").or(Object::default()),
        body: [Option<Value>] = request.get("body"),
    }

    Response |response, _| {
        status_code: [u16] = response.get("status_code"),
        #[schema(value_type = Object)]
        headers: [Members] = response.get("headers"),
        body: [Option<Value>] = response.get("body"),
        duration_ms: [f64] = response.get("duration_ms"),
    }

    AssertionResult |check, criteria| {
        assertion: [Assertion] = Assertion::of(check, criteria),
        passed: [bool] = check.get("outputs.passed"),
        expected: [Value] = check.get("inputs.expected"),
        actual: [Value] = check.get("outputs.actual"),
        message: [String] = check.get("message"),
        /// `HARD` or `SOFT`.
        severity: [String] = check.get("severity"),
        /// The nested steps that lead to it.
        step_path: [Vec<String>] = Json::List(check.get("step").into_items()),
        step_cac: [Vec<String>] = criteria.among(check.get("step_keys")),
        /// `{file, line}`.
        source: [Option<Value>] = check.get("written_at"),
        /// Why its pass may be an accident.
        doubt: [Option<String>] = check.get("doubt"),
        /// In a loop, `{index, item}`.
        round: [Option<Value>] = check.get("loop_round"),
        /// If it failed or is doubtful, `{status_code, body}` of the reply that it judged, with the start of a long body.
        reply: [Option<Value>] = check.get("judged_reply"),
    }

    Assertion |check, criteria| {
        uses: [String] = check.get("source"),
        name: [Option<String>] = check.get("name"),
        cac: [Vec<String>] = criteria.among(check.get("keys")),
        with_: [Operands] = Operands::of(check, criteria),
    }

    Operands |check, _| {
        /// The check's input and path, joined by a dot.
        input: [String] = check.get("field"),
        operator: [String] = check.get("inputs.assertion"),
        value: [Value] = check.get("inputs.expected"),
    }
}

type Members = Map<String, Value>;

fn one<'a>(form: Json<'a>, project: impl Fn(&Object<'a>) -> Object<'a>) -> Json<'a> {
    form.into_object().as_ref().map(project).into()
}

fn each<'a>(forms: Json<'a>, project: impl Fn(&Object<'a>) -> Object<'a>) -> Json<'a> {
    Json::list(forms.into_items().into_iter().map(|form| one(form, &project)))
}

fn completion(verdict: Json<'_>) -> Json<'_> {
    if verdict.as_str() == "PASSED" { "COMPLETED".into() } else { verdict }
}
