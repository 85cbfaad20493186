//! The connectors and registries that the operator puts at a run's disposal.

mod binding;
mod discovery;
mod form;
mod id;
mod resolve;

pub use binding::{Binding, Infrastructure};
pub use discovery::Discovery;
pub use form::BindingFault;
pub use id::{BindingId, Capability, Side, binding_variable_names};
pub use resolve::{Bindings, Requirement, Requirements, Standard};
