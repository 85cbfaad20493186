//! What the operator supplies: settings, run inputs and infrastructure bindings.

mod bindings;
mod environment;
mod error;
mod file;
mod inputs;
mod load;
mod schema;
mod secret;
mod settings;
mod show;

pub use bindings::{
    Binding, BindingFault, BindingId, Bindings, Capability, Discovery, Infrastructure, Requirement, Requirements, Side,
    Standard, binding_variable_names,
};
pub use environment::Environment;
pub use error::Error;
pub use inputs::{Inputs, run_inputs, skip_tests};
pub use load::Configuration;
pub use secret::Secret;
pub use settings::{ConsoleForm, Defaulted, NetworkMode, Plugin, PluginAllow, ServerMode, Settings, Vault};
