//! The built-in http component.
