//! Loads components and runs them within limits.
