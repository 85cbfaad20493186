//! The built-in registry component.
