//! Runs validation on a thread whose stack is large enough for the schema and the subject.
//!
//! The validator detects cycles, but it recurses once for each subschema on a chain of `$ref`s, and may follow such a
//! chain at every level of the subject.

use std::thread;

use serde_json::Value;
use testlab_contract::{Failure, code};

use crate::Interest;
use crate::value::children;

const BASE_BYTES: usize = 16 << 20;
const BYTES_PER_VISIT: usize = 2048;
/// The largest stack. It only reserves address space: a page costs memory once it is used.
const MOST_BYTES: usize = 2 << 30;

pub(super) fn run_with_room<T: Send>(
    subschemas: usize,
    subject_depth: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Failure> {
    let bytes = subschemas.saturating_mul(subject_depth * BYTES_PER_VISIT).saturating_add(BASE_BYTES);
    let too_large = || {
        Failure::authoring("the schema is too large for a subject this deep; check its parts with smaller schemas")
            .with_code(code::LIMIT_EXCEEDED)
    };
    if bytes > MOST_BYTES {
        return Err(too_large());
    }
    let interest = Interest::current();
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, || interest.during(work));
        let worker = worker.map_err(|error| Failure::engine(format!("cannot start the schema validator: {error}")))?;
        worker.join().map_err(|_| Failure::engine("the schema validator crashed on this schema"))
    })
}

/// How many objects there are in `schema`, which bounds its subschemas.
pub(super) fn objects(schema: &Value) -> usize {
    usize::from(schema.is_object()) + children(schema).map(objects).sum::<usize>()
}
