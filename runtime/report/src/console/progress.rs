//! Keeps the progress bar in step with the run.

use testlab_events::Entry;

use crate::Terminal;

#[derive(Default)]
pub struct Progress {
    steps_done: usize,
}

impl Progress {
    pub fn follow(&mut self, entry: &Entry, terminal: &Terminal) {
        match entry {
            Entry::RunStarted(run) => {
                let running = run.tests.iter().filter(|test| !test.skipped);
                terminal.start_progress(running.map(|test| test.steps as u64).sum());
            }
            Entry::StepStarted { at, .. } => terminal.update_progress(self.steps_done as u64, &at.step.label),
            Entry::StepFinished { .. } => self.steps_done += 1,
            Entry::TestFinished(result) if !result.test.skipped => {
                self.steps_done += result.test.steps.saturating_sub(result.steps.len());
            }
            Entry::RunFinished(_) => terminal.end_progress(),
            _ => {}
        }
    }
}
