//! The built-in flow component.
