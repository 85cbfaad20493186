//! Runs a package or a manifest: `cargo run -p testlab --example run_package -- FILE NAME=VALUE…`

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use testlab::events::{Entry, Verdict};
use testlab::settings::{Settings, run_inputs};
use testlab::{Lab, LoadOptions, RunOptions, event_stream};

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (file, variables) = arguments.split_first().ok_or("name a package or a manifest")?;
    let verdict = run(file, variables, &mut io::stdout()).await?;
    Ok(if verdict == Verdict::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub async fn run(file: &str, variables: &[String], out: &mut impl Write) -> Result<Verdict, Box<dyn Error>> {
    let lab = Lab::new(Settings::default())?;
    let tck = lab.load(file.as_ref(), &LoadOptions::default())?;
    for input in tck.inputs() {
        writeln!(out, "input: {}", input.id)?;
    }

    let mut options = RunOptions::default();
    options.inputs = run_inputs(None, variables, &lab.settings().limits)?;
    let (listener, mut records) = event_stream();
    let playing = tokio::spawn(tck.prepare(options)?.play(vec![listener]));
    while let Some(record) = records.recv().await {
        if let Entry::StepFinished { result, .. } = record.entry {
            writeln!(out, "{} {}", result.verdict.as_str(), result.step.label)?;
        }
    }

    let result = playing.await?;
    writeln!(out, "{} {}", result.verdict.as_str(), result.error.as_deref().unwrap_or_default())?;
    Ok(result.verdict)
}
