//! The `nested` and `wrapped` imports, and the checks that a step gathers through them.

use std::sync::Arc;

use serde_json::{Value, json};
use testlab_contract::{Failure, Nesting};
use testlab_events::{Check, Doubt, Location, Severity, StepRef};
use testlab_language::{bind, join_faults};
use testlab_sandbox::{Ambient, Each, Finding, StepResult};

use super::StepHost;
use crate::gathered::{Finder, Findings, unfinished};
use crate::invoke::run_layer;
use crate::off_runtime::off_runtime_if;
use crate::step::{self, Ended};

impl StepHost {
    pub(super) async fn run_nested_step(
        &self,
        parameter: &str,
        position: u32,
        each: Option<Each>,
    ) -> Result<Arc<Value>, Failure> {
        self.refuse_if_stopping()?;
        let frame = &self.frame;
        let unwritten = || {
            let message = format!("the test wrote no step at position {position} of `{parameter}`");
            self.deny(format!("nested step {parameter}/{position}"), Failure::denied(message))
        };
        let list = frame.step().nested.iter().position(|list| list.parameter == parameter).ok_or_else(unwritten)?;
        let nesting = frame.step().nested[list].nesting;
        let overlay = match each.filter(|_| nesting == Nesting::Loop) {
            Some(Each { item, index }) => frame.scope.overlay.with_each(item, index),
            None => frame.scope.overlay.clone(),
        };
        let depth = frame.depth + self.layer as u64 + 1;
        let nested = frame.nested(list, position as usize, overlay, depth).ok_or_else(unwritten)?;
        if nesting == Nesting::Retry && position == 0 {
            frame.gathered.lock().forget_list(list);
        }

        let (steps, position) = (&frame.step().nested[list].steps, position as usize);
        let passed_over = frame.gathered.lock().start_nested(list, position, steps.len()).map(|index| &steps[index]);
        let gap = frame.naming().gap_of_steps(passed_over, || unfinished(&frame.about.label, parameter));
        self.gather(Some(list), Findings { gaps: Vec::from_iter(gap), ..Findings::default() })?;

        let ended = step::run(&nested, std::future::pending()).await;
        let failure = nested_failure(&nested.about, &ended);
        let Ended { outcome, doubts, gaps, .. } = ended;
        self.gather(Some(list), Findings { checks: outcome.checks, doubts, gaps })?;
        let mut gathered = frame.gathered.lock();
        gathered.end_nested(list, position, failure.is_none());
        let Some((failure, source)) = failure else {
            return Ok(self.scrubbed_shared(outcome.output.unwrap_or_default()));
        };
        let failure = self.scrubbed_failure(failure);
        // A loop that goes on reports its first failure, and a retry its last.
        if nesting != Nesting::Loop || gathered.nested_failure.is_none() {
            gathered.nested_failure = Some((failure.message.clone(), source));
        }
        Err(failure)
    }

    pub(super) fn complete_rounds(&self, parameter: &str) {
        let list = self.frame.step().nested.iter().position(|list| list.parameter == parameter);
        list.filter(|_| self.contract().is_some()).inspect(|list| self.frame.gathered.lock().complete_rounds(*list));
    }

    pub(super) async fn resolve_late(&self, parameter: &str) -> Result<Option<Value>, Failure> {
        let Some(written) = self.frame.step().late.get(parameter) else { return Ok(None) };
        let (mut resolved, context) = (self.frame.resolve(written)?, self.frame.context());
        crate::apis::expand(&context.program.plan, &mut resolved, &context.expansions.share())?;
        let schema = json!({"properties": {parameter: self.bound.action.late_params["properties"][parameter]}});
        let (written, about) = (json!({parameter: resolved}), Arc::clone(&self.frame.about));
        let wrong = move |faults| Failure::authoring(format!("a parameter of `{}` is wrong: {faults}", about.uses));
        let fit = move || bind(&schema, written).map_err(|faults| wrong(join_faults(&faults)));
        let mut bound = off_runtime_if(!self.guest.is_built_in(), fit).await?;
        Ok(bound.get_mut(parameter).map(|value| self.scrubbed(&value.take()).into_owned()))
    }

    pub(super) async fn run_wrapped(&self) -> Result<StepResult, Failure> {
        self.refuse_if_stopping()?;
        // Only the last attempt's checks count.
        self.frame.gathered.lock().forget_inside(self.layer);
        let started = self.monotonic_clock();
        let result = run_layer(Arc::clone(&self.frame), Arc::clone(&self.bound), self.layer + 1).await;
        let duration_ms = self.monotonic_clock().saturating_sub(started).as_secs_f64() * 1e3;
        *self.last_proceed.lock() = Some(result.clone());
        let result = result.map_err(|failure| self.scrubbed_failure(failure))?;
        let status = result.status.or(result.call.map(|call| call.reply.status));
        Ok(StepResult { output: self.scrubbed_shared(result.output), status, duration_ms })
    }

    pub(super) fn add_finding(&self, finding: Finding) -> Result<(), Failure> {
        let check = Check {
            severity: if finding.soft { Severity::Soft } else { Severity::Hard },
            message: finding.message,
            expected: finding.expected.unwrap_or_default().into(),
            actual: finding.actual.unwrap_or_default().into(),
            source: if finding.passed { self.frame.about.source.clone() } else { self.frame.quoted_source() },
            round: self.frame.round(),
            ..Check::of_component(&self.frame.about, &self.guest.about, &finding.name, finding.passed)
        };
        self.gather(None, Findings { checks: vec![check], ..Findings::default() })
    }

    pub(super) fn add_doubt(&self, reason: String) -> Result<(), Failure> {
        let name = &self.guest.about.name;
        let reason = if self.guest.is_built_in() { reason } else { format!("[component {name}] {reason}") };
        self.gather(
            None,
            Findings { doubts: vec![Doubt { reason, source: self.frame.quoted_source() }], ..Findings::default() },
        )
    }

    fn gather(&self, list: Option<usize>, findings: Findings) -> Result<(), Failure> {
        self.frame.gathered.lock().add(Finder { layer: self.layer, list }, findings)
    }
}

/// What the step around it is told of a nested step that failed, and where that arose.
fn nested_failure(step: &StepRef, ended: &Ended) -> Option<(Failure, Option<Location>)> {
    let failed_check = || {
        let check = ended.outcome.checks.iter().find(|check| !check.passed && check.severity == Severity::Hard)?;
        Some((Failure::sut(format!("a check failed: {}", check.message)), check.source.clone()))
    };
    let error = ended.outcome.failure.clone().map(|failure| (failure, ended.failed_at.clone()));
    let (failure, source) = error.or_else(failed_check)?;
    Some((
        Failure { message: format!("in the nested step `{}`: {}", step.step_id(), failure.message), ..failure },
        source,
    ))
}
