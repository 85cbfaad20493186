//! Turns a TCK's files into a plan, or into diagnostics.
