//! What an error's body should not give away.

use regex_lite::Regex;
use testlab_sdk::prelude::*;

use super::journal::LONGEST_BODY;

const LONGEST_EXCERPT: usize = 60;

/// Each kind with its signs. Where a sign has a group, that is the excerpt.
const SIGNS: [(&str, &[&str]); 6] = [
    (
        "stack_trace",
        &[
            r"Traceback \(most recent call last\)",
            r#"File "[^"\n]+", line \d+"#,
            r"\bat [\w$./<>]+\((?:[\w$]+\.(?:java|kt|scala|groovy):\d+|Native Method|Unknown Source)\)",
            r"\bat [\w.<>`+]+\([^)\n]*\) in \S+:line \d+",
            r"\bat (?:\S+ \()?\S+\.[cm]?[jt]sx?:\d+:\d+",
            r"goroutine \d+ \[|\.go:\d+ \+0x",
            r"#\d+ \S+\.php\(\d+\)",
        ],
    ),
    (
        "exception_class",
        &[
            r"\b(?:[A-Za-z_]\w*\.)+[A-Z]\w*(?:Exception|Error)\b",
            r"\b(?:NullPointer|NullReference|IllegalArgument|IllegalState|ClassCast|NumberFormat|Runtime|SQL|IO|\w*IndexOutOfBounds)Exception\b",
            r"\b(?:Key|Type|Value|Attribute|Index|Reference|Runtime|ZeroDivision|OutOfMemory|StackOverflow)Error\b",
        ],
    ),
    (
        "sql",
        &[
            r"\b(?:SELECT\s[^\n]{1,200}?\sFROM|INSERT INTO|DELETE FROM)\s+\S+|\bUPDATE\s+\S+\s+SET\b",
            r"SQLSTATE|\bORA-\d{5}|syntax error at or near|error in your SQL syntax|violates [a-z -]+ constraint",
        ],
    ),
    (
        "file_path",
        &[
            r#"(?:^|[\s"'(=])((?:/[\w.@-]+){2,}\.(?:py|java|kt|js|ts|go|rb|php|cs|rs|cpp|jar))\b"#,
            r"\b[A-Za-z]:\\[\w .-]+\\[\w.-]+",
            r#"site-packages|node_modules|(?:^|[\s"'(=])(/usr/lib\b|/home/[\w.-]+)"#,
        ],
    ),
    (
        "private_address",
        &[
            r"(?:^|[^\w.])((?:10\.\d{1,3}|172\.(?:1[6-9]|2\d|3[01])|192\.168|169\.254)\.\d{1,3}\.\d{1,3})(?:$|[^\w.]|\.(?:\s|$))",
        ],
    ),
    ("internal_host", &[r"\b((?:[a-z0-9-]+\.)+(?:svc|internal|local|lan|corp|intranet))(?:$|[^\w.-]|\.(?:\s|$))"]),
];

pub struct Detector(Vec<(&'static str, Regex)>);

impl Detector {
    pub fn new() -> Result<Self> {
        let compile = |(kind, signs): (&'static str, &[&str])| {
            Ok((
                kind,
                Regex::new(&signs.join("|"))
                    .map_err(|cause| Failure::engine(format!("a sign of {kind} is wrong: {cause}")))?,
            ))
        };
        SIGNS.into_iter().map(compile).collect::<Result<_>>().map(Self)
    }

    /// The first leak of each kind, with an excerpt.
    pub fn find(&self, body: &Value) -> Vec<(&'static str, String)> {
        let mut text = String::new();
        gather(body, &mut text);
        let text: String = text.chars().take(LONGEST_BODY).collect();
        let first = |(kind, signs): &(&'static str, Regex)| {
            let found = signs.captures(&text)?.iter().flatten().last()?;
            let start = text[..found.start()].trim_end_matches(|c: char| !c.is_whitespace()).len();
            let end = text.len() - text[found.end()..].trim_start_matches(|c: char| !c.is_whitespace()).len();
            Some((*kind, excerpt(&text[start..end])))
        };
        self.0.iter().filter_map(first).collect()
    }
}

/// The texts in a body, each on its own line and with no JSON escapes.
fn gather(value: &Value, text: &mut String) {
    match value {
        Value::String(own) => *text += &format!("{own}\n"),
        Value::Array(items) => items.iter().for_each(|item| gather(item, text)),
        Value::Object(members) => members.values().for_each(|member| gather(member, text)),
        _ => {}
    }
}

/// Whole words, since a part of a secret would not be masked.
fn excerpt(found: &str) -> String {
    let ends = found.match_indices(|c: char| c.is_whitespace() || c == '(').map(|(end, _)| end).chain([found.len()]);
    ends.take_while(|end| *end <= LONGEST_EXCERPT).last().map_or("…", |end| &found[..end]).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_cuts_no_word_that_may_be_a_secret() {
        let found = Detector::new().unwrap().find(&json!("no file /home/Wombat0123+Z== here"));
        assert_eq!(found, [("file_path", "/home/Wombat0123+Z==".to_owned())]);
    }

    #[test]
    fn each_kind_is_found_and_ordinary_errors_have_none() {
        let detector = Detector::new().unwrap();
        let kinds = |text: &str| {
            detector.find(&json!({"detail": [text]})).into_iter().map(|(kind, _)| kind).collect::<Vec<_>>()
        };
        for (text, kind) in [
            ("failed\n\tat com.acme.Parts.read(Parts.java:41)", "stack_trace"),
            ("at read (file:///srv/parts.js:4:17)", "stack_trace"),
            ("org.acme.MissingPartException: 7", "exception_class"),
            ("KeyError: 'id'", "exception_class"),
            ("bad SELECT id, name FROM parts WHERE", "sql"),
            ("cannot open /srv/app/parts.py", "file_path"),
            ("in C:\\inetpub\\parts", "file_path"),
            ("no route to 172.20.1.7:5432", "private_address"),
            ("db.parts.svc.cluster.local refused", "internal_host"),
        ] {
            assert_eq!(kinds(text), [kind], "{text}");
        }
        for text in [
            "Select a part from the list",
            "see https://docs.example.com/home/errors.js",
            "version 1.10.2.3.4",
            "172.32.0.1",
            "the.local.time",
        ] {
            assert_eq!(kinds(text), [""; 0], "{text}");
        }
    }
}
