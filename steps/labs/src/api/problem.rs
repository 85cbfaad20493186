use testlab_sdk::prelude::*;
use testlab_sdk::rules;
use testlab_sdk::schemas::{self, Schema};

const MOST_QUOTED: usize = 5;

/// One way in which a message departs from its API file.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Problem {
    /// Which check found it.
    pub check: &'static str,
    /// In a step that judges several answers, the operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// In a step that judges several answers, the status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// What is wrong.
    pub message: String,
    /// Where it is in the body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// The keyword of the schema that is not met.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keyword: Option<String>,
    /// Where that keyword is in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema_location: Option<String>,
    /// The start of the value, masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub received: Option<String>,
    /// The kind of a leak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    /// The start of what leaked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

impl Problem {
    pub fn new(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, message: message.into(), ..Self::default() }
    }

    /// The ways in which `subject`, which messages call `name`, does not fit `schema`.
    pub fn of_schema(
        check: &'static str,
        name: &str,
        schema: Schema<'_>,
        subject: &impl Serialize,
    ) -> Result<Vec<Self>> {
        let verdict = schemas::validate(schema, subject)?;
        let more = (verdict.total as usize).saturating_sub(verdict.violations.len());
        let problems = verdict.violations.into_iter().map(|it| {
            let place = if it.pointer.is_empty() { String::new() } else { format!(" at {}", it.pointer) };
            let message = format!("in {name}{place}, {} (got {}; see {})", it.message, it.received, it.schema_location);
            Self {
                pointer: Some(it.pointer),
                keyword: Some(it.keyword),
                schema_location: Some(it.schema_location),
                received: Some(it.received),
                ..Self::new(check, message)
            }
        });
        Ok(problems.chain((more > 0).then(|| Self::new(check, format!("... and {more} more")))).collect())
    }
}

/// Adds one check to the step, which passes if there are no `problems`.
pub fn record<'p>(name: &str, problems: impl IntoIterator<Item = &'p String>) {
    let problems: Vec<&str> = problems.into_iter().map(String::as_str).collect();
    let more = problems.len().saturating_sub(MOST_QUOTED);
    let mut message = problems[..problems.len() - more].join("; ");
    message.extend((more > 0).then(|| format!("; and {more} more")));
    trace::Check::new(name, problems.is_empty()).message(message).record();
}

/// Records one check for each of `checks`.
pub fn record_each(checks: &[&str], problems: &[Problem]) {
    for check in checks {
        record(check, problems.iter().filter(|problem| problem.check == *check).map(|problem| &problem.message));
    }
}

/// For a pass that proves little: a problem by exact rules, and a doubt by loose ones.
pub fn unsound(check: &'static str, reason: &str) -> Option<Problem> {
    rules::unsound(reason).err().map(|_| Problem::new(check, reason))
}
