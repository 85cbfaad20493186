//! The step reference.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};
use testlab_contract::{KeyPlace, Nesting, Parameter, Phase, Step};
use testlab_language::{OutputFields, suggestion};

use super::fields::{Field, description, fields, kind, prose, table};
use crate::Catalog;
use crate::catalog::Vocabulary;
use crate::manifest::class_name;
use crate::plan::Action;
use crate::shape::one_of;

const INTRODUCTION: &str = "# Step reference\n\nGenerated from the steps' contracts by `testlab docs`.\n\n";

/// The steps of a catalog, by id, in the forms that `testlab docs` writes.
pub struct StepReference<'c> {
    vocabulary: Vocabulary<'c>,
    steps: Vec<Arc<Action>>,
    is_complete: bool,
}

impl<'c> StepReference<'c> {
    /// The reference for the steps named in `only`, or for all steps if it is empty.
    ///
    /// # Errors
    /// One of `only` is no step.
    pub fn new(catalog: &'c Catalog, only: &[String]) -> Result<Self, String> {
        let vocabulary = Vocabulary::new(catalog, None);
        let ids = vocabulary.step_ids();
        if let Some(unknown) = only.iter().find(|id| !ids.contains(&id.as_str())) {
            return Err(format!("unknown step `{unknown}`{}", suggestion(unknown, ids)));
        }
        let wanted = ids.into_iter().filter(|id| only.is_empty() || only.iter().any(|wanted| wanted == id));
        let steps = wanted.filter_map(|id| vocabulary.action(id)).collect();
        Ok(Self { vocabulary, steps, is_complete: only.is_empty() })
    }

    /// File names and Markdown: an index called `README.md`, then a page for each family of steps.
    pub fn pages(&self) -> Vec<(String, String)> {
        let mut families: IndexMap<&str, String> = IndexMap::new();
        for action in &self.steps {
            let family = family(action.contract());
            let page = families.entry(family).or_insert_with(|| format!("# `{family}` steps\n\n"));
            page.push_str(&self.section(action));
        }
        let rows = self.steps.iter().map(|action| action.contract()).map(|step| {
            let anchor = step.id.replace(['/', '.'], "").to_lowercase();
            let first_paragraph = step.summary.split("\n\n").next().unwrap_or_default();
            format!(
                "| [`{}`]({}.md#{anchor}) | {} |\n",
                step.id,
                family(step),
                prose(first_paragraph).replace('|', "\\|")
            )
        });
        let index =
            format!("{INTRODUCTION}| Step | Summary |\n| --- | --- |\n{}\n{}", rows.collect::<String>(), self.keys());
        let pages = families.into_iter().map(|(family, page)| (format!("{family}.md"), page));
        std::iter::once(("README.md".to_owned(), index))
            .chain(pages)
            .map(|(name, page)| (name, finished(&page)))
            .collect()
    }

    /// All of it as one Markdown document.
    pub fn document(&self) -> String {
        let sections: String = self.steps.iter().map(|action| self.section(action)).collect();
        finished(&format!("{INTRODUCTION}{sections}{}", self.keys()))
    }

    /// A list of `{step_type, description, params_schema, output_schema}`.
    pub fn to_json(&self) -> Value {
        let entry = |step: &Step| {
            json!({
                "step_type": step.id,
                "description": step.summary,
                "params_schema": step.params,
                "output_schema": step.output,
            })
        };
        self.steps.iter().map(|action| entry(action.contract())).collect()
    }

    fn section(&self, action: &Action) -> String {
        let step = action.contract();
        let paragraphs =
            step.summary.split("\n\n").map(prose).chain([facts(action).join(" ")]).filter(|text| !text.is_empty());
        let mut section = format!("## `{}`\n\n{}", step.id, paragraphs.map(|text| text + "\n\n").collect::<String>());
        let mut parameters: Vec<Field> =
            fields(&step.params).into_iter().map(|field| with_marks(field, step)).collect();
        for (entry, position) in self.vocabulary.wrappers(&step.id) {
            parameters.extend(fields(&entry.contract().wrappers[position].params).into_iter().map(|field| Field {
                description: format!("{} Added by the extension `{}`.", field.description, entry.name),
                ..field
            }));
        }
        if !parameters.is_empty() {
            let row = |field: Field| [format!("`{}`", field.name), field.kind, field.default, field.description];
            section += &table(["Parameter", "Type", "Default", "Meaning"], parameters.into_iter().map(row));
        }
        section + &output(step)
    }

    fn keys(&self) -> String {
        const PLACES: [(KeyPlace, &str); 4] = [
            (KeyPlace::TestEntry, "an entry of `tests`"),
            (KeyPlace::Test, "a test"),
            (KeyPlace::Step, "a step"),
            (KeyPlace::Check, "a check"),
        ];
        let mut rows = Vec::new();
        for entry in self.vocabulary.ranked().iter().filter(|_| self.is_complete) {
            rows.extend(entry.contract().keys.iter().map(|key| {
                let places = PLACES.iter().filter(|(place, _)| key.places.contains(place)).map(|(_, name)| *name);
                let places = places.collect::<Vec<_>>().join(", ");
                [format!("`{}`", key.name), format!("`{}`", entry.name), places, kind(&key.schema), key.summary.clone()]
            }));
        }
        if rows.is_empty() {
            return String::new();
        }
        format!("## Keys that extensions add\n\n{}", table(["Key", "Extension", "On", "Type", "Meaning"], rows))
    }
}

fn family(step: &Step) -> &str {
    step.id.split('/').next().unwrap_or_default()
}

fn finished(page: &str) -> String {
    format!("{}\n", page.trim_end())
}

/// What limits the step's use, a sentence each.
fn facts(action: &Action) -> Vec<String> {
    let step = action.contract();
    let phases = || one_of(step.phases.iter().map(|phase| phase.as_str()));
    let facts = [
        action.extension.is_gated().then(|| format!("Needs `extensions: [{}]`.", action.extension.name)),
        (step.phases.len() < Phase::ALL.len()).then(|| format!("Runs only in {}.", phases())),
        (!step.releases.is_empty()).then(|| prose(&format!("Exists only in the release {}.", one_of(&step.releases)))),
        step.checkpoint.as_ref().map(|_| "It is a checkpoint.".to_owned()),
    ];
    facts.into_iter().flatten().collect()
}

fn with_marks(mut field: Field, step: &Step) -> Field {
    let Some(Parameter { secret, service, late, nested, fallback, .. }) = step.parameters.get(&field.name) else {
        return field;
    };
    if nested.is_some() {
        "list of steps".clone_into(&mut field.kind);
    } else if !service.is_empty() {
        field.kind = format!("service: {}", one_of(service.iter().copied().map(class_name)));
    }
    if let Some(variable) = fallback {
        field.default = format!("the stored `{variable}`");
    }
    let notes = [
        (*secret, " Masked in every record."),
        (*late, " Resolved each time that it is used."),
        (*nested == Some(Nesting::Loop), " They can read `each.item` and `each.index`."),
    ];
    field.description.extend(notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note));
    field
}

fn output(step: &Step) -> String {
    let members = fields(&step.output);
    if members.is_empty() {
        let kind = match kind(&step.output).as_str() {
            _ if step.output_is_reply_body => "the reply's body".to_owned(),
            "null" => "none".to_owned(),
            "any" => "any value".to_owned(),
            other => other.to_owned(),
        };
        return prose(&format!("Output: {kind}. {}", description(&step.output))) + "\n\n";
    }
    let row = |field: Field| {
        let masked = if step.secret_outputs.contains(&field.name) { " Masked in every record." } else { "" };
        [format!("`{}`", field.name), field.kind, field.description + masked]
    };
    let more = if OutputFields::of(&step.output).open { "The output may have other members too.\n\n" } else { "" };
    table(["Output", "Type", "Meaning"], members.into_iter().map(row)) + more
}
