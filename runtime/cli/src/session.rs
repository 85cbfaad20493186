//! What most commands begin and end with.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use testlab::compiler::{Diagnostic, render};
use testlab::evidence::{Evidence, Replayable};
pub use testlab::report::counted;
use testlab::report::{Terminal, escape};
use testlab::sandbox::CompileHelper;
use testlab::settings::{Configuration, Environment, Settings};
use testlab::{Error, Lab, LoadOptions, Tck};

/// The hidden command in which a shipped component is compiled, apart from the process that runs it.
pub const COMPILE_HELPER: &str = "compile-component";

pub fn configuration(file: Option<&Path>) -> Result<Configuration> {
    Ok(Configuration::load(&Environment::of_process(), file, Default::default())?)
}

pub fn settings() -> Result<Settings> {
    Ok(configuration(None)?.settings)
}

pub fn lab(settings: Settings) -> Result<Lab> {
    Ok(Lab::with_compile_helper(settings, compile_helper()?)?)
}

pub fn compile_helper() -> Result<CompileHelper> {
    let program = std::env::current_exe().context("cannot find the testlab program itself")?;
    Ok(CompileHelper { program, args: vec![COMPILE_HELPER.into()] })
}

/// Runs `future` to its end. A run of one test at a time is quickest on one thread.
pub fn block_on<T>(on_all_cores: bool, future: impl Future<Output = Result<T>>) -> Result<T> {
    use tokio::runtime::Builder;
    let mut builder = if on_all_cores { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = builder.enable_all().build().context("cannot start the runtime")?;
    let result = runtime.block_on(future);
    // A compilation or a name lookup that nobody waits for any more must not delay the exit.
    runtime.shutdown_background();
    result
}

/// Shows the diagnostics of loading `target` on stderr, and gives the TCK if it loaded.
pub fn loaded(terminal: &Terminal, target: &Path, result: Result<Tck, Error>) -> Result<Tck> {
    result.inspect(|tck| terminal.err(&rendered(tck.warnings(), target))).map_err(|it| unloadable(terminal, target, it))
}

pub fn unloadable(terminal: &Terminal, target: &Path, error: Error) -> anyhow::Error {
    match error {
        Error::Invalid(diagnostics) => {
            terminal.err(&rendered(&diagnostics, target));
            anyhow!("{} is not valid: {}", target.display(), tally(&diagnostics))
        }
        Error::Package(error) => anyhow!("{}: {error}", target.display()),
        error => error.into(),
    }
}

pub fn open_evidence(lab: &Lab, file: &Path, options: &LoadOptions) -> Result<Evidence> {
    lab.open_evidence(file, options).with_context(|| file.display().to_string())
}

/// Loads the kit that is to be played on `evidence`, as [`loaded`] does.
pub fn replayable(terminal: &Terminal, evidence: &Evidence, kit: Option<&Path>) -> Result<Replayable> {
    let target = kit.unwrap_or(Path::new("kit.tck"));
    let replayable = evidence.load(kit).map_err(|error| unloadable(terminal, target, error))?;
    terminal.err(&rendered(replayable.tck().warnings(), target));
    Ok(replayable)
}

/// Diagnostics with paths that lead to their files from the working directory.
pub fn rendered(diagnostics: &[Diagnostic], target: &Path) -> String {
    let is_root = target.is_dir() || target.extension().is_some_and(|suffix| suffix == "tck");
    render(diagnostics, if is_root { target } else { target.parent().unwrap_or(target) }, true)
}

pub fn tally(diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    format!("{}, {}", counted(errors, "error"), counted(diagnostics.len() - errors, "warning"))
}

pub fn print_json(terminal: &Terminal, value: &impl Serialize) -> Result<()> {
    terminal.out(&(serde_json::to_string_pretty(value)? + "\n"));
    Ok(())
}

/// Escapes the control characters in text that may come from a TCK, but keeps its line ends.
pub fn escaped_lines(text: &str) -> String {
    text.lines().map(|line| escape(line) + "\n").collect()
}

pub fn refuse(terminal: &Terminal, error: &anyhow::Error) -> ExitCode {
    terminal.err(&escaped_lines(&format!("error: {error:#}")));
    ExitCode::FAILURE
}

pub fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
