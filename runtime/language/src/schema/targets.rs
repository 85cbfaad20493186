//! References to places that preparing a schema would skip, where no limit would apply to the validator.
//!
//! Under a keyword that JSON Schema does not know, `enum` or `properties` may be the name of a schema, as in
//! `#/components/schemas/enum`. Such a target is copied to a place that is prepared, and the reference follows it.

use std::cell::Cell;
use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::keywords::{APPLICATORS, DATA, MAPS, REFERENCES};
use crate::value::{children, size_within};

const COPIES: &str = "x-testlab-targets";
const MOST_COPIED_BYTES: u64 = 64 << 20;

pub(super) enum Target {
    Prepared,
    /// This reference leads to its copy.
    Copied(String),
    /// It is the value of a keyword. The text says so.
    NoSchema(String),
}

pub(super) fn pointer_of(reference: &str) -> String {
    percent_decode_str(reference.split_once('#').unwrap_or_default().1).decode_utf8_lossy().into_owned()
}

impl Target {
    pub fn of(reference: &str) -> Self {
        let pointer = pointer_of(reference);
        let (mut steps, mut in_schema) = (pointer.split('/').skip(1), true);
        while let Some(step) = steps.next() {
            if !DATA.contains(&step) && (!MAPS.contains(&step) || steps.next().is_some()) {
                in_schema &= MAPS.contains(&step) || APPLICATORS.contains(&step) || step.parse::<usize>().is_ok();
            } else if in_schema {
                let remedy = "move the schema that is meant under `$defs`";
                return Self::NoSchema(format!(
                    "`{reference}` points at the value of `{step}`, which is no schema; {remedy}"
                ));
            } else {
                let key = pointer.replace('~', "~0").replace('/', "~1").replace('%', "%25");
                return Self::Copied(format!("{}#/{COPIES}/{key}", reference.split('#').next().unwrap_or_default()));
            }
        }
        Self::Prepared
    }
}

/// A fragment as its author wrote it.
pub(super) fn as_written(fragment: &str) -> String {
    let copied = fragment.strip_prefix('/').and_then(|rest| rest.strip_prefix(COPIES)?.strip_prefix('/'));
    copied.map_or_else(|| fragment.to_owned(), |key| key.replace("~1", "/").replace("~0", "~"))
}

/// Adds the pointers in `document` whose targets need a copy.
pub(super) fn collect(document: &Value, pointers: &mut BTreeSet<String>) {
    let references = REFERENCES.iter().filter_map(|keyword| document.get(keyword)?.as_str());
    pointers.extend(references.filter(|reference| matches!(Target::of(reference), Target::Copied(_))).map(pointer_of));
    children(document).for_each(|child| collect(child, pointers));
}

/// Makes the copies of one document.
pub(super) struct Copier<'a> {
    pointers: &'a BTreeSet<String>,
    bytes_left: Cell<u64>,
}

impl<'a> Copier<'a> {
    pub fn new(pointers: &'a BTreeSet<String>) -> Self {
        Self { pointers, bytes_left: Cell::new(MOST_COPIED_BYTES) }
    }

    /// Copies each target that resolves from `base`, which is the document or a subschema with an id.
    pub fn copy_within(&self, base: &mut Map<String, Value>) -> Result<(), String> {
        let whole = Value::Object(std::mem::take(base));
        let mut copies = Map::new();
        for (pointer, target) in self.pointers.iter().filter_map(|pointer| Some((pointer, whole.pointer(pointer)?))) {
            let bytes = size_within(target, self.bytes_left.get());
            self.bytes_left.set(
                self.bytes_left.get()
                    - bytes.ok_or("its references are too large; move their targets under `$defs`")?,
            );
            copies.insert(pointer.clone(), target.clone());
        }
        if let Value::Object(members) = whole {
            *base = members;
        }
        base.extend((!copies.is_empty()).then(|| (COPIES.to_owned(), copies.into())));
        Ok(())
    }
}
