//! The ways in which one answer can be broken.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use testlab_content::json_text;
use testlab_contract::{Failure, foreign_json};
use testlab_mask::truncate;
use testlab_recording::{Call, Fact, Pairs, Reply, Waited};

use super::hints::Hints;
use super::members::{self, Breach, Edit};

const SHOWN_CHARS: usize = 40;
const SLOW: Duration = Duration::from_secs(3600);

pub struct Mutant {
    /// Its position among its test's answers.
    pub answer: usize,
    pub kind: &'static str,
    pub change: Change,
    /// What the part was, such as `"ready"`.
    pub was: Option<String>,
    /// What is different, such as `becomes null`.
    pub text: String,
    /// The test names the part that is broken.
    is_named: bool,
}

impl Mutant {
    /// How far inside the body its part is.
    pub fn depth(&self) -> usize {
        self.change.pointer().map_or(0, |pointer| pointer.matches('/').count())
    }
}

pub enum Change {
    Status(u16),
    /// With no value, it is left out.
    Header(String, Option<String>),
    Parameter(String, Option<String>),
    Member(String, Edit),
    Body(Body),
    Slow,
    NoCall,
    ExtraCall,
}

#[derive(Clone)]
pub enum Body {
    None,
    InAString,
    Text(String),
}

impl Change {
    pub fn pointer(&self) -> Option<&str> {
        match self {
            Change::Member(pointer, _) => Some(pointer),
            _ => None,
        }
    }

    /// What it is about, such as `/items/0/id` or `the status`.
    pub fn part(&self) -> String {
        match self {
            Change::Member(pointer, _) if !pointer.is_empty() => pointer.clone(),
            Change::Member(..) | Change::Body(_) => "the body".to_owned(),
            Change::Status(_) => "the status".to_owned(),
            Change::Header(name, _) => format!("the header {name}"),
            Change::Parameter(name, _) => format!("the parameter {name}"),
            Change::Slow => "the duration".to_owned(),
            Change::NoCall | Change::ExtraCall => "the call".to_owned(),
        }
    }

    pub fn apply(&self, fact: &mut Fact) {
        match (fact, self) {
            (Fact::Exchange(exchange), _) => exchange.reply.iter_mut().for_each(|reply| self.break_reply(reply)),
            (Fact::Wait { waited, .. }, Change::Slow) => waited.time += SLOW,
            (Fact::Wait { waited, route }, Change::NoCall) => {
                waited.end = Some(Err(Failure::sut(format!("timed out: no call reached the mock {route}"))));
            }
            (Fact::Wait { waited: Waited { end: Some(Ok(arrival)), .. }, .. }, _) => self.break_call(&mut arrival.call),
            (Fact::Calls { calls: Ok(calls), .. }, Change::NoCall) => drop(calls.pop()),
            (Fact::Calls { calls: Ok(calls), route }, Change::ExtraCall) => {
                let (method, path) = route.split_once(' ').map(|(it, its)| (it.into(), its.into())).unwrap_or_default();
                let (headers, query, body) = Default::default();
                let made_up =
                    testlab_recording::LoggedCall { call: Call { method, path, headers, query, body }, refused: None };
                calls.push(calls.last().cloned().unwrap_or(made_up));
            }
            (Fact::Calls { calls: Ok(calls), .. }, _) => {
                calls.last_mut().into_iter().for_each(|it| self.break_call(&mut it.call))
            }
            _ => {}
        }
    }

    fn break_reply(&self, reply: &mut Reply) {
        let body = match self {
            Change::Status(status) => return reply.status = *status,
            Change::Header(name, value) => return set(Arc::make_mut(&mut reply.headers), name, value),
            Change::Slow => return reply.duration = reply.duration.saturating_add(SLOW),
            Change::Member(pointer, edit) => {
                let mut body = json_of(reply).unwrap_or_default();
                edit.apply(&mut body, pointer);
                body.to_string()
            }
            Change::Body(Body::None) => String::new(),
            Change::Body(Body::InAString) => json!(json_text(&reply.body.0)).to_string(),
            Change::Body(Body::Text(text)) => text.clone(),
            Change::Parameter(..) | Change::NoCall | Change::ExtraCall => return,
        };
        reply.body.0 = body.into();
    }

    fn break_call(&self, call: &mut Call) {
        let body = Arc::make_mut(&mut call.body.0);
        match self {
            Change::Header(name, value) => set(&mut call.headers, name, value),
            Change::Parameter(name, value) => set(&mut call.query, name, value),
            Change::Member(pointer, edit) => drop(edit.apply(body, pointer)),
            // A mock reads an empty body as this.
            Change::Body(Body::None) => *body = json!({}),
            Change::Body(Body::InAString) => *body = body.to_string().into(),
            Change::Body(Body::Text(text)) => *body = text.as_str().into(),
            Change::Status(_) | Change::Slow | Change::NoCall | Change::ExtraCall => {}
        }
    }
}

fn set(pairs: &mut Pairs, name: &str, value: &Option<String>) {
    pairs.retain(|(other, _)| other != name);
    pairs.extend(value.clone().map(|value| (name.to_owned(), value)));
}

fn json_of(reply: &Reply) -> Option<Value> {
    foreign_json::parse(&json_text(&reply.body.0)).ok().filter(|body: &Value| body.is_object() || body.is_array())
}

/// The mutants of the `answer`th answer, which is `fact`, to a step with these `inputs`.
pub fn of(answer: usize, fact: &Fact, inputs: &Value, hints: &Hints) -> Vec<Mutant> {
    let mut all = Mutants { answer, inputs, hints, found: Vec::new() };
    match fact {
        Fact::Exchange(exchange) => exchange.reply.iter().for_each(|reply| all.of_reply(reply)),
        Fact::Wait { waited: Waited { end: Some(Ok(arrival)), .. }, .. } => {
            all.add("no_callback", Change::NoCall, "it never comes");
            all.of_call(&arrival.call);
        }
        Fact::Calls { calls: Ok(calls), .. } => {
            all.add("extra_callback", Change::ExtraCall, "one more comes");
            if let Some(last) = calls.last() {
                all.add("no_callback", Change::NoCall, "the last never comes");
                all.of_call(&last.call);
            }
        }
        _ => {}
    }
    all.found
}

struct Mutants<'a> {
    answer: usize,
    inputs: &'a Value,
    hints: &'a Hints,
    found: Vec<Mutant>,
}

impl Mutants<'_> {
    fn add(&mut self, kind: &'static str, change: Change, text: impl Into<String>) {
        self.found.push(Mutant { answer: self.answer, kind, change, was: None, text: text.into(), is_named: true });
    }

    fn of_reply(&mut self, reply: &Reply) {
        let (status, own) = (reply.status, json!(reply.status));
        let mut others = match status {
            200..300 => vec![if status == 200 { 202 } else { 200 }, 403, 500],
            _ => vec![200, if status == 403 { 404 } else { 403 }, 500],
        };
        let forbidden = self.hints.operands_for(&own).filter_map(|it| u16::try_from(it.as_u64()?).ok());
        others.extend(forbidden.filter(|it| (200..600).contains(it) && !others.contains(it)).collect::<Vec<_>>());
        for other in others.into_iter().filter(|other| *other != status) {
            let kind = match other {
                200..300 if status < 300 => "other_success",
                200..300 => "success",
                500.. => "server_error",
                _ => "refusal",
            };
            self.add(kind, Change::Status(other), format!("becomes {other}"));
        }
        self.of_pairs(&reply.headers, Change::Header);
        match json_of(reply) {
            Some(body) => self.of_json(&body),
            None if reply.body.0.is_empty() => {}
            None => self.of_text(&json_text(&reply.body.0)),
        }
        if !reply.body.0.is_empty() {
            let is_html = reply.headers.iter().any(|(name, value)| name == "content-type" && value.contains("html"));
            let other = if is_html { "application/octet-stream" } else { "text/html" };
            self.add(
                "other_content_type",
                Change::Header("content-type".into(), Some(other.into())),
                format!("is {other}"),
            );
        }
        self.of_time("duration_ms");
    }

    fn of_call(&mut self, call: &Call) {
        self.of_pairs(&call.headers, Change::Header);
        self.of_pairs(&call.query, Change::Parameter);
        match &*call.body.0 {
            Value::String(text) => self.of_text(text),
            Value::Null => {}
            body if *body == json!({}) => {}
            body => self.of_json(body),
        }
        self.of_time("elapsed_ms");
    }

    /// Most headers are nobody's concern, so only those are broken that the test names.
    fn of_pairs(&mut self, pairs: &Pairs, change: fn(String, Option<String>) -> Change) {
        for (name, value) in pairs.iter().filter(|(name, _)| self.hints.names(name)) {
            self.add("removed", change(name.clone(), None), "is left out");
            let own = json!(value);
            let operands = self.hints.operands_for(&own).filter_map(Value::as_str).map(str::to_owned);
            for other in
                [if value == "x" { "q" } else { "x" }.to_owned()].into_iter().chain(operands).collect::<Vec<_>>()
            {
                let text = format!("becomes {}", shown(&json!(other)));
                self.add("other_value", change(name.clone(), Some(other)), text);
            }
        }
    }

    fn of_time(&mut self, name: &str) {
        if self.hints.names(name) {
            self.add("slow", Change::Slow, "is an hour longer");
        }
    }

    fn of_text(&mut self, text: &str) {
        self.add("no_body", Change::Body(Body::None), "is empty");
        let own = json!(text);
        let operands = self.hints.operands_for(&own).filter_map(Value::as_str).map(str::to_owned);
        for other in ["x".to_owned()].into_iter().chain(operands).filter(|other| other != text).collect::<Vec<_>>() {
            let text = format!("becomes {}", shown(&json!(other)));
            self.add("other_value", Change::Body(Body::Text(other)), text);
        }
    }

    fn of_json(&mut self, body: &Value) {
        self.add("no_body", Change::Body(Body::None), "is empty");
        self.add("wrapped_json", Change::Body(Body::InAString), "is a string that holds the JSON");
        for Breach { pointer, kind, edit, is_named } in members::breaches(body, self.inputs, self.hints) {
            let was = body.pointer(&pointer).map(shown);
            let text = match &edit {
                Edit::Remove => "is left out".to_owned(),
                Edit::Set(new) => format!("becomes {}", shown(new)),
                Edit::Append(more) => format!("goes on with {}", shown(&json!(more))),
                Edit::Push(Value::Object(item)) if item.contains_key("id") => {
                    format!("gains an item with the id {}", shown(&item["id"]))
                }
                Edit::Push(item) => format!("gains the item {}", shown(item)),
                Edit::AddMember(name) => format!("gains the member {}", shown(&json!(name))),
                Edit::DropLast => "loses its last item".to_owned(),
                Edit::RepeatLast => "has its last item twice".to_owned(),
            };
            self.found.push(Mutant {
                answer: self.answer,
                kind,
                change: Change::Member(pointer, edit),
                was,
                text,
                is_named,
            });
        }
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Array(items) if !items.is_empty() => "a list".to_owned(),
        Value::Object(members) if !members.is_empty() => "an object".to_owned(),
        Value::String(text) if text.chars().nth(SHOWN_CHARS).is_some() => {
            json!(text.chars().take(SHOWN_CHARS).chain(['…']).collect::<String>()).to_string()
        }
        single => truncate(&single.to_string(), 8 * SHOWN_CHARS).into_owned(),
    }
}

/// Keeps at most `most`, in their order, and gives the others. Parts that the test names come first, and every part gets
/// one mutant before any gets a second.
pub fn keep_the_most_telling(mutants: &mut Vec<Mutant>, most: usize) -> Vec<Mutant> {
    let mut counts = HashMap::new();
    let mut rank = |(at, mutant): (usize, &Mutant)| {
        let count: &mut usize = counts.entry((mutant.answer, mutant.change.part())).or_default();
        *count += 1;
        (!mutant.is_named, *count, mutant.depth(), at)
    };
    let ranks: Vec<_> = mutants.iter().enumerate().map(&mut rank).collect();
    let mut sorted = ranks.clone();
    sorted.sort_unstable();
    let (first_left_out, mut ranks) = (sorted.get(most).copied(), ranks.into_iter());
    mutants.extract_if(.., |_| ranks.next().zip(first_left_out).is_some_and(|(rank, limit)| rank >= limit)).collect()
}
