use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use testlab::LoadOptions;
use testlab::settings::{self, Inputs, NetworkMode, Settings, run_inputs};

use super::RecordArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A .tck package, a manifest, or the folder of an index.yaml
    pub target: PathBuf,
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub keys: KeyArgs,
    #[command(flatten)]
    pub records: RecordArgs,
    /// Write signed evidence, from which `testlab verify` computes the verdict again
    #[arg(long, value_name = "FILE")]
    pub evidence: Option<PathBuf>,
    /// Encrypt the evidence for the reader with this encryption.pub (repeatable)
    #[arg(long, value_name = "FILE", requires = "evidence")]
    pub evidence_for: Vec<PathBuf>,
    /// Approve the checkpoints, and components' access to what you supplied, without asking
    #[arg(short, long, env = "TESTLAB_YES", value_parser = BoolishValueParser::new())]
    pub yes: bool,
    /// Answer a step's choice with an option's id or its number from 1 (repeatable)
    #[arg(long = "choose", value_name = "STEP=OPTION", value_parser = choice)]
    pub choices: Vec<(String, String)>,
    #[command(flatten)]
    pub network: NetworkArgs,
    /// Run only this test, by file name or id, as a partial run (repeatable)
    #[arg(long, value_name = "TEST")]
    pub only: Vec<String>,
    /// Run this many tests side by side
    #[arg(short, long, value_name = "N", default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Make errors of the warnings about the test syntax
    #[arg(long)]
    pub strict: bool,
    /// Fail every check that does not also pass by exact rules
    #[arg(long)]
    pub exact: bool,
}

#[derive(clap::Args)]
pub struct InputArgs {
    /// A YAML file whose `variables` are the run's; it is not the settings file
    #[arg(short, long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A run variable, which beats the file and the manifest (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
}

impl InputArgs {
    pub fn read(&self, settings: &Settings) -> Result<Inputs, settings::Error> {
        run_inputs(self.config.as_deref(), &self.variables, &settings.limits)
    }
}

#[derive(clap::Args)]
pub struct KeyArgs {
    /// Your identity: it opens what is encrypted for you, and signs evidence [default: the setting keys_dir]
    #[arg(short = 'k', long, value_name = "DIR")]
    pub player_keys: Option<PathBuf>,
    /// The signing.pub of the only signer of packages to accept [default: those in the trust store]
    #[arg(long, value_name = "FILE")]
    compiler_pub: Option<PathBuf>,
}

impl KeyArgs {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        (options.player_keys, options.compiler_pub) = (self.player_keys.clone(), self.compiler_pub.clone());
        options
    }
}

#[derive(clap::Args)]
pub struct NetworkArgs {
    /// Allow a target: a binding such as engine.connector, a URL, env.ID or services.NAME (repeatable)
    #[arg(long, value_name = "TARGET")]
    allow: Vec<String>,
    /// Deny an origin, a host or a CIDR range, whatever else allows it (repeatable)
    #[arg(long, value_name = "TARGET")]
    deny: Vec<String>,
    /// open or strict [default: strict if the TCK ships components]
    #[arg(long, value_name = "MODE")]
    network: Option<NetworkMode>,
}

impl NetworkArgs {
    pub fn apply(&self, settings: &mut Settings) {
        settings.allow.extend_from_slice(&self.allow);
        settings.deny.extend_from_slice(&self.deny);
        settings.network = self.network.or(settings.network);
    }
}

fn choice(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(step, option)| !step.is_empty() && !option.is_empty());
    parts.map(|(step, option)| (step.to_owned(), option.to_owned())).ok_or("write it as STEP=OPTION")
}
