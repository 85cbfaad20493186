//! Runs a plan and emits its events.
