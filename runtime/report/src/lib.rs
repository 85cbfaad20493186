//! Listeners of a run: console, transcript, trace and report files.
