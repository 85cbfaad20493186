//! A recorded request as a command that can be pasted into a POSIX shell.

use super::RequestReport;
use crate::text::{escape, escape_lines, plain};

/// Headers that curl works out for itself.
const FRAMING: [&str; 3] = ["content-length", "host", "transfer-encoding"];

pub fn command(request: &RequestReport) -> String {
    let body = request.body.as_ref().map(|body| plain(&body.0)).filter(|body| !body.is_empty());
    let mut command = "curl --globoff".to_owned();
    let mut add = |flag: &str, value: &str| {
        // Quoting fails only on NUL, which the callers have already escaped.
        command.extend([" ", flag, " ", &shlex::try_quote(value).unwrap_or_default()]);
    };
    add("--request", &escape(&request.method));
    add("--url", &escape(&request.url));
    // After `@`, curl would read headers from a file.
    let sent = |name: &str| !name.starts_with('@') && !FRAMING.iter().any(|own| name.eq_ignore_ascii_case(own));
    for (name, value) in request.headers.iter().filter(|(name, _)| sent(name)) {
        add("--header", &escape(&if value.is_empty() { format!("{name};") } else { format!("{name}: {value}") }));
    }
    if let Some(body) = body {
        if !request.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
            let is_json = request.body.as_ref().is_some_and(|body| !body.0.is_string());
            add("--header", if is_json { "Content-Type: application/json" } else { "Content-Type:" });
        }
        add("--data-raw", &escape_lines(&body));
    }
    if request.method == "HEAD" { command + " --head" } else { command }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use testlab_events::fields;

    use super::*;
    use crate::document::Payload;

    #[test]
    fn a_shell_reads_back_the_same_words() {
        let request = RequestReport {
            method: "POST".to_owned(),
            url: "http://127.0.0.1/a?b=$(id)&c=[1]".to_owned(),
            headers: fields([("X-Note", "it's `x`"), ("Empty", ""), ("Host", "h"), ("@/etc/passwd", "x")]),
            body: Some(Payload(json!("@file; rm -rf \"$HOME\"\n\0"))),
        };
        let expected = [
            ["curl", "--globoff"],
            ["--request", "POST"],
            ["--url", "http://127.0.0.1/a?b=$(id)&c=[1]"],
            ["--header", "X-Note: it's `x`"],
            ["--header", "Empty;"],
            ["--header", "Content-Type:"],
            ["--data-raw", "@file; rm -rf \"$HOME\"\n\\u{0}"],
        ];
        assert_eq!(shlex::split(&command(&request)).unwrap(), expected.concat());
    }
}
