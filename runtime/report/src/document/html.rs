//! One HTML file that needs nothing else, and runs no script.

use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Environment, Error, context};
use serde_json::Value;

use super::assemble::milliseconds;
use super::{RunReport, matrix};
use crate::text::{escape_lines, items, plain};

const TEMPLATES: [(&str, &str); 7] = [
    ("report.html", include_str!("templates/report.html")),
    ("head.html", include_str!("templates/head.html")),
    ("findings.html", include_str!("templates/findings.html")),
    ("matrix.html", include_str!("templates/matrix.html")),
    ("apis.html", include_str!("templates/apis.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("style.css", include_str!("templates/style.css")),
];

pub fn render(run: &RunReport) -> Result<String, Error> {
    let mut environment = Environment::new();
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    let (start, whole) = (run.started_at, run.duration_ms.max(f64::MIN_POSITIVE));
    let offset = move |time: &str| time.parse::<Timestamp>().map_or(0.0, |time| milliseconds(start, time));
    environment.add_filter("offset", offset);
    environment.add_filter("share", move |part: f64| format!("{:.3}%", (part / whole * 100.0).clamp(0.0, 100.0)));
    environment.add_filter("duration", duration);
    // A payload reaches a template as JSON text.
    let payload = |json: &str| serde_json::from_str::<Value>(json).unwrap_or_default();
    environment.add_filter("plain", move |json: &str| plain(&payload(json)).into_owned());
    environment.add_filter("members", move |json: &str| {
        Vec::from_iter(items(&payload(json)).iter().map(|item| plain(item).into_owned()))
    });
    environment.add_filter("clock", |time: &str| time.get(..19).unwrap_or(time).replace('T', " ") + " UTC");

    let context = context! { run => Serde(run), matrices => Serde(matrix::of(run)) };
    let page = environment.get_template("report.html")?.render(context)?;
    Ok(escape_lines(&page).into_owned())
}

fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1e3 => format!("{milliseconds:.0} ms"),
        ..120e3 => format!("{:.1} s", milliseconds / 1e3),
        _ => format!("{:.1} min", milliseconds / 60e3),
    }
}
