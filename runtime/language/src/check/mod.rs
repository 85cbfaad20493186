//! The entries of a step's `validate`.

mod checker;
mod faults;
mod form;
mod operator;
mod quote;

pub use checker::{CheckError, CheckResult, Checker, holds};
pub use faults::{CheckFault, check_faults, severity_fault};
pub use form::{CHECK_USES, Severity};
pub use operator::operator_names;
