use serde_json::json;
use testlab_events::{AssertionSummary, Check, KEPT_EXCHANGES, Severity, Verdict};

use super::*;

fn check(step: &Arc<StepRef>, passed: bool, severity: Severity) -> Check {
    Check { component: None, severity, ..Check::of_component(step, &Arc::default(), "check", passed) }
}

#[test]
fn only_a_hard_failure_before_teardown_fails_a_test() {
    let cases = [
        (Phase::Setup, Severity::Hard, Verdict::Failed),
        (Phase::Execution, Severity::Hard, Verdict::Failed),
        (Phase::Execution, Severity::Soft, Verdict::Passed),
        (Phase::Teardown, Severity::Hard, Verdict::Passed),
    ];
    for (phase, severity, verdict) in cases {
        let run = Run::of_one(test(0, "a"));
        let step = run.begin(StepRef::new(&run.tests[0], phase, 0, None, "acme/step"));
        run.end(&step, StepOutcome { checks: vec![check(&step, false, severity)], ..passed() });
        run.finish_test(0, TestEnd::Ran);
        let result = run.finish(RunEnd::Ran);
        assert_eq!((result.tests[0].verdict, result.verdict), (verdict, verdict), "{phase:?} {severity:?}");
    }
}

#[test]
fn a_run_that_left_out_a_test_does_not_pass() {
    let result = Run::start(vec![test(0, "a")], Vec::new(), Tape::default()).finish(RunEnd::Ran);
    assert_eq!((result.verdict, result.error.as_deref()), (Verdict::Failed, Some("only 0 of 1 tests ran")));
}

#[test]
fn the_summary_counts_nested_and_unevaluated_checks_but_no_skipped_ones() {
    let run = Run::of_one(test(0, "a"));
    let skipped = Arc::new(StepRef { declared_checks: 5, ..run.step(0, 0, "skipped") });
    run.recorder.emit(Event::StepSkipped { step: skipped, inputs: None });
    let flow = run.begin(StepRef { declared_checks: 2, ..run.step(0, 1, "flow") });
    let inner = Arc::new(StepRef::nested(&flow, "then", 0, Some("inner"), "acme/step"));
    let checks = vec![check(&inner, true, Severity::Hard), check(&inner, false, Severity::Soft)];
    assert_eq!(checks[0].step_path(), ["inner"]);
    run.end(&flow, StepOutcome { checks, ..failed() });
    run.finish_test(0, TestEnd::Ran);

    let expected = AssertionSummary { declared: 4, total: 2, passed: 1, failed_hard: 0, failed_soft: 1 };
    assert_eq!(run.finish(RunEnd::Ran).tests[0].assertions, expected);
}

#[test]
fn keys_come_from_the_nearest_owner_but_never_from_a_flow_step() {
    let keys = |value: Value| json!({"cac": value}).as_object().cloned().unwrap();
    let run = Run::of_one(TestInfo { keys: keys(json!(["test"])), ..test(0, "a") });
    let flow = Arc::new(StepRef { keys: keys(json!(["flow"])), ..run.step(0, 0, "flow") });
    let inner = StepRef { keys: keys(json!([])), ..StepRef::nested(&flow, "then", 0, None, "acme/step") };
    assert_eq!(inner.all_keys(), keys(json!(["test"])));
    assert_eq!(check(&flow, true, Severity::Hard).all_keys(), keys(json!(["flow"])));
}

#[test]
fn values_and_calls_are_kept_only_for_a_listener_that_wants_them() {
    for wants_details in [false, true] {
        let run = Run::start(vec![test(0, "a")], Vec::new(), Tape { wants_details, ..Tape::default() });
        run.start_test(0);
        let (step, output) = (run.begin(run.step(0, 0, "poll")), Arc::new(json!({"big": true})));
        (1..=150).for_each(|index| run.act(&step, call(index, "http://sut/", Value::Null)));
        run.end(&step, StepOutcome { output: Some(Arc::clone(&output)), call: Some(149), ..passed() });
        run.finish_test(0, TestEnd::Ran);

        let result = run.finish(RunEnd::Ran);
        let kept = &result.tests[0].steps[0];
        assert_eq!(kept.output.as_ref().map(|kept| Arc::ptr_eq(kept, &output)), wants_details.then_some(true));
        assert_eq!(kept.call.as_ref().map(|call| call.index), wants_details.then_some(149));
        assert_eq!(kept.exchanges.len(), if wants_details { KEPT_EXCHANGES } else { 0 });
    }
}

struct FailsAtTheEnd;

impl Listener for FailsAtTheEnd {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        if matches!(record.entry, Entry::RunFinished(_)) { Err(io::Error::other("disk full")) } else { Ok(()) }
    }
}

#[test]
fn a_listener_that_fails_on_the_last_record_still_fails_the_run() {
    let run = Run::start(Vec::new(), vec![Box::new(FailsAtTheEnd)], Tape::default());
    assert_eq!(run.recorder.failure(), None);
    let result = run.finish(RunEnd::Ran);
    assert_eq!((result.verdict, result.error.as_deref()), (Verdict::Failed, Some("disk full")));
    assert_eq!((run.story(), run.recorder.failure()), (vec!["Failed run".to_owned()], Some("disk full".to_owned())));
}
