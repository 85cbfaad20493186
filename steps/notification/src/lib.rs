//! The built-in notification component.
