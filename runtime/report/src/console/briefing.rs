//! What the operator is told before the first test.

use std::fmt;
use std::path::Path;

use testlab_contract::{Direction, Via};
use testlab_events::CheckpointEntry;

use super::PARTIAL;
use super::notice::frame;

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
        let mut lines = vec![
            format!("Logs dir:  {}", self.logs_dir.display()),
            format!("Data dir:  {}", self.data_dir.display()),
            format!("Network:   {}", self.network),
            format!("Steps:     {}", self.steps),
        ];
        lines.extend(self.settings_file.map(|file| format!("Settings:  {}", file.display())));
        lines.extend((!self.variables.is_empty()).then(|| format!("Variables: {}", self.variables.join(", "))));
        lines.extend(self.partial.then(|| PARTIAL.to_owned()));
        let mut text = String::new();
        frame(&format!("Running {}", self.target), &lines, &mut text);
        formatter.write_str(&text)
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
