//! The entries of a step's `validate`.

mod checker;
mod conditions;
mod exact;
mod faults;
mod form;
mod hearing;
mod operator;
mod quote;

pub use checker::{CheckError, CheckResult, Checker, Judgement, Trial};
pub use conditions::{holds, holds_exactly};
pub use faults::{CheckFault, check_faults, severity_fault};
pub use form::{CHECK_USES, Severity, condition_may_take_long, is_schema_check, may_take_long, reads_status};
pub use operator::operator_names;
