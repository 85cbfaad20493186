//! Gives a check its verdict, by the rules of the run's mode.

use std::sync::Arc;

use serde_json::Value;
use testlab_contract::{CheckMode, Failure};
use testlab_mask::Masker;

use super::form::Severity;
use super::hearing::{Hearing, Rules};
use crate::schema::Schemas;
use crate::{OutputFields, Readings, Shared, Subject, Violation};

#[derive(Clone, Debug, PartialEq)]
pub struct CheckResult {
    /// `input`, and `.path` if that was applied.
    pub field: String,
    /// The operator, else the last segment of `uses`.
    pub assertion: String,
    /// The operand, not yet masked; null if there is none.
    pub expected: Shared,
    /// The subject, not yet masked.
    pub actual: Shared,
    pub passed: bool,
    pub severity: Severity,
    /// Why it failed, or empty. The values that it quotes are masked.
    pub message: String,
    /// The field has a secret name, so records must show neither `expected` nor `actual`.
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub result: CheckResult,
    /// Why its pass may be an accident.
    pub doubt: Option<String>,
}

/// One check, and what it is made on.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub uses: &'a str,
    /// Resolved.
    pub with: &'a Value,
    /// `with` as loose rules resolve it, if exact rules converted an input that it refers to.
    pub loose_with: Option<&'a Value>,
    pub readings: &'a Readings,
    /// Describes the step's output.
    pub fields: &'a OutputFields<'a>,
    /// Whether a value is that of a run variable, or of an earlier header, which the check or its step refers to.
    pub came_as_text: &'a dyn Fn(&Value) -> bool,
}

/// Why a check has no result.
#[derive(Clone, Debug, PartialEq)]
pub enum CheckError {
    /// A `$ref` names this http or https URI. Fetch it, pass it to [`Checker::provide_schema`] and evaluate again.
    NeedsSchema(String),
    /// The step ends in this error.
    Failed(Failure),
}

/// Evaluates the checks of one run, and keeps the schemas that it has compiled.
pub struct Checker {
    pub(super) masker: Arc<Masker>,
    pub(super) schemas: Schemas,
}

impl Checker {
    /// The masker should know a step's secrets by the time that its checks are evaluated.
    pub fn new(masker: Arc<Masker>) -> Self {
        Self { masker, schemas: Schemas::new() }
    }

    pub fn provide_schema(&self, uri: &str, document: Value) {
        self.schemas.provide(uri, document);
    }

    /// The faults of `subject`, for a step that words them itself. Nothing is fetched.
    pub fn violations(&self, schema: &Value, subject: &Value, formats: bool) -> Result<Vec<Violation>, Failure> {
        self.schemas.violations(schema, subject, formats)
    }

    /// Evaluates one check by loose rules. `with` is already resolved, and `fields` describes the step's output.
    pub fn evaluate(
        &self,
        uses: &str,
        with: &Value,
        subject: &Subject,
        fields: &OutputFields<'_>,
    ) -> Result<CheckResult, CheckError> {
        let readings = &Readings { plain: subject.clone(), parsed: None };
        let trial = Trial { uses, with, loose_with: None, readings, fields, came_as_text: &|_| false };
        Ok(Hearing::hold(self, &trial, Rules::Loose)?.result)
    }

    pub fn judge(&self, trial: &Trial<'_>, mode: CheckMode) -> Result<Judgement, CheckError> {
        let hear = |rules| Hearing::hold(self, trial, rules);
        let (result, doubt) = match mode {
            CheckMode::Loose => {
                let loose = hear(Rules::Loose)?;
                let doubt = (loose.result.passed && loose.may_differ).then(|| doubt_of(hear(Rules::Idiomatic)));
                (loose.result, doubt.flatten())
            }
            CheckMode::Both => match hear(Rules::Loose)? {
                loose if loose.result.passed => (hear(Rules::Exact)?.result, None),
                loose => (loose.result, None),
            },
            CheckMode::Exact => {
                let exact = hear(Rules::Exact)?;
                (exact.result, exact.doubt)
            }
        };
        Ok(Judgement { result, doubt })
    }
}

/// The doubt that exact rules cast on a pass. Their errors are doubts too, since a loose verdict must stand.
fn doubt_of(exact: Result<Hearing, CheckError>) -> Option<String> {
    let reason = match exact {
        Ok(exact) if exact.result.passed => return None,
        Ok(exact) => exact.result.message,
        Err(CheckError::Failed(failure)) => failure.message,
        Err(CheckError::NeedsSchema(uri)) => format!("they would apply the schema at {uri}"),
    };
    Some(format!("by exact rules it fails: {reason}"))
}
