//! Framed notices of what the operator must do.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use testlab_events::{Activity, Endpoint, Entry, Record, Selection};

use super::{BOLD, put};
use crate::escape;
use crate::text::{items, plain};

const WIDTH: usize = 80;

/// Appends the notice for a wait or a choice; any other record has none.
pub fn write(record: &Record, text: &mut String) {
    let Entry::Activity { at, activity } = &record.entry else { return };
    let (title, timeout_s, action, task) = match activity {
        Activity::Waiting { listener, timeout_s } => ("ACTION REQUIRED", timeout_s, &listener.action, call(listener)),
        Activity::Selecting { selection, timeout_s } => {
            ("YOUR CHOICE", timeout_s, &selection.action, options(selection))
        }
        _ => return,
    };
    let action = action.as_deref().unwrap_or(&Value::Null);
    let label = action["label"].as_str().map(|label| format!(": {label}")).unwrap_or_default();
    let mut lines = vec![format!("[{}] {}, {}", at.step.test.id, at.step.step_id(), deadline(record.time, *timeout_s))];
    for part in [instructions(action), task].into_iter().filter(|part| !part.is_empty()) {
        lines.push(String::new());
        lines.extend(part);
    }
    frame(&format!("{title}{label}"), &lines, text);
}

pub fn frame(title: &str, lines: &[String], text: &mut String) {
    let (thick, thin) = ("=".repeat(WIDTH), "-".repeat(WIDTH));
    put!(text, "{thick}\n  {BOLD}{}{BOLD:#}\n{thin}", escape(title));
    lines.iter().for_each(|line| put!(text, "{}", format!("  {}", escape(line)).trim_end()));
    put!(text, "{thick}");
}

fn deadline(now: Timestamp, timeout_s: f64) -> String {
    let until = SignedDuration::try_from_secs_f64(timeout_s).ok().and_then(|timeout| now.checked_add(timeout).ok());
    let until = until.map(|time| format!(" (until {time:.0})")).unwrap_or_default();
    format!("within {timeout_s:.0}s{until}")
}

fn instructions(action: &Value) -> Vec<String> {
    let description = action["description"].as_str().unwrap_or_default().lines().map(str::to_owned);
    let steps = items(&action["recommendation"]).iter().zip(1..).map(|(step, n)| format!("{n}. {}", plain(step)));
    let fields = items(&action["fields"]).iter().map(|it| format!("{}: {}", plain(&it["label"]), plain(&it["value"])));
    description.chain(steps).chain(fields).collect()
}

fn call(listener: &Endpoint) -> Vec<String> {
    let Some(offer) = &listener.offer else { return vec![format!("Call {} {}", listener.method, listener.url)] };
    let mut lines =
        vec![format!("Negotiate this offer, then call {} {} through the data plane", listener.method, listener.path)];
    for (label, name) in [("Connector", "dsp_url"), ("Participant", "participant_id"), ("Asset", "asset_id")] {
        lines.extend(offer[name].as_str().map(|value| format!("  {label:12} {value}")));
    }
    lines.extend(items(&offer["catalog_filters"]).iter().map(|filter| {
        let [left, operator, right] = ["operandLeft", "operator", "operandRight"].map(|name| plain(&filter[name]));
        format!("  {:12} {left} {operator} {right}", "Filter")
    }));
    lines
}

fn options(selection: &Selection) -> Vec<String> {
    let mut lines = Vec::new();
    for (option, number) in selection.options.iter().zip(1..) {
        let id = if option.id == option.label { String::new() } else { format!("  ({})", option.id) };
        lines.push(format!("{number:>3}  {}{id}", option.label));
        lines.extend(option.description.iter().flat_map(|text| text.lines()).map(|line| format!("     {line}")));
    }
    lines
}
