//! Keeps bodies in records to a readable size.

use std::borrow::Cow;

use serde_json::{Map, Value};
use testlab_mask::{Masker, truncate};

use crate::Check;

/// How much of a body, or of a check's operand, a record keeps.
pub const BODY_CHARS: usize = 20_000;

/// What a number, a boolean, a null or a pair of brackets counts for.
const TOKEN_CHARS: usize = 4;

/// The start of `value`, with marks where the rest was; `None` if all of it fits in [`BODY_CHARS`].
///
/// A text passes through `prepare` before it is cut, so that a mask still sees all of a secret.
pub fn cut(value: &Value, prepare: &dyn Fn(&str) -> Cow<'_, str>) -> Option<Value> {
    spend(value, BODY_CHARS).is_none().then(|| Cutter { left: BODY_CHARS, prepare }.value(value))
}

impl Check {
    /// Cuts its long values ahead of the recorder, for a check that is kept for a while.
    pub fn shorten(&mut self, masker: &Masker) {
        /// Leaves room for the marks, so that the recorder does not cut again.
        const KEPT_CHARS: usize = BODY_CHARS - 1000;
        let reply = self.reply.as_mut().map(|reply| &mut reply.body);
        for value in [&mut self.expected, &mut self.actual].into_iter().chain(reply) {
            if spend(value, BODY_CHARS).is_none() {
                *value = Cutter { left: KEPT_CHARS, prepare: &|text| masker.text(text) }.value(value).into();
            }
        }
    }
}

/// What is left of `budget` after `value`, if it fits.
fn spend(value: &Value, budget: usize) -> Option<usize> {
    match value {
        Value::String(text) => spend_text(text, budget),
        Value::Number(number) => budget.checked_sub(number.as_str().len()),
        Value::Array(items) => items.iter().try_fold(budget.checked_sub(TOKEN_CHARS)?, |left, item| spend(item, left)),
        Value::Object(members) => members
            .iter()
            .try_fold(budget.checked_sub(TOKEN_CHARS)?, |left, (name, item)| spend(item, spend_text(name, left)?)),
        Value::Null | Value::Bool(_) => budget.checked_sub(TOKEN_CHARS),
    }
}

fn spend_text(text: &str, budget: usize) -> Option<usize> {
    budget.checked_sub(text.chars().take(budget + 1).count().max(1))
}

struct Cutter<'a> {
    left: usize,
    prepare: &'a dyn Fn(&str) -> Cow<'_, str>,
}

impl Cutter<'_> {
    fn value(&mut self, value: &Value) -> Value {
        if let Some(left) = spend(value, self.left) {
            self.left = left;
            return value.clone();
        }
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Number(number) if number.as_str().len() > BODY_CHARS => self.text(number.as_str()).into(),
            Value::Array(items) => self.list(items),
            Value::Object(members) => self.object(members),
            scalar => {
                self.left = 0;
                scalar.clone()
            }
        }
    }

    fn text(&mut self, text: &str) -> String {
        truncate(&(self.prepare)(text), std::mem::take(&mut self.left)).into_owned()
    }

    fn list(&mut self, items: &[Value]) -> Value {
        self.left = self.left.saturating_sub(TOKEN_CHARS);
        let mut kept: Vec<Value> = items.iter().map_while(|item| (self.left > 0).then(|| self.value(item))).collect();
        if kept.len() < items.len() {
            kept.push(format!("...[truncated {} items]", items.len() - kept.len()).into());
        }
        kept.into()
    }

    /// A member is kept only with its whole name, which decides whether its value is masked.
    fn object(&mut self, members: &Map<String, Value>) -> Value {
        self.left = self.left.saturating_sub(TOKEN_CHARS);
        let member = |(name, item): (&String, &Value)| {
            self.left = spend_text(name, self.left).unwrap_or(0);
            (self.left > 0).then(|| (name.clone(), self.value(item)))
        };
        let mut kept: Map<String, Value> = members.iter().map_while(member).collect();
        if kept.len() < members.len() {
            kept.insert("...".to_owned(), format!("...[truncated {} members]", members.len() - kept.len()).into());
        }
        kept.into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plain(value: &Value) -> Option<Value> {
        cut(value, &|text| text.into())
    }

    #[test]
    fn text_is_cut_by_characters() {
        assert_eq!(plain(&json!("ü".repeat(BODY_CHARS))), None);
        let expected = format!("{}...[truncated 7 chars]", "ü".repeat(BODY_CHARS));
        assert_eq!(plain(&json!("ü".repeat(BODY_CHARS + 7))), Some(json!(expected)));
    }

    #[test]
    fn collections_keep_their_start_and_count_the_rest() {
        let kept = plain(&json!({"id": "a", "items": vec!["x".repeat(1000); 50], "last": 1})).unwrap();
        let items = kept["items"].as_array().unwrap();
        assert_eq!(kept["id"], "a");
        assert!(items[19].as_str().unwrap().ends_with("x...[truncated 16 chars]"));
        assert_eq!(items[20], "...[truncated 30 items]");
        assert_eq!(kept["..."], "...[truncated 1 members]");
    }

    #[test]
    fn many_empty_values_are_cut_too() {
        for item in [json!(""), json!([]), json!({}), json!(null), json!(0)] {
            let kept = plain(&json!(vec![item; 10 * BODY_CHARS])).unwrap();
            assert!(kept.as_array().unwrap().len() <= BODY_CHARS);
        }
    }
}
