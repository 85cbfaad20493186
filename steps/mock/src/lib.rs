//! The built-in mock component.
