//! The built-in oauth2 component.
