use testlab_sdk::apis::Api;
use testlab_sdk::prelude::*;
use testlab_sdk::schemas::Schema;

use super::answer::Answer;
use super::journal::{self, Entry};
use super::leaks::Detector;
use super::problem::{self, Problem};
use super::response::uncheckable;
use super::{conformance, media};

const PROBLEM_JSON: &str = "application/problem+json";

/// Judges a test's error answers together: they have one format, give nothing away, and no request that was wrong on
/// purpose got a server's error.
#[derive(Deserialize, JsonSchema)]
pub struct ApiErrors {
    /// Outputs of API steps, each with an optional `expect`. By default, the answers that this test has got.
    #[schemars(with = "Option<Vec<Map<String, Value>>>")]
    responses: Option<Vec<Answer>>,
    /// Only the answers of the steps with these ids.
    steps: Option<Vec<String>>,
    /// `declared` is what the operation documents, and `problem+json` RFC 9457.
    #[schemars(extend("default" = "declared"))]
    format: Format,
    /// A JSON Schema that every error's body must fit, in place of `format`.
    #[schemars(with = "Option<Map<String, Value>>")]
    schema: Option<Value>,
    /// Looks for stack traces, exception classes, SQL, file paths, private addresses and internal hosts.
    #[schemars(extend("default" = true))]
    leaks: bool,
}

#[derive(Deserialize, JsonSchema)]
enum Format {
    #[serde(rename = "declared")]
    Declared,
    #[serde(rename = "problem+json")]
    ProblemJson,
}

#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether there is no problem.
    passed: bool,
    /// How many answers were looked at.
    checked: usize,
    /// How many of them have a status of 400 or more.
    errors: usize,
    /// What is wrong.
    problems: Vec<Problem>,
}

impl Step for ApiErrors {
    const ID: &str = "labs/validate/api_errors";
    type Output = Verdict;

    fn contract(contract: Contract) -> Contract {
        contract.makes_checks()
    }

    fn run(mut self) -> Result<Verdict> {
        let (entries, mut problems) = self.entries()?;
        let errors: Vec<&Entry> = entries.iter().filter(|entry| entry.answer.status_code >= 400).collect();
        if errors.is_empty() {
            problems
                .extend(problem::unsound("format", "there is no error answer to judge; make a wrong request first"));
        }
        let detector = self.leaks.then(Detector::new).transpose()?;
        for Entry { answer, is_cut, .. } in &errors {
            let (status, name) = (answer.status_code, answer.name());
            let mut found = match is_cut {
                true => Vec::from_iter(problem::unsound("format", "the body is too long for its format to be checked")),
                false => self.of_format(answer)?,
            };
            let body: Value = answer.response_body.parse()?;
            found.extend(detector.iter().flat_map(|detector| detector.find(&body)).map(|(kind, excerpt)| {
                let message = format!("the body gives away a {}: {excerpt}", kind.replace('_', " "));
                Problem { kind: Some(kind), excerpt: Some(excerpt), ..Problem::new("leaks", message) }
            }));
            if status >= 500 && answer.expect.is_some_and(|expect| expect.is_a_refusal()) {
                found.push(Problem::new("client_errors", "a request that was wrong on purpose broke the server"));
            }
            problems.extend(found.into_iter().map(|it| {
                let message = format!("{name} ({status}): {}", it.message);
                Problem { operation: Some(name.clone()), status: Some(status), message, ..it }
            }));
        }
        let checks = ["format", "leaks", "client_errors"].into_iter().filter(|check| self.leaks || *check != "leaks");
        problem::record_each(&checks.collect::<Vec<_>>(), &problems);
        Ok(Verdict { passed: problems.is_empty(), checked: entries.len(), errors: errors.len(), problems })
    }
}

impl ApiErrors {
    /// The answers to judge, and what keeps them from being all that were meant.
    fn entries(&mut self) -> Result<(Vec<Entry>, Vec<Problem>)> {
        if let Some(answers) = self.responses.take() {
            return Ok((
                answers.into_iter().map(|answer| Entry { step_id: String::new(), answer, is_cut: false }).collect(),
                Vec::new(),
            ));
        }
        let (mut entries, dropped) = journal::read()?;
        entries.retain(|entry| self.steps.as_ref().is_none_or(|ids| ids.contains(&entry.step_id)));
        let silent = self.steps.iter().flatten().filter(|id| entries.iter().all(|entry| entry.step_id != **id));
        let gaps = silent.map(|id| format!("no API step of this test with the id `{id}` has an answer"));
        let gaps =
            gaps.chain((dropped > 0).then(|| format!("the first {dropped} answers of this test are no longer kept")));
        let problems = gaps.filter_map(|gap| problem::unsound("format", &gap)).collect();
        Ok((entries, problems))
    }

    fn of_format(&self, answer: &Answer) -> Result<Vec<Problem>> {
        let fit =
            |schema: &Value| Problem::of_schema("format", "the body", Schema::Inline(schema), &answer.response_body);
        match (&self.schema, &self.format) {
            (Some(schema), _) => fit(schema),
            (None, Format::ProblemJson) => {
                let text = json!({"type": "string"});
                let members = json!({"type": text, "title": text, "detail": text, "instance": text, "status": {"const": answer.status_code}});
                let mut problems = fit(&json!({"type": "object", "properties": members}))?;
                if answer.header("content-type").map(media::essence).as_deref() != Some(PROBLEM_JSON) {
                    problems.insert(0, Problem::new("format", format!("the body's type is not {PROBLEM_JSON}")));
                }
                Ok(problems)
            }
            (None, Format::Declared) => {
                let called = answer.operation.as_ref();
                let called = called
                    .ok_or_else(|| uncheckable("an answer under `responses` has no `operation`; give a `schema`"))?;
                let api = Api::named(&called.api);
                let (_, problems) = conformance::judge(&api, &api.operation(&called.route())?, answer, None)?;
                Ok(problems.into_iter().map(|problem| Problem { check: "format", ..problem }).collect())
            }
        }
    }
}
