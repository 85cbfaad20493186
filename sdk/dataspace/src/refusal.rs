use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use crate::jsonld::listed;

const LONGEST_QUOTE: usize = 500;

/// The result of a call. The caller may retry after the inner error, or blame it on someone. The outer error is the
/// host's, such as a denial, and ends the step.
pub type Answer<T> = Result<Result<T, Refusal>>;

/// A call that got no usable reply.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The reply's status; 0 if there was no reply, or one that succeeded and could not be read.
    pub status: u16,
    /// What was asked and what came of it.
    pub message: String,
}

impl Refusal {
    /// Sends `request`. A reply of any status is `Ok`; getting no reply is a `Refusal`.
    pub fn send(request: &Request) -> Answer<Reply> {
        match request.send() {
            Ok(reply) => Ok(Ok(reply)),
            Err(failure) if failure.code == code::TRANSPORT_FAILED => {
                Ok(Err(Self { status: 0, message: failure.message }))
            }
            Err(failure) => Err(failure),
        }
    }

    /// For a reply whose status is not the one wanted. It quotes a connector's or a registry's own reason.
    pub fn of_status(reply: &Reply) -> Self {
        let quote = reason_in(reply).map(|reason| format!(": {}", shortened(&reason))).unwrap_or_default();
        let message = format!("{} answered {}{quote}", reply.url, reply.status);
        Self { status: reply.status, message }
    }

    /// For a reply whose body is not `wanted`, such as "a JSON object".
    pub fn of_body(reply: &Reply, wanted: &str) -> Self {
        Self { status: 0, message: format!("{} answered {}, but not with {wanted}", reply.url, reply.status) }
    }

    /// The failure to do `task`, such as "read the catalog", as the fault of `origin`.
    pub fn blame(self, origin: Origin, task: &str) -> Failure {
        Failure::new(origin, format!("could not {task}: {}", self.message))
    }

    /// The failure to do `task`, as a connector's fault. Status 401 is that of the binding instead, and 403 the
    /// engine's, since they mean that the player's key for its connector is wrong.
    pub fn blame_connector(self, task: &str) -> Failure {
        if matches!(self.status, 401 | 403) {
            let remedy = "check the connector's `api_key` and `api_key_header`";
            let origin = if self.status == 401 { Origin::Infrastructure } else { Origin::Engine };
            return Failure::new(origin, format!("could not {task}: {}; {remedy}", self.message));
        }
        self.blame(Origin::Connector, task)
    }
}

/// What the body of a refusal says, in the form of a connector, a registry, RFC 9457 or an error page.
fn reason_in(reply: &Reply) -> Option<String> {
    let Ok(body) = reply.json::<Value>() else { return Some(title_in(&reply.text())?.to_owned()) };
    let reason = |error: &Value| {
        let text = ["message", "text", "detail", "title"].iter().find_map(|name| error.get(name)?.as_str())?;
        // A connector passes on the whole error page of its counterparty.
        let text = title_in(text).unwrap_or(text);
        // A registry names the field in `code`, where others repeat the status.
        let field = error["code"].as_str().filter(|code| !code.is_empty() && code.parse::<u16>().is_err());
        Some(field.map_or_else(|| text.to_owned(), |field| format!("`{field}` {text}")))
    };
    let reasons: Vec<_> = listed(body.get("messages").unwrap_or(&body)).iter().filter_map(reason).collect();
    (!reasons.is_empty()).then(|| reasons.join("; "))
}

fn title_in(page: &str) -> Option<&str> {
    Some(page.split_once("<title>")?.1.split_once("</title>")?.0)
}

/// One line, cut between words so that no part of a secret escapes its mask.
fn shortened(text: &str) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if line.len() + word.len() > LONGEST_QUOTE {
            return line + "…";
        }
        line = line + word + " ";
    }
    line.trim_end().to_owned()
}

/// A reply's body as JSON if it is that, whatever its content type, and else as text.
pub fn json_or_text(reply: &Reply) -> Value {
    reply.json().unwrap_or_else(|_| reply.text().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quote(reply: &Reply) -> String {
        Refusal::of_status(reply).message.split_once("answered 400").unwrap().1.to_owned()
    }

    #[test]
    fn a_refusal_quotes_the_reason_in_each_form() {
        let page = "<html><head><title>Error 404 Not Found</title></head><body>…</body></html>";
        let fields = json!([{"code": "id", "text": "must not be null"}, {"code": "400", "text": "bad"}]);
        for (body, want) in [
            (json!({"messages": fields}), ": `id` must not be null; bad"),
            (json!([{"message": page, "type": "BadGateway"}]), ": Error 404 Not Found"),
            (json!({"title": "Bad Request", "detail": "no\ncursor"}), ": no cursor"),
            (json!({"other": 1}), ""),
        ] {
            assert_eq!(quote(&Reply::with_json(400, &body)), want);
        }
        assert_eq!(quote(&Reply::with_text(400, page)), ": Error 404 Not Found");
    }

    #[test]
    fn a_long_reason_keeps_its_start_and_no_part_of_a_word() {
        let message = format!("no such token {}", "x".repeat(LONGEST_QUOTE));
        assert_eq!(quote(&Reply::with_json(400, &json!([{"message": message}]))), ": no such token …");
    }
}
