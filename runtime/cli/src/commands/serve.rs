use std::net::{AddrParseError, IpAddr, Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use anyhow::{Context, Result};
use testlab::report::Terminal;
use testlab::settings::Settings;
use testlab_server::Server;
use tokio::signal::unix::{SignalKind, signal};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// The IP address to listen on. Beyond loopback, the API needs a bearer token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// The port of the API and of the mocks; 0 takes a free one
    #[arg(short, long, default_value_t = 8000)]
    port: u16,
    /// How much to log on stderr: off, error, warn, info, or debug for every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    /// The form of the log's lines
    #[arg(long, value_name = "FORM", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// Only the server's own events are logged, since a library's could quote a header.
fn start_log(level: LevelFilter, format: LogFormat) {
    let lines = fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("testlab_server", level)).init();
}

fn address(text: &str) -> Result<IpAddr, AddrParseError> {
    if text == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { text.parse() }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (terminal, settings) = (Terminal::stdio(), session::settings()?);
    start_log(args.log_level, args.log_format);
    // Huge pages speed a single run up, but they double the memory that each waiting job holds. A kernel that refuses
    // costs only that memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    session::block_on(true, async {
        let mut interrupts = signal(SignalKind::interrupt()).context("cannot listen for Ctrl-C")?;
        let mut terminations = signal(SignalKind::terminate()).context("cannot listen for SIGTERM")?;
        let mut next_signal = async || {
            tokio::select! {
                _ = interrupts.recv() => {}
                _ = terminations.recv() => {}
            }
        };
        let server = start(settings, (args.host, args.port).into()).await?;
        next_signal().await;
        terminal.err("Stopping: running jobs tear down first. A second signal exits at once.\n");
        Ok(tokio::select! {
            () = server.shut_down() => ExitCode::SUCCESS,
            () = next_signal() => ExitCode::FAILURE,
        })
    })
}

/// Starts the API on the mock port of a run with these settings. Its jobs do not inherit what the run's flags allow.
pub async fn beside_run(of_run: &Settings) -> Result<Server> {
    start_log(LevelFilter::WARN, LogFormat::Text);
    let Settings { logs_dir, data_dir, deny, .. } = of_run.clone();
    let settings = Settings { logs_dir, data_dir, deny, ..session::settings()? };
    start(settings, (of_run.mock_bind_address(), of_run.server_port.value).into()).await
}

async fn start(settings: Settings, address: SocketAddr) -> Result<Server> {
    let server = Server::start(settings, address, session::compile_helper()?).await?;
    // The greeting holds the API token, so it bypasses the run's terminal, which keeps a transcript.
    Terminal::stdio().out(&server.greeting());
    Ok(server)
}
