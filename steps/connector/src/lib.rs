//! The built-in connector component.
