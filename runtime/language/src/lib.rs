//! The meaning of the TCK language: values, paths, references, conditions, checks and parameters.
//!
//! Nothing here does I/O, and nothing knows a step by name.

mod abandon;
mod cache;
mod check;
mod condition;
mod contract;
mod fields;
mod handle;
mod headers;
mod json_path;
mod lookup;
mod mock_role;
mod number;
mod overlay;
mod path;
mod reference;
mod regex;
mod resolve;
mod schema;
mod shared;
mod store;
mod subject;
mod suggest;
mod text;
mod value;

pub use abandon::Interest;
pub use check::{
    CHECK_USES, CheckError, CheckFault, CheckResult, Checker, Judgement, Severity, Trial, check_faults,
    condition_may_take_long, holds, holds_exactly, is_schema_check, may_take_long, operator_names, reads_status,
    severity_fault,
};
pub use condition::{Condition, Outcome};
pub use contract::{SchemaFault, bind, binding_faults, conforms, join_faults};
pub use fields::{OutputFields, UNIVERSAL_NAMES};
pub use handle::{HandlePlace, find_handles};
pub use headers::holds_only_text;
pub use lookup::{Readings, extract_exactly, path_fault};
pub use mock_role::default_mock_role;
pub use overlay::Overlay;
pub use path::{extract, get_path, path_root};
pub use reference::{Reference, has_references, references, references_in, step_of, store_name, whole_reference};
pub use resolve::{Allowance, Found, ResolveError, Scope, resolve};
pub use schema::{Violation, schema_faults};
pub use shared::{Hop, Shared};
pub use store::{Declared, Store};
pub use subject::{Request, Response, Subject};
pub use suggest::{did_you_mean, suggestion, suggestion_or_list};
pub use text::{lower, text};
pub use value::{kind, same_value, size_within, truthy};
