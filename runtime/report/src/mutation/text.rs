//! The console's form.

use anstyle::{AnsiColor, Style};

use super::MutationReport;
use super::outline::{Outline, Part, Step};
use crate::document::Place;
use crate::escape;

const SHOWN_PARTS: usize = 8;
const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const DIM: Style = Style::new().dimmed();

pub fn render(report: &MutationReport, outline: &Outline, whole: bool) -> String {
    let mut lines = Vec::new();
    if !report.idle_checks.is_empty() {
        lines.push(format!("{RED}Checks that no mutant could fail{RED:#}"));
        for idle in &report.idle_checks {
            let name = idle.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            lines.push(heading(
                &idle.source,
                &idle.test,
                &idle.step,
                &match &*idle.reads {
                    "" if idle.assertion.is_empty() => format!("{name}added by the step"),
                    reads => format!("{name}`{reads}` {}", idle.assertion),
                },
            ));
            lines.push(format!("      {}", escape(&idle.why)));
        }
        lines.push(String::new());
    }
    section(&mut lines, &format!("{YELLOW}Faults that pass, in what the kit reads{YELLOW:#}"), &outline.weak, |step| {
        let advice = |part: &Part| part.advice.map(|advice| format!("        {DIM}{advice}{DIM:#}"));
        let line = |part: &Part| {
            let was = part.was.map(|was| format!(" ({was})")).unwrap_or_default();
            format!("      {}", escape(&format!("{}{was}: {}", part.name, part.changes.join("; "))))
        };
        step.parts.iter().flat_map(|part| [Some(line(part)), advice(part)]).flatten().collect()
    });
    section(&mut lines, &format!("{BOLD}Parts that nothing checks{BOLD:#}"), &outline.unchecked, |step| {
        let shown = if whole { step.parts.len() } else { step.parts.len().min(SHOWN_PARTS) };
        let name =
            |part: &Part| if part.inner > 0 { format!("{} and all in it", part.name) } else { part.name.clone() };
        let more = (shown < step.parts.len()).then(|| format!("{} more, which --all lists", step.parts.len() - shown));
        let names: Vec<String> = step.parts[..shown].iter().map(name).chain(more).collect();
        vec![format!("      {}", escape(&names.join(", ")))]
    });
    let MutationReport { mutants, caught, survived, undecided, .. } = report;
    let score = report.score.map_or("no score".to_owned(), |score| format!("score {score}%"));
    lines.push(format!(
        "{BOLD}{mutants} mutants: {caught} caught, {survived} survived, {undecided} undecided; {score}{BOLD:#}"
    ));
    lines.extend(notes(report).iter().map(|note| escape(note).into_owned()));
    lines.join("\n") + "\n"
}

fn section(lines: &mut Vec<String>, title: &str, steps: &[Step], body: impl Fn(&Step) -> Vec<String>) {
    if steps.is_empty() {
        return;
    }
    lines.push(title.to_owned());
    for step in steps {
        let alike = if step.alike > 0 { format!(", and {} like it", step.alike) } else { String::new() };
        lines.push(heading(step.source, step.test, step.step, &format!("{}{alike}", step.answer)));
        lines.extend(body(step));
    }
    lines.push(String::new());
}

fn heading(source: &Option<Place>, test: &str, step: &str, what: &str) -> String {
    let source = source.as_ref().map_or_else(|| test.to_owned(), ToString::to_string);
    format!("  {BOLD}{}{BOLD:#} {}", escape(&source), escape(&format!("{step}, {what}")))
}

/// What the counts leave out.
pub fn notes(report: &MutationReport) -> Vec<String> {
    let counts = [
        (report.undecided, "Undecided, as they led to a request that the run never made"),
        (report.accepted, "Accepted survivors, which are not counted"),
        (report.left_out, "Mutants left out, which a higher --per-test would play"),
        (report.untried_checks, "Checks not tried, as they are of setup or of the engine's own side"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}"));
    let failing = (!report.failing_tests.is_empty())
        .then(|| format!("Tests left out, as they do not pass: {}", report.failing_tests.join(", ")));
    let unused = report.unused_acceptances.iter().map(|item| format!("An acceptance applies to nothing, {item}"));
    counts.chain(failing).chain(unused).collect()
}
