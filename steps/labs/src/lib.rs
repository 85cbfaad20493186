//! The built-in labs component.
