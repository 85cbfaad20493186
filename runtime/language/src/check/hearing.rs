//! Evaluates one check by one set of rules.

use serde_json::Value;
use testlab_contract::Failure;
use testlab_contract::secret_names::INBOUND_HEADERS;
use testlab_mask::Masker;

use super::checker::{CheckError, CheckResult, Checker, Trial};
use super::exact::is_spelling;
use super::faults::unknown_root;
use super::form::{self, Form, Severity, Unknown};
use super::operator::{IS_ABSENT, Operator};
use super::quote::quote;
use crate::json_path::is_json_path;
use crate::lookup::Lookup;
use crate::path::segments;
use crate::subject::Role;
use crate::value::{kind, same_type};
use crate::{Shared, holds_only_text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Loose,
    Exact,
    /// Exact, except for the ordinary idioms of loose TCKs, which deserve no doubt.
    Idiomatic,
}

pub(super) struct Hearing {
    pub result: CheckResult,
    /// After loose rules: exact ones might fail it. Most sound checks are thus evaluated only once.
    pub may_differ: bool,
    /// After exact rules: why a pass says little.
    pub doubt: Option<String>,
}

/// A check whose subject has been looked up.
struct Case<'a> {
    checker: &'a Checker,
    trial: &'a Trial<'a>,
    with: &'a Value,
    rules: Rules,
    lookup: Lookup,
    hearing: Hearing,
}

impl Hearing {
    pub fn hold(checker: &Checker, trial: &Trial<'_>, rules: Rules) -> Result<Self, CheckError> {
        let with = trial.loose_with.filter(|_| rules == Rules::Loose).unwrap_or(trial.with);
        let input = form::input(with).map_err(|message| CheckError::Failed(Failure::authoring(message)))?;
        let form = Form::of(trial.uses, with);
        let operator = if let Ok(Form::Operator(operator)) = form { Some(operator) } else { None };
        let rules = if operator.is_some_and(|operator| operator.is_exact_only) { Rules::Exact } else { rules };
        let mut case = Case::open(checker, trial, with, input, rules).map_err(CheckError::Failed)?;
        if let Some(operator) = operator {
            case.hearing.result.assertion = operator.name.to_owned();
            case.hearing.result.expected = operator.operand(with).into();
        }
        let objection = match (form, Severity::parse(&with["severity"]), unknown_root(input, trial.fields)) {
            (_, None, _) => Some(Severity::refusal(&with["severity"])),
            (Err(Unknown::Uses(message) | Unknown::Operator(message)), ..) | (.., Some(message)) => Some(message),
            (Ok(form), ..) => case.objection(form)?,
        };
        let Case { mut hearing, lookup, .. } = case;
        let role = role_for_masking(lookup.found.role, &hearing.result.field);
        let objection = objection.map(|message| message + header_case_hint(role, &hearing.result, with));
        hearing.result.actual = without_secret_headers(&checker.masker, lookup.found.value, role);
        (hearing.result.passed, hearing.result.message) = (objection.is_none(), objection.unwrap_or_default());
        hearing.doubt = hearing.doubt.filter(|_| hearing.result.passed);
        Ok(hearing)
    }
}

impl<'a> Case<'a> {
    fn open(
        checker: &'a Checker,
        trial: &'a Trial<'a>,
        with: &'a Value,
        input: &str,
        rules: Rules,
    ) -> Result<Self, Failure> {
        let ignores_path =
            rules == Rules::Loose && !with["path"].is_null() && !form::reads_path_loosely(trial.uses, with);
        let path = if ignores_path { "".into() } else { form::path(with) };
        let lookup = match rules {
            Rules::Loose if !is_json_path(&path) || keeps_its_null(trial.uses, with) => {
                trial.readings.loosely(input, &path).into()
            }
            _ => trial.readings.exactly(input, &path, trial.fields)?,
        };
        let field = match path.strip_prefix('$').filter(|_| is_json_path(&path)) {
            Some(query) => format!("{input}{query}"),
            None if path.is_empty() => input.to_owned(),
            None => format!("{input}.{path}"),
        };
        let (name, masker) = (segments(&field).last().unwrap_or_default(), &checker.masker);
        let is_header = role_for_masking(lookup.found.role, &field) == Role::Header;
        let secret = lookup.secret || masker.is_secret_name(name) || (is_header && masker.is_secret_header(name));
        let may_differ = rules == Rules::Loose
            && (ignores_path
                || lookup.missing.is_some()
                || lookup.found.value.is_null()
                || trial.readings.parsed.is_some());
        let result = CheckResult {
            field,
            assertion: trial.uses.rsplit('/').next().unwrap_or(trial.uses).to_owned(),
            expected: Shared::default(),
            actual: Shared::default(),
            passed: false,
            severity: Severity::parse(&with["severity"]).unwrap_or_default(),
            message: String::new(),
            secret,
        };
        Ok(Self { checker, trial, with, rules, lookup, hearing: Hearing { result, may_differ, doubt: None } })
    }

    /// Why the subject does not pass, if it does not.
    fn objection(&mut self, form: Form) -> Result<Option<String>, CheckError> {
        let (field, subject) = (self.hearing.result.field.clone(), self.lookup.found.value.clone());
        let operator = if let Form::Operator(operator) = form { operator.name } else { "" };
        let takes_absence = operator == IS_ABSENT || (operator == "is_null" && self.rules == Rules::Idiomatic);
        if takes_absence && self.lookup.is_absent() && (operator == IS_ABSENT || self.lookup.missing.is_some()) {
            return Ok(None);
        }
        if let Some(missing) = self.lookup.missing.as_ref().filter(|_| self.rules != Rules::Loose) {
            let remedy =
                if operator == "is_null" && missing.has_parent { " (`is_absent` checks for that)" } else { "" };
            return Ok(Some(format!("`{field}` finds nothing{remedy}: {}", missing.reason)));
        }
        let may_want_none = matches!(operator, "equals" | "not_empty") || operator.starts_with("length_");
        if self.lookup.is_matches && self.lookup.is_absent() && !may_want_none && self.with["each"] != true {
            if self.rules != Rules::Loose {
                return Ok(Some(format!("`{field}` matches nothing; if that is meant, check it with `is_absent`")));
            }
            self.hearing.may_differ = true;
        }
        let each = match form::each(self.with) {
            Ok(each) => each,
            Err(message) => return Ok(Some(message.to_owned())),
        };
        let items = match subject.as_array().filter(|items| !items.is_empty()) {
            _ if !each => std::slice::from_ref(&*subject),
            Some(items) => items,
            None => {
                let what = if subject.is_array() { "an empty list" } else { kind(&subject) };
                return Ok(Some(format!("`each` needs a list with at least one item, but `{field}` is {what}")));
            }
        };
        let name = |index: usize| if each { format!("item {index} of `{field}`") } else { format!("`{field}`") };
        match form {
            Form::Operator(operator) => {
                Ok(items.iter().enumerate().find_map(|(index, item)| self.compare(operator, item, &|| name(index))))
            }
            Form::Schema => {
                let fit = self.checker.schemas.fit(&self.with["schema"], items, &name, self.rules != Rules::Loose)?;
                self.hearing.may_differ |= fit.was_lenient;
                Ok(fit.objection)
            }
        }
    }

    fn compare(&mut self, operator: &Operator, actual: &Value, name: &dyn Fn() -> String) -> Option<String> {
        let (expected, is_loose) = (self.hearing.result.expected.clone(), self.rules == Rules::Loose);
        let masked_as = role_for_masking(self.lookup.found.role, &self.hearing.result.field);
        let role = if is_loose { self.lookup.found.role } else { masked_as };
        let header = (role == Role::Headers && operator.reads_keys()).then(|| header_name(actual, &expected)).flatten();
        let operand = header.as_ref().unwrap_or(&expected);
        let verdict = match self.rules {
            Rules::Loose => (operator.test)(actual, operand),
            _ => operator.test_exactly(actual, operand, &|a, b| self.is_idiom(a, b)),
        };
        let reason = match verdict {
            Ok(true) if is_loose => {
                let differs = || operator.exact.is_some_and(|test| test(actual, operand, &|_, _| false) != Ok(true));
                self.hearing.may_differ = self.hearing.may_differ || role != masked_as || differs();
                return None;
            }
            Ok(true) => {
                self.hearing.doubt = self.hearing.doubt.take().or_else(|| hollow_pass(operator, actual, operand, name));
                return None;
            }
            Ok(false) => String::new(),
            Err(reason) => format!(": {reason}"),
        };
        let masker = &self.checker.masker;
        let quote = |value: &Value| quote(value, self.hearing.result.secret, masker);
        let operand = if operator.operands.is_empty() { String::new() } else { format!(" {}", quote(&expected)) };
        let shown = match masked_as {
            Role::Headers | Role::Message => quote(&without_secret_headers(masker, actual.clone().into(), masked_as)),
            Role::Data | Role::Header => quote(actual),
        };
        Some(format!("expected {} to {}{operand}, but it is {shown}{reason}", name(), operator.wish))
    }

    /// A number or a boolean may equal its text, where one side could only ever be text.
    fn is_idiom(&self, a: &Value, b: &Value) -> bool {
        self.rules == Rules::Idiomatic
            && is_spelling(a, b)
            && (holds_only_text(&self.hearing.result.field) || [a, b].into_iter().any(self.trial.came_as_text))
    }
}

/// A TCK from before JSONPath may say that a path with `$` gives null, which it did. That pass stands, and is doubted.
fn keeps_its_null(uses: &str, with: &Value) -> bool {
    let is_null = matches!(Form::of(uses, with), Ok(Form::Operator(operator)) if operator.name == "is_null");
    is_null && with["each"].is_null() && form::is_field_check(uses)
}

/// The doubt about a denial that holds only because exact rules do not look at the subject's text.
fn hollow_pass(operator: &Operator, actual: &Value, operand: &Value, name: &dyn Fn() -> String) -> Option<String> {
    let in_its_text = |part: &Value| (operator.test)(part, operand) != Ok(true);
    let is_foreign = |part: &Value| (part.is_object() || !same_type(part, operand)) && in_its_text(part);
    let why = match (operator.name, actual) {
        ("not_contains", Value::Array(items)) if items.iter().any(is_foreign) => {
            "only whole items of a list are compared"
        }
        ("not_contains", Value::Object(_)) if in_its_text(actual) => "only the keys of an object are searched",
        ("not_contains", Value::Number(_) | Value::Bool(_)) if in_its_text(actual) => "only text has parts",
        ("not_equals", _) if is_foreign(actual) => "values of different types always differ",
        _ => return None,
    };
    Some(format!("{} is {} whose text would fail this check; it passes because {why}", name(), kind(actual)))
}

/// Headers that are judged as one value have their names in lower case, whatever the server wrote.
fn header_case_hint(role: Role, result: &CheckResult, with: &Value) -> &'static str {
    let has_capital = |name: &str| name.contains(|letter: char| letter.is_ascii_uppercase());
    let keys = [&with["value"], &with["schema"]["properties"]].into_iter().filter_map(Value::as_object);
    let required = with["schema"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut names = keys.flat_map(|members| members.keys()).map(String::as_str).chain(required);
    let applies = role == Role::Headers && !result.field.starts_with("request.") && names.any(has_capital);
    if applies { ". Header names are in lower case here; write them so" } else { "" }
}

/// The role of a field, counting the headers of a call to a mock. Loose rules look those up as plain data.
fn role_for_masking(role: Role, field: &str) -> Role {
    match field.split_once(INBOUND_HEADERS).filter(|_| role == Role::Data) {
        Some((_, "")) => Role::Headers,
        Some(_) => Role::Header,
        None => role,
    }
}

/// Masks secret headers now. More names are secret in headers, and later masking would see only a plain object.
fn without_secret_headers(masker: &Masker, actual: Shared, role: Role) -> Shared {
    match (role, &*actual) {
        (Role::Headers, Value::Array(all)) => {
            all.iter().map(|headers| masker.for_tck().headers(headers).into_owned()).collect::<Value>().into()
        }
        (Role::Headers, headers) => masker.for_tck().headers(headers).into_owned().into(),
        (Role::Message, Value::Object(_)) => {
            let mut message = Value::clone(&actual);
            message["headers"] = masker.for_tck().headers(&actual["headers"]).into_owned();
            message.into()
        }
        _ => actual,
    }
}

/// The name under which `headers` has the header `wanted`, in whatever case.
fn header_name(headers: &Value, wanted: &Value) -> Option<Value> {
    let wanted = wanted.as_str()?;
    headers.as_object()?.keys().find(|name| name.eq_ignore_ascii_case(wanted)).map(|name| name.as_str().into())
}
