use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use testlab::events::ComponentSource;
use testlab::report::Terminal;
use testlab::{LoadOptions, Plugin};

use crate::session;

#[derive(clap::Args)]
pub struct Args {
    /// Also list the components that this manifest ships
    manifest: Option<PathBuf>,
    /// Load each extension and hold it against its contracts
    #[arg(long)]
    check: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (lab, terminal) = (session::lab(session::settings()?)?, Terminal::stdio());
    let load = |path: PathBuf| session::loaded(&terminal, &path, lab.load_manifest(&path, &LoadOptions::default()));
    let tck = args.manifest.map(load).transpose()?;
    let plugins = session::block_on(false, async { Ok(lab.plugins(tck.as_ref(), args.check).await) })?;
    if args.json {
        session::print_json(&terminal, &plugins)?;
    } else {
        terminal.out(&session::escaped_lines(&plugins.iter().map(describe).collect::<Vec<_>>().join("\n")));
    }
    Ok(session::exit_code(!args.check || plugins.iter().all(|plugin| plugin.faults.is_empty())))
}

fn describe(plugin: &Plugin) -> String {
    let source = match plugin.source {
        ComponentSource::BuiltIn => "built in".to_owned(),
        ComponentSource::Shipped => format!("shipped as {}", plugin.file),
        ComponentSource::Installed => format!("installed as {}", plugin.file),
    };
    let rows = [
        ("digest", std::slice::from_ref(&plugin.digest)),
        ("steps", &plugin.steps),
        ("wraps", &plugin.wraps),
        ("keys", &plugin.keys),
        ("reports", &plugin.reports),
        ("imports", &plugin.imports),
        ("FAULT", &plugin.faults),
    ];
    let lines = rows.into_iter().flat_map(|(label, items)| {
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        labels.zip(items).filter(|(_, item)| !item.is_empty()).map(|(label, item)| format!("  {label:<8} {item}\n"))
    });
    format!("{} ({source})\n{}", plugin.name, lines.collect::<String>())
}
