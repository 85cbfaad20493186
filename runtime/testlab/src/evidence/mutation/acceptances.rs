//! The survivors and idle checks that an author has looked at and accepts.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use testlab_contract::Limits;
use testlab_report::mutation::{IdleCheck, Survivor};

use crate::Error;
use crate::folder::read_bounded;

#[derive(Debug, Default)]
pub struct Acceptances(pub(super) Vec<Acceptance>);

/// It applies to what has each of the members that it has.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Acceptance {
    test: Option<String>,
    step: Option<String>,
    /// Everything under it too. `*` stands for any one name or position.
    pointer: Option<String>,
    kind: Option<String>,
    /// The name of an idle check, or what it reads.
    check: Option<String>,
    pub reason: String,
}

impl Acceptances {
    /// The name of the file that is read if it lies beside a kit's manifest.
    pub const FILE: &str = "accepted-mutants.yaml";

    pub fn read(path: &Path, limits: &Limits) -> Result<Self, Error> {
        let refusal = |cause: &dyn std::fmt::Display| Error::Refused(format!("cannot use {}: {cause}", path.display()));
        let bytes = read_bounded(path, limits.yaml_bytes, "yaml_bytes").map_err(|cause| refusal(&cause))?;
        let items = match testlab_yaml::parse_value(&bytes, limits).map_err(|cause| refusal(&cause))? {
            Value::Null => Vec::new(),
            Value::Array(items) => items,
            _ => {
                return Err(refusal(&"it must be a list, such as `- {step: read, pointer: /note, reason: free text}`"));
            }
        };
        let read = |(at, item): (usize, Value)| {
            let wrong = |cause: &dyn std::fmt::Display| refusal(&format_args!("item {}: {cause}", at + 1));
            let acceptance: Acceptance = serde_json::from_value(item).map_err(|cause| wrong(&cause))?;
            match &acceptance {
                Acceptance { pointer: Some(pointer), .. } if !pointer.is_empty() && !pointer.starts_with('/') => {
                    Err(wrong(&"`pointer` starts with `/`, as in `/items/*/id`"))
                }
                Acceptance { test: None, step: None, pointer: None, kind: None, check: None, .. } => {
                    Err(wrong(&"it would accept everything; give it a `test`, `step`, `pointer`, `kind` or `check`"))
                }
                _ => Ok(acceptance),
            }
        };
        items.into_iter().enumerate().map(read).collect::<Result<_, _>>().map(Self)
    }
}

impl Acceptance {
    pub fn covers(&self, survivor: &Survivor) -> bool {
        let is_under = |wanted: &String| {
            let Some(mut names) = survivor.pointer.as_ref().map(|pointer| pointer.split('/')) else { return false };
            wanted.split('/').all(|wanted| names.next().is_some_and(|name| wanted == "*" || wanted == name))
        };
        self.check.is_none()
            && self.is_at(&survivor.test, &survivor.step)
            && self.kind.as_ref().is_none_or(|kind| kind == survivor.kind)
            && self.pointer.as_ref().is_none_or(is_under)
    }

    pub fn excuses(&self, idle: &IdleCheck) -> bool {
        let is_named = |check: &String| idle.name.as_ref() == Some(check) || idle.reads == *check;
        self.check.as_ref().is_some_and(is_named) && self.is_at(&idle.test, &idle.step)
    }

    fn is_at(&self, test: &str, step: &str) -> bool {
        let is_test = |wanted: &String| [wanted, wanted.trim_end_matches(".yaml")].contains(&test);
        self.test.as_ref().is_none_or(is_test) && self.step.as_ref().is_none_or(|wanted| wanted == step)
    }
}
