//! The progress bar under the log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub struct Progress {
    started: Instant,
    total: u64,
    done: u64,
    doing: String,
    template: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(total: u64, colour: bool) -> Self {
        let template = match colour {
            true => "{spinner:.cyan} {bar:30.cyan/dim} {pos}/{len} {elapsed_precise} {wide_msg}",
            false => "{spinner} {bar:30} {pos}/{len} {elapsed_precise} {wide_msg}",
        };
        Self { started: Instant::now(), total, done: 0, doing: String::new(), template, bar: None }
    }

    pub fn show(&mut self) {
        let style = ProgressStyle::with_template(self.template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(self.total), ProgressDrawTarget::stdout())
            .with_style(style.progress_chars("━╸─"))
            .with_elapsed(self.started.elapsed())
            .with_position(self.done)
            .with_message(self.doing.clone());
        bar.enable_steady_tick(Duration::from_millis(120));
        self.bar = Some(bar);
    }

    pub fn hide(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }

    pub fn update(&mut self, done: u64, doing: &str) {
        (self.done, self.doing) = (done, doing.to_owned());
        if let Some(bar) = &self.bar {
            bar.set_position(done);
            bar.set_message(self.doing.clone());
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn around(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}
