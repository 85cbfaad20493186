//! The output of `testlab config`.

use serde_json::{Value, json};
use testlab_language::lower;
use testlab_mask::Masker;

use crate::{BindingId, Configuration, Discovery, Settings};

impl Configuration {
    /// Every setting, with credentials masked.
    pub fn to_json(&self) -> Value {
        let mut all = self.settings.to_json();
        all.as_object_mut().map(|all| all.insert("console".to_owned(), json!(self.console)));
        all
    }

    pub fn to_text(&self) -> String {
        self.settings.text_of(&self.to_json())
    }
}

impl Settings {
    /// Every setting, with credentials masked.
    pub fn to_json(&self) -> Value {
        // Only a path that is not UTF-8 has no JSON form.
        let mut settings = serde_json::to_value(self).unwrap_or_else(|error| error.to_string().into());
        mask_urls(&mut settings, &Masker::new());
        settings
    }

    /// The settings, the fields of each bound binding, and the names of the variables that are set.
    pub fn to_text(&self) -> String {
        self.text_of(&self.to_json())
    }

    fn text_of(&self, values: &Value) -> String {
        let mut rows = Vec::new();
        flatten("", values, &mut rows);
        let (fields, settings): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|(name, _)| name.starts_with("infrastructure."));
        let is_bound =
            |name: &str| BindingId::of_variable(name).is_some_and(|(id, _)| self.infrastructure.binding(id).is_bound());
        let bound = fields
            .into_iter()
            .filter(|(name, value)| !value.is_empty() && (is_bound(name) || Discovery::field_of(name).is_some()))
            .collect();
        let variables = self.environment_names.iter().map(|name| (name.clone(), String::new())).collect();
        let file = self.file.as_ref().map_or("none".into(), |file| file.display().to_string());
        let sections = [section("Settings", settings), section("Bindings", bound), section("Environment", variables)];
        format!("Settings file: {file}\n{}", sections.concat())
    }
}

/// A URL may carry a password or a token.
fn mask_urls(value: &mut Value, masker: &Masker) {
    match value {
        Value::String(text) => *text = masker.text(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_urls(item, masker)),
        Value::Object(members) => members.values_mut().for_each(|member| mask_urls(member, masker)),
        _ => {}
    }
}

fn flatten(name: &str, value: &Value, rows: &mut Vec<(String, String)>) {
    match value {
        Value::Object(members) if !members.is_empty() => {
            let dot = if name.is_empty() { "" } else { "." };
            members.iter().for_each(|(key, member)| flatten(&format!("{name}{dot}{key}"), member, rows));
        }
        Value::Null => rows.push((name.to_owned(), "-".to_owned())),
        Value::Array(_) => rows.push((name.to_owned(), value.to_string())),
        _ => rows.push((name.to_owned(), lower(value).into_owned())),
    }
}

fn section(title: &str, rows: Vec<(String, String)>) -> String {
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(80);
    let lines: String =
        rows.iter().map(|(name, value)| format!("  {name:width$}  {value}").trim_end().to_owned() + "\n").collect();
    format!("\n{title}\n{}", if lines.is_empty() { "  none\n" } else { &lines })
}
