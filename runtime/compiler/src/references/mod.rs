//! Finds `${{ }}` references in written values, and judges whether they name something.

mod names;

use testlab_language::{HandlePlace, Reference, references, whole_reference};
use testlab_settings::BindingId;
use testlab_yaml::{Kind, Node, Span};

pub(crate) use names::{Finding, Names, RUN_NAMES, StepNames};
pub(crate) use testlab_language::references_in;

/// A reference, and where it stands in the value that was searched.
pub(crate) struct Found<'n> {
    pub reference: Reference<'n>,
    /// The span of the text that contains the reference.
    pub span: Span,
    pub place: HandlePlace,
    /// An unknown name here is at most a warning, because such TCKs have always compiled. This holds for a reference
    /// that is an item of a list, or is nested in a list of lists.
    pub is_tolerated: bool,
}

/// Visits the references in the texts of a value, never those in its keys.
pub(crate) fn for_each_reference<'n>(node: &'n Node, visit: &mut dyn FnMut(&Found<'n>)) {
    search(node, HandlePlace::Whole, false, visit);
}

fn search<'n>(node: &'n Node, place: HandlePlace, is_tolerated: bool, visit: &mut dyn FnMut(&Found<'n>)) {
    match &node.kind {
        Kind::Text(text) => {
            let mut all = references(text).peekable();
            let place =
                if all.peek().is_some() && whole_reference(text).is_none() { HandlePlace::InText } else { place };
            all.for_each(|reference| visit(&Found { reference, span: node.span, place, is_tolerated }));
        }
        Kind::List(items) => {
            items
                .iter()
                .for_each(|item| search(item, HandlePlace::Deep, is_tolerated || item.as_map().is_none(), visit));
        }
        Kind::Map(map) => {
            let place = if place == HandlePlace::Whole { HandlePlace::Member } else { HandlePlace::Deep };
            map.values().for_each(|entry| search(&entry.value, place, is_tolerated, visit));
        }
        _ => {}
    }
}

/// Whether some part of the value is a literal rather than a reference.
pub(crate) fn has_literal(node: &Node) -> bool {
    match &node.kind {
        Kind::Null | Kind::Bool(_) => false,
        Kind::Number(_) => true,
        Kind::Text(text) => !text.is_empty() && references(text).next().is_none(),
        Kind::List(items) => items.iter().any(has_literal),
        Kind::Map(map) => map.values().any(|entry| has_literal(&entry.value)),
    }
}

pub(crate) fn is_api_key(reference: &Reference<'_>) -> bool {
    reference.name().ends_with(".api_key") && BindingId::of_variable(reference.name()).is_some()
}

pub(crate) fn key_misuse(name: &str) -> String {
    format!(
        "`{name}` is a credential, which cannot be used here; \
         make it the whole value of a header of a plain HTTP request"
    )
}
