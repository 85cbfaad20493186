//! `with.one_of`: documents of which the operator registers one. Their group is a variable that lists them all.

use indexmap::IndexMap;
use serde_json::Value;
use testlab_yaml::{Node, Span};

use crate::diagnostic::Level;
use crate::plan::{Variable, VariableSource, VariableType};
use crate::shape::Fields;

struct Alternative<'a> {
    id: &'a str,
    uses: Option<&'a str>,
    is_default: bool,
    span: Span,
}

pub(super) fn add_groups(env: &Fields<'_>, variables: &mut IndexMap<String, Option<Variable>>) {
    let mut groups: IndexMap<&str, Vec<Alternative<'_>>> = IndexMap::new();
    let entries = env.get("variables").and_then(Node::as_list).unwrap_or_default();
    for (group, alternative) in entries.iter().filter_map(|entry| read(entry, env)) {
        groups.entry(group).or_default().push(alternative);
    }
    for (group, members) in groups {
        let fault = match &members[..] {
            _ if variables.contains_key(group) => Some("has the name of a variable; rename one of them"),
            [_] => Some("has one alternative; add another, or remove `one_of`"),
            [first, rest @ ..] if rest.iter().any(|it| it.uses != first.uses) => {
                Some("mixes types; give all one `uses`")
            }
            _ if members.iter().filter(|it| it.is_default).count() > 1 => Some("has several defaults; keep one"),
            _ => None,
        };
        fault.inspect(|fault| env.faults.rule(members[0].span, format!("the group `{group}` {fault}")));
        variables.entry(group.to_owned()).or_insert_with(|| Some(listing(group, &members)));
    }
}

fn read<'a>(entry: &'a Node, env: &Fields<'a>) -> Option<(&'a str, Alternative<'a>)> {
    let with = Fields::reopen(entry.get("with")?, "`with` of a variable", env.faults)?;
    if with.get("one_of").is_none() {
        if with.get("default").is_some() {
            let message = "`default` only marks one alternative of a `one_of`; write an input's fallback as `value`";
            env.faults.add(Level::Strict, with.key_span("default"), message);
        }
        return None;
    }
    let (group, span) = (with.text("one_of")?.trim(), with.value_span("one_of"));
    let is_a_name = group.starts_with(|first: char| !first.is_ascii_digit())
        && group.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if !is_a_name {
        env.faults.rule(span, "a group's name has letters, digits and `_`, and starts with no digit; rename it");
    }
    if with.get("source").and_then(Node::as_str) != Some("register") {
        env.faults.rule(span, "only what the operator registers has alternatives; add `source: register`");
    }
    let (id, uses) = (entry.get("id")?.as_str()?, entry.get("uses").and_then(Node::as_str));
    Some((group, Alternative { id, uses, is_default: with.flag("default").unwrap_or_default(), span }))
}

fn listing(group: &str, members: &[Alternative<'_>]) -> Variable {
    let names = members.iter().map(|it| format!("{}{}", it.id, if it.is_default { " (the default)" } else { "" }));
    Variable {
        id: group.to_owned(),
        value_type: VariableType::Array,
        source: VariableSource::Value,
        scope: None,
        value: Some(members.iter().map(|it| Value::from(format!("${{{{ env.{} }}}}", it.id))).collect()),
        secret: false,
        description: Some(format!("Register one of {}", names.collect::<Vec<_>>().join(", "))),
        instructions: None,
        placeholder: None,
    }
}
