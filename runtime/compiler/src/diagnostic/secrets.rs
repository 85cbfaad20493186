//! Finds the literals that no diagnostic may show.

use testlab_language::{references, whole_reference};
use testlab_mask::{Masker, Source, is_secret_name};
use testlab_yaml::{Kind, Node, Span};

use super::quote::names_a_secret;
use crate::files::File;

/// The spans of the file's secrets. Their values are also added to `masker`, to hide them wherever else they appear.
pub(super) fn find(file: &File, masker: &Masker) -> Vec<Span> {
    let mut finder = Finder { masker, spans: Vec::new() };
    for secret in file.faults.secrets() {
        finder.hide(&secret, Source::Declared);
    }
    if let Some(root) = &file.root {
        finder.search(root);
    }
    finder.spans.sort_by_key(|span| span.start);
    finder.spans.dedup();
    finder.spans
}

struct Finder<'a> {
    masker: &'a Masker,
    spans: Vec<Span>,
}

impl Finder<'_> {
    fn search(&mut self, node: &Node) {
        node.as_list().unwrap_or_default().iter().for_each(|item| self.search(item));
        let Some(map) = node.as_map() else { return };
        // A variable is recognised by its shape, not its place, so that a misplaced one is hidden too.
        let is_secret_variable = node.get("secret").is_some_and(|flag| flag.as_bool() != Some(false))
            || node.get("id").and_then(Node::as_str).is_some_and(is_secret_name);
        if is_secret_variable {
            let values = [node.get("value"), node.get("with").and_then(|with| with.get("value"))];
            values.into_iter().flatten().for_each(|value| self.hide(value, Source::Declared));
        }
        // What a check expects of a secret is one too.
        if ["input", "path"].iter().filter_map(|key| node.get(key)?.as_str()).any(names_a_secret) {
            node.get("value").into_iter().for_each(|value| self.spans.push(value.span));
        }
        for (key, entry) in map.iter().filter(|(key, _)| *key != "returns") {
            if is_secret_name(key) { self.hide(&entry.value, Source::Hidden) } else { self.search(&entry.value) }
        }
    }

    fn hide(&mut self, node: &Node, source: Source) {
        match &node.kind {
            Kind::Null | Kind::Bool(_) => {}
            Kind::List(items) => items.iter().for_each(|item| self.hide(item, source)),
            Kind::Map(map) => map.values().for_each(|entry| self.hide(&entry.value, source)),
            Kind::Text(text) if text.is_empty() || whole_reference(text).is_some() => {}
            Kind::Text(text) if references(text).next().is_some() => self.spans.push(node.span),
            Kind::Text(_) | Kind::Number(_) => {
                self.masker.add_value(&node.to_value(), source);
                self.spans.push(node.span);
            }
        }
    }
}
