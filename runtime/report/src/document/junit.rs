//! JUnit XML: one suite for the TCK, and one case for each test.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};
use testlab_events::{Severity, clears_the_system};

use super::{CheckReport, Payload, Place, RunReport, Status, StepReport, TestReport};
use crate::text::{caveat_line, escape, items, plain, signer_line};

pub fn render(run: &RunReport) -> Result<String, SerializeError> {
    let name = format!("{}{}", escape(&run.tck.name), if run.partial { " (partial run)" } else { "" });
    let mut suite = TestSuite::new(&name);
    suite.timestamp = run.started_at.to_string().parse().ok();
    suite.time = duration(run.duration_ms);
    let (partial, checks) = (run.partial.to_string(), run.checks.as_str().to_owned());
    let signer = run.tck.signer.as_ref().map(signer_line);
    let properties = [
        ("run_id", Some(&run.run_id)),
        ("tck_id", Some(&run.tck.id)),
        ("tck_version", run.tck.version.as_ref()),
        ("tck_digest", run.tck.digest.as_ref()),
        ("tck_signer", signer.as_ref()),
        ("player_version", run.player.as_ref().map(|player| &player.version)),
        ("checks", Some(&checks)),
        ("network", run.network.as_ref()),
        ("partial", Some(&partial)),
    ];
    for (name, value) in properties {
        suite.add_properties(value.map(|value| Property::new(name, escape(value))));
    }
    suite.add_properties(run.caveats.iter().map(|caveat| Property::new("caveat", escape(&caveat_line(caveat)))));
    if !run.caveats.is_empty() {
        suite.set_system_out(
            run.caveats.iter().map(|it| format!("Caveat {}\n", escape(&caveat_line(it)))).collect::<String>(),
        );
    }
    // Some viewers show only one of the cases that share a class and a name.
    let tests = run.tests.iter().map(|test| (test_case(test), format!("{}.{}", run.tck.id, test.id)));
    for (mut case, class) in tests.chain(run_case(run).map(|case| (case, run.tck.id.clone()))) {
        case.set_classname(escape(&class));
        suite.add_test_case(case);
    }
    let mut report = Report::new(name);
    (report.timestamp, report.time) = (suite.timestamp, suite.time);
    report.add_test_suite(suite).to_string()
}

/// An extra test case for a run that did not pass, unless failed tests already explain that.
fn run_case(run: &RunReport) -> Option<TestCase> {
    let explained = run.status == Status::Failed && run.totals.failed > 0 && run.totals.unfinished == 0;
    (run.status != Status::Passed && !explained).then(|| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type(run.status.as_str());
        status.set_message(escape(run.error.as_deref().unwrap_or("the run did not reach its end")));
        TestCase::new("(the run)", status)
    })
}

fn test_case(test: &TestReport) -> TestCase {
    let mut case = TestCase::new(escape(&test.name), status(test));
    case.time = duration(test.duration_ms);
    case.set_assertions(test.assertions.total);
    for (name, Payload(value)) in &test.keys {
        case.add_properties(items(value).iter().map(|item| Property::new(escape(name), escape(&plain(item)))));
    }
    if !test.steps.is_empty() {
        case.set_system_out(test.steps.iter().map(account).collect::<String>());
    }
    case
}

fn status(test: &TestReport) -> TestCaseStatus {
    let mut status = match test.status {
        Status::Passed => return TestCaseStatus::success(),
        Status::Skipped => return TestCaseStatus::skipped(),
        Status::Failed if !could_not_test(test) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Failed | Status::Cancelled | Status::Unfinished => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let failed = test.steps.iter().find(|step| step.status == Status::Failed).filter(|_| test.status == Status::Failed);
    let Some(step) = failed else {
        status.set_type(test.status.as_str()).set_message("the test did not reach its end");
        return status;
    };
    let hard = step.checks.iter().find(|check| fails_hard(check));
    let (code, message) = match step.errors.first() {
        Some(error) => (error.code.as_str(), error.message.clone()),
        None => ("ASSERTION_FAILED", hard.map(headline).unwrap_or_default()),
    };
    status.set_type(escape(code)).set_message(escape(&format!("{}: {message}", step.label)));
    status.set_description(account(step));
    status
}

fn fails_hard(check: &CheckReport) -> bool {
    !check.passed && check.severity == Severity::Hard
}

fn could_not_test(test: &TestReport) -> bool {
    let clears = |step: &StepReport| {
        let Some(error) = step.errors.first() else { return false };
        let (origin, context) = (serde_json::from_value(json!(error.origin)), error.context.as_ref().map(|it| &it.0));
        let are_nested = step.checks.iter().filter(|check| fails_hard(check)).map(|check| !check.step.is_empty());
        origin.is_ok_and(|origin| clears_the_system(origin, context, are_nested))
    };
    test.steps.iter().find(|step| step.status == Status::Failed).is_some_and(clears)
}

/// A step's verdict, and under it what went wrong.
fn account(step: &StepReport) -> String {
    let mut lines = vec![format!("{} {}", step.status.as_str(), step.label)];
    for error in &step.errors {
        lines.push(format!("  {}: {}", error.code, error.message));
        lines.extend(at(&error.source));
        lines.extend(error.explanation.iter().map(|line| format!("    {line}")));
    }
    for check in step.checks.iter().filter(|check| !check.passed) {
        let show = |operand: &Option<Payload>| operand.as_ref().map_or(&Value::Null, |it| &it.0).to_string();
        lines.push(format!("  {}{}", headline(check), if check.severity == Severity::Soft { " (soft)" } else { "" }));
        lines.push(format!("    expected: {}", show(&check.expected)));
        lines.push(format!("    actual:   {}", show(&check.actual)));
        lines.extend(check.round.map(|round| format!("    round {round}, item: {}", show(&check.item))));
        lines.extend(
            check.reply.as_ref().map(|reply| format!("    reply:    {} {}", reply.status_code, show(&reply.body))),
        );
        lines.extend(at(&check.source));
    }
    let of_checks = step.checks.iter().filter_map(|check| Some((check.doubt.as_ref()?, &check.source)));
    for (reason, source) in of_checks.chain(step.doubts.iter().map(|doubt| (&doubt.reason, &doubt.source))) {
        lines.push(format!("  doubtful: {reason}"));
        lines.extend(at(source));
    }
    lines.iter().map(|line| format!("{}\n", escape(line))).collect()
}

fn at(source: &Option<Place>) -> Option<String> {
    source.as_ref().map(|place| format!("    at {place}"))
}

fn headline(check: &CheckReport) -> String {
    format!("{}: {}", check.title, check.message.as_deref().unwrap_or("failed"))
}

fn duration(milliseconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(milliseconds / 1e3).ok()
}
