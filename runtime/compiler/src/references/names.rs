use std::collections::{BTreeMap, BTreeSet};

use testlab_contract::Phase;
use testlab_language::{HandlePlace, step_of};
use testlab_settings::{BindingId, Discovery, binding_variable_names};

use super::Found;
use crate::diagnostic::Faults;
use crate::manifest::Model;

/// What the run itself puts under `execution.`.
pub(crate) const RUN_NAMES: [&str; 2] = ["execution.id", "execution.resource_prefix"];
const LOOP_NAMES: [&str; 2] = ["each.item", "each.index"];
const REQUEST_PARTS: [&str; 5] = ["body", "headers", "query", "method", "path"];

/// The steps of a test that have ids, with the names under their `returns`.
pub(crate) type StepNames<'n> = BTreeMap<(Phase, &'n str), BTreeSet<&'n str>>;

pub(crate) enum Finding {
    /// Its root is not in scope.
    Unknown(String),
    /// It can never resolve.
    Wrong(String),
    /// It compiles, but is unlikely to do what was meant.
    Doubtful(String),
}

/// What is in scope at one place.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub model: &'a Model,
    /// `None` in the manifest, whose values may be read in any test and scope.
    pub steps: Option<&'a StepNames<'a>>,
    /// `preconditions.STEP.NAME`, for each return of a precondition; `None` in the manifest.
    pub preconditions: Option<&'a BTreeSet<String>>,
    /// The steps that have run before this place; `None` where the order is not fixed.
    pub earlier: Option<&'a StepNames<'a>>,
    pub in_loop: bool,
    /// Inside a dynamic mock, the ids of its steps.
    pub answering: Option<&'a BTreeSet<&'a str>>,
}

/// The result of looking a name up.
enum Verdict {
    Fine,
    /// Holds the advice to give if no similar name can be suggested.
    Unknown(&'static str),
    Found(Finding),
}

impl<'a> Names<'a> {
    pub fn outside_tests(model: &'a Model) -> Self {
        Self { model, steps: None, preconditions: None, earlier: None, in_loop: false, answering: None }
    }

    pub fn judge(&self, found: &Found<'_>, faults: &Faults) -> Option<Finding> {
        let written = found.reference.written;
        match self.verdict(written, found.is_tolerated || self.steps.is_none(), faults) {
            Verdict::Found(finding) => Some(finding),
            Verdict::Unknown(general) => {
                let remedy = faults.remedy(written, self.in_scope(), general);
                Some(Finding::Unknown(format!("`{written}` names nothing that is in scope here{remedy}")))
            }
            Verdict::Fine
                if found.place == HandlePlace::InText && self.model.referring.contains(found.reference.name()) =>
            {
                let message = format!(
                    "`{written}` holds references, which stay unresolved inside longer text; write them out here"
                );
                Some(Finding::Doubtful(message))
            }
            Verdict::Fine => None,
        }
    }

    fn verdict(&self, written: &str, is_tolerated: bool, faults: &Faults) -> Verdict {
        let known = |is_known: bool, general| if is_known { Verdict::Fine } else { Verdict::Unknown(general) };
        let (root, rest) = written.split_once('.').unwrap_or((written, ""));
        let (second, path) = rest.split_once('.').unwrap_or((rest, ""));
        match root {
            "env" => self.of_manifest(written, rest),
            "metadata" => {
                let is_field = self.model.metadata.fields.contains_key(second);
                without_path(known(is_field, "write that field under the manifest's `metadata`"), written, path)
            }
            "infrastructure" => {
                let end = written.match_indices('.').nth(3).map_or(written.len(), |(index, _)| index);
                let (field, path) = written.split_at(end);
                let is_field = BindingId::of_variable(field).is_some() || Discovery::is_readable(field);
                without_path(
                    known(is_field, "write `infrastructure.SIDE.CAPABILITY.FIELD`"),
                    written,
                    path.trim_start_matches('.'),
                )
            }
            "execution" if matches!(second, "id" | "resource_prefix") => without_path(Verdict::Fine, written, path),
            "preconditions" => known(
                self.preconditions.is_none_or(|names| names.contains(written)),
                "name a step of the manifest's `preconditions`, and one of its `returns`",
            ),
            "setup" | "execution" | "teardown" | "each" | "*" if self.steps.is_none() => Verdict::Fine,
            "setup" | "execution" | "teardown" => self.of_step(written, path, faults),
            "each" => {
                let is_known = self.in_loop && matches!(second, "item" | "index");
                without_path(
                    known(is_known, "only the steps of a loop have `each.item` and `each.index`"),
                    written,
                    if second == "item" { "" } else { path },
                )
            }
            "*" => known(
                self.is_of_call(second, path),
                "only a dynamic mock has `*.request.PART` and `*.process.STEP.NAME`",
            ),
            "vars" => {
                Verdict::Found(Finding::Unknown(format!("`{written}` is spelt so only in an `if`; write `env.{rest}`")))
            }
            // Steps store their outputs under bare names, which cannot be known here.
            _ => known(is_tolerated && rest.is_empty(), "start with `env.`, `setup.`, `execution.` or `teardown.`"),
        }
    }

    fn of_manifest(&self, written: &str, name: &str) -> Verdict {
        let model = self.model;
        if model.variables.contains_key(name) {
            return Verdict::Fine;
        }
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        let (id, path) = rest.split_once('.').unwrap_or((rest, ""));
        let (assets, general) = match first {
            "schemas" => (&model.schemas, "declare it under `env.schemas`"),
            "testdata" => (&model.testdata, "declare it under `env.testdata`"),
            "apis" if !model.apis.is_empty() => return self.of_api(written, id, path),
            "services" => return self.of_service(id, path),
            _ if model.variables.contains_key(first) => {
                let message = format!(
                    "`{written}` reaches into a variable, but a reference is a name, never a path; write `env.{first}`"
                );
                return Verdict::Found(Finding::Wrong(message));
            }
            _ if model.is_absent => return Verdict::Fine,
            _ => return Verdict::Unknown("declare it under `env.variables`"),
        };
        match (assets.contains_key(rest), assets.contains_key(id)) {
            (true, _) => Verdict::Fine,
            (_, true) => without_path(Verdict::Fine, written, path),
            _ => Verdict::Unknown(general),
        }
    }

    fn of_api(&self, written: &str, id: &str, path: &str) -> Verdict {
        match (self.model.apis.contains_key(id), path) {
            (false, _) => Verdict::Unknown("declare it under `env.apis`"),
            (true, "") => Verdict::Fine,
            (true, _) => Verdict::Found(Finding::Wrong(format!(
                "`{written}` reaches into an API file; write `env.apis.{id}`, and use `util/json_path_extract`"
            ))),
        }
    }

    fn of_service(&self, name: &str, part: &str) -> Verdict {
        match self.model.services.get(name) {
            None => Verdict::Unknown("declare it under `env.services`"),
            Some(Some(service)) => match part {
                "" => Verdict::Fine,
                "base_url" if service.with.get(part).is_some() => Verdict::Fine,
                _ if service.aliases.iter().any(|alias| alias == part) => Verdict::Fine,
                _ => Verdict::Unknown("a service offers only itself, its class and its `base_url`"),
            },
            Some(None) => Verdict::Fine,
        }
    }

    fn of_step(&self, written: &str, name: &str, faults: &Faults) -> Verdict {
        let step = step_of(written).or_else(|| {
            let (phase, id) = written.split_once('.')?;
            Some((Phase::ALL.into_iter().find(|known| known.as_str() == phase)?, id))
        });
        let Some((step, returns)) = step.and_then(|step| Some((step, self.steps?.get(&step)?))) else {
            return Verdict::Unknown("no step of this test has that id in that phase");
        };
        let id = step.1;
        let doubt = if !returns.contains(&name) {
            let known = returns.iter().map(|name| format!("{}.{id}.{name}", step.0.as_str()));
            let remedy = faults.remedy(written, known, "add the whole name there, as a reference is never a path");
            format!("`{written}` will not resolve, because `returns` of the step `{id}` lacks `{name}`{remedy}")
        } else if self.earlier.is_some_and(|earlier| !earlier.contains_key(&step)) {
            format!("`{written}` will not resolve, because the step `{id}` has not ended by then; move one of the two")
        } else {
            return Verdict::Fine;
        };
        Verdict::Found(Finding::Doubtful(doubt))
    }

    fn is_of_call(&self, side: &str, path: &str) -> bool {
        let first = path.split('.').next().unwrap_or(path);
        self.answering.is_some_and(|steps| match side {
            "request" => REQUEST_PARTS.contains(&first),
            "process" => steps.contains(&first),
            _ => false,
        })
    }

    /// The names to draw suggestions from. The iterator is lazy, since a file with many faults gets few suggestions.
    fn in_scope(&self) -> impl Iterator<Item = String> {
        let model = self.model;
        let under = |prefix: &'static str| move |name: &String| format!("{prefix}.{name}");
        let of_steps = self.steps.into_iter().flatten().flat_map(|((phase, id), returns)| {
            returns.iter().map(move |name| format!("{}.{id}.{name}", phase.as_str()))
        });
        let of_request = self.answering.into_iter().flat_map(|_| REQUEST_PARTS.map(|part| format!("*.request.{part}")));
        let fixed = RUN_NAMES.into_iter().chain(LOOP_NAMES.into_iter().filter(|_| self.in_loop)).map(str::to_owned);
        (model.variables.keys().map(under("env")))
            .chain(model.schemas.keys().map(under("env.schemas")))
            .chain(model.testdata.keys().map(under("env.testdata")))
            .chain(model.apis.keys().map(under("env.apis")))
            .chain(model.services.keys().map(under("env.services")))
            .chain(model.metadata.fields.keys().map(under("metadata")))
            .chain(std::iter::once_with(binding_variable_names).flatten())
            .chain(of_steps)
            .chain(self.preconditions.into_iter().flatten().cloned())
            .chain(of_request)
            .chain(fixed)
    }
}

/// Turns `Fine` into a warning if a `path` follows the complete name, because a reference cannot reach into a value.
fn without_path(verdict: Verdict, written: &str, path: &str) -> Verdict {
    match verdict {
        Verdict::Fine if !path.is_empty() => Verdict::Found(Finding::Doubtful(format!(
            "`{written}` will not resolve, because a reference is a name, never a path; \
             leave out `.{path}`, and extract it in a step"
        ))),
        _ => verdict,
    }
}
