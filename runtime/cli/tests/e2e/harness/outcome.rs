use std::process::Output;

use serde_json::Value;

use super::Project;

/// What a command printed and recorded.
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub transcript: String,
    pub trace: Vec<Value>,
}

impl Outcome {
    pub(super) fn new(project: &Project, output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            transcript: project.text_under("logs"),
            trace: project.text_under("data").lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
        }
    }

    pub fn console(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.console());
        self
    }

    #[track_caller]
    pub fn mentions(&self, text: &str) -> &Self {
        assert!(self.console().contains(text), "no {text:?} in:\n{}", self.console());
        self
    }

    /// Neither the console, the transcript nor the trace has the text.
    #[track_caller]
    pub fn never_shows(&self, text: &str) -> &Self {
        let everything = format!("{}{}{}", self.console(), self.transcript, Value::from(self.trace.clone()));
        assert!(!everything.contains(text), "{text:?} is in:\n{everything}");
        self
    }

    /// The `data` of each event of this type.
    pub fn events(&self, kind: &str) -> Vec<&Value> {
        self.trace.iter().filter(|event| event["type"] == kind).map(|event| &event["data"]).collect()
    }

    /// The verdicts of steps and tests in order, such as `main/execution/ping passed` and `main failed`.
    pub fn verdicts(&self) -> Vec<String> {
        self.endings().map(|(scope, verdict, _)| format!("{scope} {verdict}")).collect()
    }

    /// The `data` of the verdict event of the first step with this id.
    #[track_caller]
    pub fn step(&self, id: &str) -> &Value {
        let found = self.endings().find(|(scope, ..)| scope.ends_with(&format!("/{id}")));
        found.unwrap_or_else(|| panic!("the step {id} has no verdict:\n{}", self.console())).2
    }

    /// The code of that step's error, or nothing if it has none.
    #[track_caller]
    pub fn error_code(&self, id: &str) -> &str {
        self.step(id)["errors"][0]["code"].as_str().unwrap_or_default()
    }

    fn endings(&self) -> impl Iterator<Item = (&str, &str, &Value)> {
        self.trace.iter().filter_map(|event| {
            let kind = event["type"].as_str()?;
            let verdict = kind.strip_prefix("tck.test.")?.trim_start_matches("step.");
            let scope = event["id"].as_str()?.split_once('/')?.1.rsplit_once(&format!("/{kind}/"))?.0;
            ["passed", "failed", "skipped"].contains(&verdict).then_some((scope, verdict, &event["data"]))
        })
    }
}
