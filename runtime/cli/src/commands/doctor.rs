use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::report::{Terminal, escape};
use testlab::upkeep::{Diagnosis, DoctorOptions, Status};

use super::run::{InputArgs, KeyArgs, NetworkArgs};
use crate::session::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Try only what this package or manifest needs, for the release that it states
    kit: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    keys: KeyArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (terminal, mut settings, mut options) = (Terminal::stdio(), session::settings()?, DoctorOptions::default());
    args.network.apply(&mut settings);
    options.inputs = args.inputs.read(&settings)?;
    let (lab, mut loading) = (session::lab(settings)?, args.keys.load_options());
    loading.run_no_code = true;
    options.tck = args.kit.map(|kit| session::loaded(&terminal, &kit, lab.load(&kit, &loading))).transpose()?;
    let diagnosis = session::block_on(false, async { Ok(lab.doctor(&options).await?) })?;
    match (args.json, &options.tck) {
        (true, _) => session::print_json(&terminal, &diagnosis)?,
        (false, _) if !diagnosis.findings.is_empty() => terminal.out(&text(&diagnosis)),
        (false, Some(_)) => terminal.out("This TCK needs no binding that is set, so there is nothing to try.\n"),
        (false, None) => {
            terminal.out("Nothing is bound. Bind services under `infrastructure` in testlab.config.yaml.\n")
        }
    }
    Ok(session::exit_code(diagnosis.ok))
}

fn text(diagnosis: &Diagnosis) -> String {
    let mut text = String::new();
    for finding in &diagnosis.findings {
        let mark = match finding.status {
            Status::Ok => "ok",
            Status::Fault => "FAULT",
            _ => "unchecked",
        };
        text += &format!("{mark:9}  {}: {}\n", finding.setting, escape(&finding.message));
        text.extend(finding.remedy.iter().map(|remedy| format!("{:9}  Remedy: {}\n", "", escape(remedy))));
    }
    let count = |status| diagnosis.findings.iter().filter(|finding| finding.status == status).count();
    let faults = counted(count(Status::Fault), "fault");
    text + &format!("\n{faults}, {} unchecked, {} ok\n", count(Status::Unchecked), count(Status::Ok))
}
