//! `env.apis`.

use std::sync::Arc;

use indexmap::IndexMap;
use testlab_openapi::{Api, Syntax};
use testlab_yaml::Span;

use super::assets::read_path;
use crate::diagnostic::Faults;
use crate::files::{self, Budget, Sources};
use crate::shape::{Fields, STEP_ID};

/// About how much larger a parsed file and its operations are than its text.
const GROWTH: u64 = 16;

#[derive(Debug)]
pub(crate) struct ApiEntry {
    /// `None` if the entry is faulty.
    pub file: Option<(String, Syntax)>,
    span: Span,
    pub loaded: Option<Arc<Api>>,
}

pub(super) fn read(env: &Fields<'_>) -> IndexMap<String, ApiEntry> {
    let mut entries = IndexMap::new();
    for fields in env.list("apis").iter().filter_map(|item| Fields::of(item, "an entry of `env.apis`", env.faults)) {
        for key in fields.others(&["id", "source", "type"]) {
            let message = format!("an API has only `id`, `source` and `type`; give `{key}` to the steps that call it");
            env.faults.fatal(fields.key_span(key), message);
        }
        fields.require(&["id"]);
        let entry = ApiEntry { file: read_file(&fields), span: fields.value_span("source"), loaded: None };
        if let Some(id) = fields.name("id", &STEP_ID, "an API's id")
            && entries.insert(id.to_owned(), entry).is_some()
        {
            env.faults.fatal(fields.value_span("id"), format!("`env.apis` lists `{id}` twice; rename one"));
        }
    }
    entries
}

fn read_file(fields: &Fields<'_>) -> Option<(String, Syntax)> {
    let path = read_path(fields, "source", "apis")?;
    if fields.get("type").is_some() {
        return Some((path, fields.choice("type", &Syntax::BY_MEDIA_TYPE)?));
    }
    let syntax = Syntax::of_file(&path);
    if syntax.is_none() {
        let message = format!("`{path}` does not end in .yaml, .yml or .json; rename it, or give its `type`");
        fields.faults.fatal(fields.value_span("source"), message);
    }
    Some((path, syntax?))
}

impl ApiEntry {
    pub fn load(&mut self, id: &str, sources: &dyn Sources, budget: &Budget, faults: &Faults) {
        let Some((path, syntax)) = self.file.as_ref().filter(|_| !budget.is_exhausted()) else { return };
        let read = || {
            let bytes = files::read(sources, path).map_err(|cause| vec![format!("is not there to read: {cause}")])?;
            let api = Api::read(id, &bytes, *syntax)?;
            let size = testlab_language::size_within(api.document(), u64::MAX).unwrap_or_default();
            budget
                .spend(size.max(bytes.len() as u64 * GROWTH))
                .map_err(|cause| vec![format!("is too much: {cause}")])?;
            Ok::<_, Vec<String>>(api)
        };
        match read() {
            Ok(api) => self.loaded = Some(Arc::new(api)),
            Err(problems) => {
                problems
                    .iter()
                    .for_each(|it| faults.fatal(self.span, format!("API file {path} (env.apis[{id}]) {it}")));
            }
        }
    }
}
