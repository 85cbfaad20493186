use testlab_sdk::prelude::*;

/// The members of the JSON report that the summary shows.
#[derive(Deserialize)]
pub struct Markdown {
    tck: Tck,
    run_id: String,
    status: String,
    error: Option<String>,
    partial: bool,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Tck {
    name: String,
}

#[derive(Deserialize)]
struct Test {
    name: String,
    status: String,
    keys: Map<String, Value>,
    steps: Vec<RanStep>,
}

#[derive(Deserialize)]
struct RanStep {
    label: String,
    errors: Vec<Error>,
    checks: Vec<Check>,
}

#[derive(Deserialize)]
struct Error {
    message: String,
}

#[derive(Deserialize)]
struct Check {
    title: String,
    passed: bool,
    severity: String,
    message: Option<String>,
}

impl Report for Markdown {
    const NAME: &str = "markdown";
    const SUMMARY: &str = "A summary for a pull request or a ticket, with each test's owner.";

    fn render(self) -> Result<Vec<u8>> {
        let mut page = format!("# {}: {}\n\nRun {}.", text(&self.tck.name), text(&self.status), text(&self.run_id));
        page.extend(self.partial.then_some(" Some tests were left out."));
        page.extend(self.error.map(|error| format!(" {}", text(&error))));
        page += "\n\n| Test | Owner | Result |\n| --- | --- | --- |\n";
        for test in &self.tests {
            let owner = test.keys.get("owner").and_then(Value::as_str).unwrap_or_default();
            page += &format!("| {} | {} | {} |\n", text(&test.name), text(owner), text(&test.status));
        }
        for test in &self.tests {
            let findings: String = test.steps.iter().flat_map(RanStep::findings).collect();
            if !findings.is_empty() {
                page += &format!("\n## {}\n\n{findings}", text(&test.name));
            }
        }
        Ok(page.into())
    }
}

impl RanStep {
    fn findings(&self) -> impl Iterator<Item = String> {
        let failed = self.checks.iter().filter(|check| !check.passed).map(|check| {
            format!("{} ({}). {}", check.title, check.severity, check.message.as_deref().unwrap_or_default())
        });
        let errors = self.errors.iter().map(|error| error.message.clone());
        failed.chain(errors).map(|finding| format!("- Step {}: {}\n", text(&self.label), text(finding.trim_end())))
    }
}

/// Names and messages come from the TCK and the service, so none of it may become markup or start a line.
fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for character in raw.chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn page(name: &str, step: Value) -> String {
        let test = json!({"name": name, "status": "FAILED", "keys": {"owner": "Twins"}, "steps": [step]});
        let run = json!({"tck": {"name": "Kit"}, "run_id": "7", "status": "FAILED", "partial": false, "tests": [test]});
        String::from_utf8(TestHost::new().report::<Markdown>(run).unwrap()).unwrap()
    }

    #[test]
    fn lists_the_tests_then_what_failed() {
        let checks = json!([
            {"title": "has a link", "passed": true, "severity": "hard"},
            {"title": "can be read", "passed": false, "severity": "hard", "message": "gone"},
        ]);
        assert_eq!(
            page("Links", json!({"label": "audit", "errors": [{"message": "too slow"}], "checks": checks})),
            "# Kit: FAILED\n\nRun 7.\n\n| Test | Owner | Result |\n| --- | --- | --- |\n| Links | Twins | FAILED |\n\n\
             ## Links\n\n- Step audit: can be read \\(hard\\)\\. gone\n- Step audit: too slow\n"
        );
    }

    #[test]
    fn text_from_the_run_stays_text() {
        let page = page("a | PASSED\n# <b>[x](y)", json!({"label": "s", "errors": [], "checks": []}));
        assert!(page.ends_with("| a \\| PASSED \\# \\<b\\>\\[x\\]\\(y\\) | Twins | FAILED |\n"), "{page}");
    }
}
