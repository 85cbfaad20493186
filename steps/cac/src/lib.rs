//! The built-in cac component.
