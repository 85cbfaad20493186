//! Evaluates checks.

use std::sync::Arc;

use serde_json::Value;
use testlab_contract::{Failure, code};
use testlab_mask::Masker;

use super::faults::unknown_root;
use super::form::{self, Form, Severity, Unknown};
use super::operator::Operator;
use super::quote::quote;
use crate::path::segments;
use crate::schema::Schemas;
use crate::subject::Role;
use crate::{OutputFields, Shared, Subject, get_path, regex, text};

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
    masker: Arc<Masker>,
    schemas: Schemas,
}

impl Checker {
    /// The masker should know a step's secrets by the time that its checks are evaluated.
    pub fn new(masker: Arc<Masker>) -> Self {
        Self { masker, schemas: Schemas::new() }
    }

    pub fn provide_schema(&self, uri: &str, document: Value) {
        self.schemas.provide(uri, document);
    }

    /// Evaluates one check on a step's result. `with` is already resolved, and `fields` describes the step's output.
    pub fn evaluate(
        &self,
        uses: &str,
        with: &Value,
        subject: &Subject,
        fields: &OutputFields<'_>,
    ) -> Result<CheckResult, CheckError> {
        let input = form::input(with).map_err(|message| CheckError::Failed(Failure::authoring(message)))?;
        let (mut result, role) = self.locate(uses, input, with, subject);
        let form = Form::of(uses, with);
        if let Ok(Form::Operator(operator)) = form {
            result.assertion = operator.name.to_owned();
            result.expected = operator.operand(with).into();
        }
        let objection = match (form, Severity::parse(&with["severity"]), unknown_root(input, fields)) {
            (_, None, _) => Some(Severity::refusal(&with["severity"])),
            (Err(Unknown::Uses(message) | Unknown::Operator(message)), ..) | (.., Some(message)) => Some(message),
            (Ok(Form::Operator(operator)), ..) => self.compare(operator, &result, role),
            (Ok(Form::Schema), ..) => self.schemas.objection(&with["schema"], &result.actual, &result.field)?,
        };
        result.actual = self.without_secret_headers(result.actual, role);
        Ok(CheckResult { passed: objection.is_none(), message: objection.unwrap_or_default(), ..result })
    }

    /// A result that has its subject and no verdict yet.
    fn locate(&self, uses: &str, input: &str, with: &Value, subject: &Subject) -> (CheckResult, Role) {
        let path = if form::reads_path(uses) && !with["path"].is_null() { text(&with["path"]) } else { "".into() };
        let found = subject.locate(input, &path);
        let field = if path.is_empty() { input.to_owned() } else { format!("{input}.{path}") };
        let name = segments(&field).last().unwrap_or_default();
        let secret =
            self.masker.is_secret_name(name) || (found.role == Role::Header && self.masker.is_secret_header(name));
        let result = CheckResult {
            field,
            assertion: uses.rsplit('/').next().unwrap_or(uses).to_owned(),
            expected: Shared::default(),
            actual: found.value,
            passed: false,
            severity: Severity::parse(&with["severity"]).unwrap_or_default(),
            message: String::new(),
            secret,
        };
        (result, found.role)
    }

    /// Why the subject does not pass, if it does not.
    fn compare(&self, operator: &Operator, check: &CheckResult, role: Role) -> Option<String> {
        let (actual, expected) = (&*check.actual, &*check.expected);
        let header = (role == Role::Headers && operator.reads_keys()).then(|| header_name(actual, expected)).flatten();
        let reason = match (operator.test)(actual, header.as_ref().unwrap_or(expected)) {
            Ok(true) => return None,
            Ok(false) => String::new(),
            Err(reason) => format!(": {reason}"),
        };
        let quote = |value| quote(value, check.secret, &self.masker);
        let operand = if operator.operands.is_empty() { String::new() } else { format!(" {}", quote(expected)) };
        let actual = self.without_secret_headers(check.actual.clone(), role);
        Some(format!("expected `{}` to {}{operand}, but it is {}{reason}", check.field, operator.wish, quote(&actual)))
    }

    /// Masks secret headers now. More names are secret in headers, and later masking would see only a plain object.
    fn without_secret_headers(&self, actual: Shared, role: Role) -> Shared {
        match role {
            Role::Headers => self.masker.headers(&actual).into_owned().into(),
            Role::Message => {
                let mut message = Value::clone(&actual);
                message["headers"] = self.masker.headers(&actual["headers"]).into_owned();
                message.into()
            }
            Role::Data | Role::Header => actual,
        }
    }
}

/// The name under which `headers` has the header `wanted`, in whatever case.
fn header_name(headers: &Value, wanted: &Value) -> Option<Value> {
    let wanted = wanted.as_str()?;
    headers.as_object()?.keys().find(|name| name.eq_ignore_ascii_case(wanted)).map(|name| name.as_str().into())
}

/// Applies `path`, if any, and then an operator. `between` takes `[min, max]`. An unusable operand gives false.
pub fn holds(subject: &Value, path: Option<&str>, operator: &str, operand: &Value) -> Result<bool, Failure> {
    let operator = Operator::named(operator).map_err(Failure::authoring)?;
    match (operator.test)(get_path(subject, path.unwrap_or_default()), operand) {
        Err(reason) if reason == regex::TOO_COSTLY => Err(Failure::authoring(reason).with_code(code::LIMIT_EXCEEDED)),
        verdict => Ok(verdict.unwrap_or(false)),
    }
}
