//! The built-in components and their contracts, embedded.
