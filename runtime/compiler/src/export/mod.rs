//! What is generated from the contracts of a catalog.

mod editor;
mod fields;
mod reference;

pub use editor::editor_schemas;
pub use reference::StepReference;
