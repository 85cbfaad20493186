//! The mock server and its listeners.
