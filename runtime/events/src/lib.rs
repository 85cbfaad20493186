//! The typed, masked record of a run.
