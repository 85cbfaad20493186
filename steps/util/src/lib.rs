//! The built-in util component.
