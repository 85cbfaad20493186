//! A component can add names, never take them over.

use std::sync::Arc;

use testlab_contract::Wrapper;
use testlab_yaml::Span;

use super::{Entry, Vocabulary};
use crate::diagnostic::Faults;
use crate::keys::language_keys;

/// Reports each name that a component claims but that is already taken, at the component's line of the manifest.
pub(crate) fn check_claims(entry: &Entry, vocabulary: &Vocabulary<'_>, span: Span, faults: &Faults) {
    let other = |owner: Option<&Arc<Entry>>| {
        owner.filter(|owner| owner.index != entry.index).map(|owner| format!("the extension `{}`", owner.name))
    };
    let ignore = |kind: &str, name: &str, owner: Option<String>| {
        let Some(owner) = owner else { return };
        let own = &entry.name;
        faults
            .warn(span, format!("the {kind} `{name}` of `{own}` is ignored, because {owner} has that name; rename it"));
    };
    let contract = entry.contract();
    for step in &contract.steps {
        ignore("step", &step.id, other(vocabulary.action(&step.id).as_ref().map(|action| &action.extension)));
    }
    for key in &contract.keys {
        for place in &key.places {
            let of_language = language_keys(*place).contains(&key.name.as_str()).then(|| "the language".to_owned());
            let of_extension = || other(vocabulary.key(*place, &key.name).map(|(owner, _)| owner));
            ignore("key", &key.name, of_language.or_else(of_extension));
        }
    }
    for format in &contract.reports {
        let of_program =
            vocabulary.catalog.own_formats.contains(&&*format.name).then(|| "a built-in format".to_owned());
        let of_extension = || other(vocabulary.catalog.report_format(&format.name));
        ignore("report format", &format.name, of_program.or_else(of_extension));
    }
    for wrapper in &contract.wrappers {
        check_wrapper(entry, wrapper, vocabulary, span, faults);
    }
}

fn check_wrapper(entry: &Entry, wrapper: &Wrapper, vocabulary: &Vocabulary<'_>, span: Span, faults: &Faults) {
    let (name, step) = (&entry.name, &wrapper.step);
    let Some(action) = vocabulary.action(step) else {
        let remedy = faults.remedy(step, vocabulary.step_ids(), "that wrapper never runs");
        return faults.warn(span, format!("`{name}` wraps `{step}`, which is no known step{remedy}"));
    };
    for parameter in wrapper.params["properties"].as_object().into_iter().flat_map(|keys| keys.keys()) {
        let holder = match vocabulary.wrapper_adding(step, parameter) {
            _ if action.contract().params["properties"].get(parameter).is_some() => "the step itself".to_owned(),
            Some((first, _)) if first.index != entry.index => format!("the wrapper of `{}`", first.name),
            _ => continue,
        };
        faults.fatal(
            span,
            format!("`{name}` adds `{parameter}` to `{step}`, but {holder} has that parameter; rename it"),
        );
    }
}
