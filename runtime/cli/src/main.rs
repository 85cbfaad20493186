//! The `testlab` command.

mod commands;
mod generated;
mod scaffold;
mod session;

use std::process::ExitCode;

use clap::Parser;
use testlab::report::Terminal;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compiles and runs dataspace conformance test kits (TCKs), with every step in a WebAssembly sandbox.
#[derive(Parser)]
#[command(name = "testlab", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| session::refuse(&Terminal::stdio(), &error))
}
