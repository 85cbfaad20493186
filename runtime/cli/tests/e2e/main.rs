//! End to end, through the binary.

mod apis;
mod bindings;
mod checking;
mod commands;
mod console;
mod containment;
mod dataspace;
mod discovery;
mod harness;
mod packages;
mod playing;
mod saved_files;
mod server;
mod side_by_side;
mod stopping;
mod terminal;
mod verdicts;
