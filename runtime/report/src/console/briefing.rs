//! What the operator is told before the first test.

use std::fmt;
use std::path::Path;

use testlab_contract::{Direction, Via};
use testlab_events::{CheckpointEntry, Identity};
use testlab_mask::truncate;

use super::PARTIAL;
use super::notice::frame;
use crate::text::{plain, signer_line};

const LONGEST_VALUE: usize = 200;

/// Says what is about to run, and where its records go.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub target: &'a str,
    /// Shown because the settings file may come from the TCK's folder.
    pub settings_file: Option<&'a Path>,
    pub logs_dir: &'a Path,
    pub data_dir: &'a Path,
    /// Names only.
    pub variables: &'a [&'a str],
    pub steps: usize,
    pub network: &'a str,
    pub partial: bool,
}

impl fmt::Display for Header<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.framed(Vec::new()))
    }
}

impl Header<'_> {
    /// The header's text, which also says which TCK and player this is, and which system it tests.
    pub fn with_identity(&self, identity: &Identity) -> String {
        let Identity { tck, player_version, replay, checks, inputs, bindings, .. } = identity;
        let mut lines = vec![
            format!("Digest:    {}", tck.digest.as_deref().unwrap_or("none, since these files cannot be packaged")),
            format!("Signer:    {}", tck.signer.as_ref().map_or("none".to_owned(), signer_line)),
            format!("Player:    testlab {player_version}"),
            format!("Checks:    {}", checks.as_str()),
        ];
        lines.extend(replay.then(|| "REPLAY: the replies are recorded ones, and no system is tested".to_owned()));
        let line = |title, name: &str, value| format!("{title:10} {name} = {}", truncate(&plain(value), LONGEST_VALUE));
        lines.extend(inputs.iter().map(|(name, value)| line("Input:", name, value)));
        for (id, fields) in bindings {
            let fields = fields.as_object().into_iter().flatten();
            lines.extend(fields.map(|(name, value)| line("Binding:", &format!("{id}.{name}"), value)));
        }
        self.framed(lines)
    }

    fn framed(&self, identity: Vec<String>) -> String {
        let mut lines = vec![
            format!("Logs dir:  {}", self.logs_dir.display()),
            format!("Data dir:  {}", self.data_dir.display()),
            format!("Network:   {}", self.network),
            format!("Steps:     {}", self.steps),
        ];
        lines.extend(self.settings_file.map(|file| format!("Settings:  {}", file.display())));
        lines.extend((!self.variables.is_empty()).then(|| format!("Variables: {}", self.variables.join(", "))));
        lines.extend(identity);
        lines.extend(self.partial.then(|| PARTIAL.to_owned()));
        let mut text = String::new();
        frame(&format!("Running {}", self.target), &lines, &mut text);
        text
    }
}

/// A framed, numbered list of checkpoints, under their tests' names.
pub fn checkpoint_list<'a>(entries: impl IntoIterator<Item = &'a CheckpointEntry>) -> String {
    let entries: Vec<_> = entries.into_iter().collect();
    let (mut lines, mut test) = (Vec::new(), None);
    for (entry, number) in entries.iter().zip(1..) {
        if test.replace(&entry.test_id) != Some(&entry.test_id) {
            lines.push(entry.test_name.clone());
        }
        let step = entry.step_id.as_ref().unwrap_or(&entry.position);
        lines.push(format!("{number:>3}  {step}: {}", facts(entry).join(", ")));
        let words = entry.label.as_ref().or(entry.name.as_ref()).into_iter().chain(&entry.description);
        lines.extend(words.flat_map(|text| text.lines()).map(|line| format!("     {line}")));
    }
    let mut text = String::new();
    frame(&format!("CHECKPOINTS: {}", entries.len()), &lines, &mut text);
    text
}

fn facts(entry: &CheckpointEntry) -> Vec<String> {
    let who = match entry.direction {
        Direction::Inbound => "your system calls the player",
        Direction::Outbound => "the player calls your system",
        Direction::Internal => "you choose",
    };
    let facts = [
        Some(who.to_owned()),
        (entry.via == Some(Via::Dataplane)).then(|| "through a data plane".to_owned()),
        entry.timeout_s.map(|seconds| format!("within {seconds}s")),
        entry.conditional.then(|| "only on some paths".to_owned()),
        entry.repeated.then(|| "perhaps more than once".to_owned()),
    ];
    facts.into_iter().flatten().collect()
}
