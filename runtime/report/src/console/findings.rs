//! A step's errors, failed checks and doubts, each with its place.

use std::borrow::Cow;

use testlab_contract::{Failure, Origin};
use testlab_events::{Check, Location, Severity, StepResult};
use testlab_mask::truncate;

use super::{RED, YELLOW, put};
use crate::text::{check_title, plain};
use crate::{escape, policy};

const DETAIL_INDENT: &str = "           ";
const LONGEST_VALUE: usize = 200;

pub fn has_any(step: &StepResult) -> bool {
    has_faults(step) || !doubts(step).is_empty()
}

fn has_faults(step: &StepResult) -> bool {
    step.failure.is_some() || step.assertions.failed() > 0
}

pub fn write(step: &StepResult, text: &mut String) {
    let (style, mark) = if has_faults(step) { (RED, '✗') } else { (YELLOW, '?') };
    put!(text, "\n  {style}{mark}{style:#} {}", escape(&step.step.label));
    if let Some(failure) = &step.failure {
        write_failure(failure, text);
        write_place(&step.failed_at, text);
    }
    for check in step.checks.iter().filter(|check| !check.passed) {
        let soft = if check.severity == Severity::Soft { " (soft)" } else { "" };
        put!(text, "{DETAIL_INDENT}Failed: {} — {}{soft}", escape(&title(check)), escape(&reason(check)));
        write_place(&check.source, text);
        if let Some(round) = &check.round {
            put!(text, "{DETAIL_INDENT}  in round {}, of the item {}", round.index, escape(&plain(&round.item)));
        }
        if let Some(reply) = &check.reply {
            put!(
                text,
                "{DETAIL_INDENT}  the reply was {}",
                escape(format!("{} {}", reply.status_code, plain(&reply.body)).trim_end())
            );
        }
    }
    for (title, reason, source) in doubts(step) {
        put!(text, "{DETAIL_INDENT}Doubtful: {} — {}", escape(&title), escape(reason));
        write_place(source, text);
    }
}

/// The title, the reason and the place of each doubt. The rounds of a loop repeat one, which is given once.
pub fn doubts(step: &StepResult) -> Vec<(String, &str, &Option<Location>)> {
    let mut all =
        Vec::from_iter(step.doubts.iter().map(|doubt| ("the step".to_owned(), &*doubt.reason, &doubt.source)));
    for (check, reason) in step.checks.iter().filter_map(|check| Some((check, check.doubt.as_deref()?))) {
        if all.iter().all(|(.., source)| **source != check.source) {
            all.push((title(check), reason, &check.source));
        }
    }
    all
}

/// Why a check failed. A component need not say, and then its values do.
pub fn reason(check: &Check) -> Cow<'_, str> {
    if !check.message.is_empty() || (check.expected.is_null() && check.actual.is_null()) {
        return check.message.as_str().into();
    }
    let [expected, actual] =
        [&check.expected, &check.actual].map(|value| truncate(&value.to_string(), LONGEST_VALUE).into_owned());
    format!("expected {expected}, but it is {actual}").into()
}

fn write_place(source: &Option<Location>, text: &mut String) {
    let Some(source) = source else { return };
    let quote = source.quote.as_ref().map(|line| format!(" │ {line}")).unwrap_or_default();
    put!(text, "{DETAIL_INDENT}  at {}", escape(&format!("{source}{quote}")));
}

fn write_failure(failure: &Failure, text: &mut String) {
    for line in failure.message.lines() {
        put!(text, "{DETAIL_INDENT}Error: {}", escape(line));
    }
    for line in policy::difference(&failure.code, failure.context.as_deref()) {
        put!(text, "{DETAIL_INDENT}  {}", escape(&line));
    }
    advice(failure).into_iter().for_each(|advice| put!(text, "{DETAIL_INDENT}{advice}"));
}

/// Where to look for the cause, unless that is the system under test.
pub fn advice(failure: &Failure) -> Option<String> {
    let place = match failure.origin {
        Origin::Authoring => "the TCK's own files; this says nothing about the system under test",
        Origin::Infrastructure => "the infrastructure bindings, which `testlab config` shows",
        Origin::Connector => "the logs of the connectors between the player and the system under test",
        Origin::Sut | Origin::Engine => return None,
    };
    Some(format!("Look at {place}."))
}

pub fn title(check: &Check) -> String {
    let component = check.component.as_ref().map(|component| component.name.as_str());
    check_title(component, check.step_path(), check.name.as_ref().unwrap_or(&check.uses))
}
