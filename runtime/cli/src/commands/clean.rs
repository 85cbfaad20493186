use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use testlab::report::{Terminal, escape};
use testlab::upkeep::{Fate, Kind, Leftover, Survey};

use super::run::{InputArgs, Interaction, NetworkArgs};
use crate::session::{self, counted};

const HOUR_S: u64 = 3600;

#[derive(clap::Args)]
pub struct Args {
    /// Remove without asking
    #[arg(short, long)]
    yes: bool,
    /// Only list
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Remove only what this run made, even if it is not known here (repeatable)
    #[arg(long = "run", value_name = "ID")]
    runs: Vec<String>,
    /// Take a run that is not known here for dead once it has made nothing for this long
    #[arg(long, value_name = "HOURS", default_value = "24", conflicts_with = "runs")]
    older_than: u32,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (terminal, mut settings) = (Terminal::stdio(), session::settings()?);
    args.network.apply(&mut settings);
    let inputs = args.inputs.read(&settings)?;
    let lab = session::lab(settings)?;
    session::block_on(false, async {
        let survey = lab.leftovers(&inputs).await?;
        let dead = list(&terminal, &survey, &args)?;
        if dead.is_empty() || args.dry_run {
            terminal.out(&format!("{} to clean up after.\n", counted(dead.len(), "run")));
            return Ok(ExitCode::SUCCESS);
        }
        if !args.yes {
            let question = format!("Remove what {} left?", counted(dead.len(), "run"));
            let interaction = Interaction::new(&terminal, Vec::new());
            if let Err(exit) = interaction.confirm("the removal", &question, "Nothing was removed.").await {
                return Ok(exit);
            }
        }
        let kept = survey.remove(&dead).await?;
        for leftover in &kept {
            let reason = leftover.refusal.as_deref().unwrap_or("the connector still lists it");
            terminal.err(&format!("error: {} is still there: {}\n", named(leftover), escape(reason)));
        }
        let all = survey.leftovers.iter().filter(|(_, leftover)| dead.contains(&&*leftover.run_id)).count();
        terminal.out(&format!("Removed {} of {}.\n", all.saturating_sub(kept.len()), counted(all, "leftover")));
        Ok(session::exit_code(kept.is_empty()))
    })
}

/// Shows each run with what it made, and gives those to clean up after.
fn list<'s>(terminal: &Terminal, survey: &'s Survey, args: &Args) -> Result<Vec<&'s str>> {
    let runs = survey.runs();
    for named in &args.runs {
        match runs.get(&**named) {
            None => bail!("the connectors hold nothing of the run {named}; `testlab clean --dry-run` lists the runs"),
            Some(Fate::Running) => bail!("the run {named} is still running; stop it first"),
            Some(_) => {}
        }
    }
    let (mut dead, limit) = (Vec::new(), Duration::from_secs(u64::from(args.older_than) * HOUR_S));
    for (run_id, fate) in runs.into_iter().filter(|(id, _)| args.runs.is_empty() || args.runs.iter().any(|it| it == id))
    {
        let (is_dead, standing) = match fate {
            Fate::Running => (false, "is running, and is left alone".to_owned()),
            Fate::Killed => (true, "was killed".to_owned()),
            _ if !args.runs.is_empty() => (true, "is not known here".to_owned()),
            Fate::Unknown(Some(age)) if age >= limit => {
                (true, format!("has made nothing for {} h", age.as_secs() / HOUR_S))
            }
            _ => (false, "has ended or is running elsewhere, and is left alone unless --run names it".to_owned()),
        };
        terminal.out(&format!("Run {} {standing}\n", escape(run_id)));
        for (side, leftover) in survey.leftovers.iter().filter(|(_, leftover)| leftover.run_id == run_id) {
            terminal.out(&format!("  {:6}  {}\n", side.as_str(), named(leftover)));
        }
        dead.extend(is_dead.then_some(run_id));
    }
    Ok(dead)
}

fn named(leftover: &Leftover) -> String {
    let kind = match leftover.kind {
        Kind::ContractDefinition => "contract definition",
        Kind::Agreement => "agreement",
        Kind::Policy => "policy",
        _ => "asset",
    };
    format!("{kind} {}", escape(&leftover.id))
}
