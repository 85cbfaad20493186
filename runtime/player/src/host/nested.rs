//! The `nested` and `wrapped` imports, and the checks that a step gathers through them.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};
use testlab_contract::{Failure, Nesting, code};
use testlab_events::{Check, Severity, StepOutcome, StepRef};
use testlab_language::{bind, join_faults};
use testlab_sandbox::{Each, Finding, StepResult};

use super::StepHost;
use crate::frame::Gathered;
use crate::invoke::run_layer;
use crate::step;

/// Bounds the memory that a loop of loops can fill.
const MAX_GATHERED_CHECKS: usize = 1_000_000;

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
            frame.gathered.lock().retain(|gathered| gathered.list != Some(list));
        }

        let outcome = step::run(&nested, std::future::pending()).await;
        let failure = nested_failure(&nested.about, &outcome);
        self.gather(Some(list), outcome.checks)?;
        match failure {
            Some(failure) => Err(self.scrubbed_failure(failure)),
            None => Ok(self.scrubbed_shared(outcome.output.unwrap_or_default())),
        }
    }

    pub(super) fn resolve_late(&self, parameter: &str) -> Result<Option<Value>, Failure> {
        let Some(written) = self.frame.step().late.get(parameter) else { return Ok(None) };
        let resolved = self.frame.resolve(written)?;
        let schema = json!({"properties": {parameter: self.bound.action.late_params["properties"][parameter]}});
        let mut bound = bind(&schema, json!({parameter: resolved})).map_err(|faults| {
            Failure::authoring(format!("a parameter of `{}` is wrong: {}", self.frame.about.uses, join_faults(&faults)))
        })?;
        Ok(bound.get_mut(parameter).map(|value| self.scrubbed(&value.take()).into_owned()))
    }

    pub(super) async fn run_wrapped(&self) -> Result<StepResult, Failure> {
        self.refuse_if_stopping()?;
        // Only the last attempt's checks count.
        self.frame.gathered.lock().retain(|gathered| gathered.layer <= self.layer);
        let started = Instant::now();
        let result = run_layer(Arc::clone(&self.frame), Arc::clone(&self.bound), self.layer + 1).await;
        let duration_ms = started.elapsed().as_secs_f64() * 1e3;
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
            ..Check::of_component(&self.frame.about, &self.participant.about, &finding.name, finding.passed)
        };
        self.gather(None, vec![check])
    }

    fn gather(&self, list: Option<usize>, checks: Vec<Check>) -> Result<(), Failure> {
        let mut gathered = self.frame.gathered.lock();
        if gathered.len() + checks.len() > MAX_GATHERED_CHECKS {
            let message = format!("one step made more than {MAX_GATHERED_CHECKS} checks; split it into several");
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        gathered.extend(checks.into_iter().map(|check| Gathered { layer: self.layer, list, check }));
        Ok(())
    }
}

fn nested_failure(step: &StepRef, outcome: &StepOutcome) -> Option<Failure> {
    let failed_check = || {
        let check = outcome.checks.iter().find(|check| !check.passed && check.severity == Severity::Hard)?;
        Some(Failure::sut(format!("a check failed: {}", check.message)))
    };
    let failure = outcome.failure.clone().or_else(failed_check)?;
    Some(Failure { message: format!("in the nested step `{}`: {}", step.step_id(), failure.message), ..failure })
}
