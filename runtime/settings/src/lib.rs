//! The operator's settings and infrastructure bindings.
