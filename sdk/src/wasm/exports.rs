//! The exports, for whatever `export!` defined.

use super::answering::exports::testlab::extension::answers;
use super::convert;
use super::guest::exports::testlab::extension::{description, keys, pausing, reports, steps, wrappers};
use super::guest::testlab::extension::{mocks, trace, types};
use crate::export::Dispatch;
use crate::{Answers, Changes, Failure};

/// A trap says nothing of its cause, so the message goes to the host first.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| trace::panicked(&panic.to_string())));
}

fn unknown(kind: &str, name: &str) -> Failure {
    Failure::authoring(format!("This component has no {kind} '{name}'"))
}

fn entry<F: Copy>(table: &[(&str, F)], name: &str) -> Option<F> {
    table.iter().find(|(key, _)| *key == name).map(|&(_, function)| function)
}

impl<C: Dispatch> description::Guest for C {
    fn describe() -> String {
        report_panics();
        C::description()
    }
}

impl<C: Dispatch> steps::Guest for C {
    fn run(step: String, params: String) -> Result<steps::Outcome, types::Failure> {
        report_panics();
        let outcome = entry(C::STEPS, &step).ok_or_else(|| unknown("step", &step))?(&params)?;
        let output = outcome.value.map_or(steps::Output::ReplyBody, steps::Output::Value);
        Ok(steps::Outcome { output, call: outcome.call, status: outcome.status })
    }
}

impl<C: Dispatch> wrappers::Guest for C {
    fn around(step: String, params: String) -> Result<(), types::Failure> {
        report_panics();
        let wrapper = C::WRAPPERS.iter().find(|(steps, _)| steps.contains(&step.as_str()));
        let (_, around) = wrapper.ok_or_else(|| unknown("wrapper for", &step))?;
        Ok(around(&params)?)
    }
}

impl<C: Dispatch> keys::Guest for C {
    fn check(written: Vec<keys::WrittenKey>, metadata: String) -> Vec<keys::Finding> {
        report_panics();
        let mut findings = Vec::new();
        for (key, written) in (0..).zip(written) {
            let Some(check) = entry(C::KEYS, &written.name) else { continue };
            for found in check(&written.value, &metadata) {
                findings.push(keys::Finding { key, warning: found.warning, message: found.message });
            }
        }
        findings
    }
}

impl<C: Dispatch> reports::Guest for C {
    fn report(format: String, run: String) -> Result<Vec<u8>, types::Failure> {
        report_panics();
        Ok(entry(C::REPORTS, &format).ok_or_else(|| unknown("report format", &format))?(&run)?)
    }
}

impl<C: Dispatch> pausing::Guest for C {
    fn pause() -> pausing::Changes {
        change(C::PAUSE)
    }

    fn resume() -> pausing::Changes {
        change(C::RESUME)
    }
}

fn change(apply: fn() -> Changes) -> pausing::Changes {
    report_panics();
    let Changes { done, failed } = apply();
    pausing::Changes { done, failed }
}

impl<C: Answers> answers::Guest for C {
    fn answer(tag: String, call: mocks::InboundCall) -> Result<mocks::MockReply, types::Failure> {
        report_panics();
        Ok(convert::mock_reply(&<C as Answers>::answer(&tag, convert::inbound_call(call)?)?))
    }
}
