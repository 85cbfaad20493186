//! The operator's part in a run: approval, choices and interruption, and the exit code that they lead to.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use futures::future::{self, BoxFuture};
use testlab::events::{RunResult, Selection, StepRef, Verdict};
use testlab::report::{Terminal, checkpoint_list, escape};
use testlab::{Answer, Operator, Run};
use tokio::signal::unix::{SignalKind, signal};

use super::keyboard::Keyboard;
use crate::session;

const UNANSWERABLE: u8 = 2;
const DECLINED: u8 = 3;
const QUIT: u8 = 4;
const INTERRUPTED: u8 = 130;
const TERMINATED: u8 = 143;

pub struct Interaction {
    terminal: Terminal,
    keyboard: Option<Arc<Keyboard>>,
    /// Step ids, each with the option that `--choose` gave.
    choices: Vec<(String, String)>,
    /// The exit code of the first thing that cancelled the run.
    cancelled_by: Arc<OnceLock<u8>>,
}

impl Interaction {
    pub fn new(terminal: &Terminal, choices: Vec<(String, String)>) -> Arc<Self> {
        let keyboard = Keyboard::attach(terminal).map(Arc::new);
        Arc::new(Self { terminal: terminal.clone(), keyboard, choices, cancelled_by: Arc::default() })
    }

    /// For a replay, which asks nothing.
    pub fn unattended(terminal: &Terminal) -> Self {
        Self { terminal: terminal.clone(), keyboard: None, choices: Vec::new(), cancelled_by: Arc::default() }
    }

    /// Lists what the run needs approved, and asks once. Fails with the exit code.
    pub async fn approve(&self, run: &Run, yes: bool) -> Result<(), ExitCode> {
        let approval = run.approval();
        if !approval.checkpoints.is_empty() {
            self.terminal.out(&run.masker().text(&checkpoint_list(approval.checkpoints.iter().copied())));
        }
        if !approval.consent.is_empty() {
            let lines: String = approval.consent.iter().map(|line| format!("  {}\n", escape(line))).collect();
            self.terminal.out(&format!("\nThis TCK ships code of its own, which runs in the sandbox:\n{lines}\n"));
        }
        if yes || approval.needs_allow || (approval.checkpoints.is_empty() && approval.consent.is_empty()) {
            return Ok(());
        }
        self.confirm("this run", "Start the run?", "The run was not approved, and nothing has run.").await
    }

    /// Asks `question` about `subject`. Fails with the exit code.
    pub async fn confirm(&self, subject: &str, question: &str, if_declined: &str) -> Result<(), ExitCode> {
        let Some(keyboard) = &self.keyboard else {
            let message =
                format!("error: {subject} needs your approval, and stdin is no terminal; approve it with --yes\n");
            self.terminal.err(&message);
            return Err(UNANSWERABLE.into());
        };
        let answer = keyboard.ask(&format!("{question} [y/N] ")).await.unwrap_or_default().to_lowercase();
        if answer == "y" || answer == "yes" {
            return Ok(());
        }
        self.terminal.err(&format!("{if_declined}\n"));
        Err(DECLINED.into())
    }

    /// The first Ctrl-C or SIGTERM cancels the run, and a second one exits at once.
    pub fn cancel_on_signals(&self, run: &Run) -> Result<()> {
        let mut interrupts = signal(SignalKind::interrupt()).context("cannot listen for Ctrl-C")?;
        let mut terminations = signal(SignalKind::terminate()).context("cannot listen for SIGTERM")?;
        let mut next_signal = async move || {
            tokio::select! {
                _ = interrupts.recv() => INTERRUPTED,
                _ = terminations.recv() => TERMINATED,
            }
        };
        let (controller, terminal) = (run.controller().clone(), self.terminal.clone());
        let cancelled_by = Arc::clone(&self.cancelled_by);
        tokio::spawn(async move {
            let code = next_signal().await;
            cancelled_by.get_or_init(|| code);
            terminal.err("\nStopping: teardown still runs. Press Ctrl-C again to exit at once.\n");
            controller.cancel();
            std::process::exit(next_signal().await.into());
        });
        Ok(())
    }

    /// Says why a run was refused.
    pub fn exit_code(&self, result: &RunResult) -> ExitCode {
        if let Some(reason) = result.error.clone().filter(|_| result.refused) {
            return session::refuse(&self.terminal, &anyhow!(reason));
        }
        match self.cancelled_by.get() {
            Some(&code) if result.verdict == Verdict::Cancelled => code.into(),
            _ => session::exit_code(result.verdict == Verdict::Passed),
        }
    }
}

impl Operator for Interaction {
    fn ask(&self, step: &StepRef, selection: &Selection) -> BoxFuture<'static, Answer> {
        let (step, cancelled_by) = (step.step_id(), Arc::clone(&self.cancelled_by));
        let count = selection.options.len();
        let given = self.choices.iter().rfind(|(id, _)| id == step).map(|(_, option)| option);
        let answer: BoxFuture<Result<usize, (u8, String)>> = match (given, &self.keyboard) {
            (Some(given), _) => {
                let position = selection.options.iter().position(|option| option.id == *given);
                let unmatched = format!("--choose {step}={given} is no option's id, and no number from 1 to {count}");
                Box::pin(future::ready(position.or(numbered(given, count)).ok_or((UNANSWERABLE, unmatched))))
            }
            (None, Some(keyboard)) => Box::pin(prompt(Arc::clone(keyboard), escape(step).into_owned(), count)),
            (None, None) => Box::pin(future::ready(Err(unanswered(step)))),
        };
        Box::pin(async move {
            answer.await.map(Answer::Chosen).unwrap_or_else(|(code, reason)| {
                cancelled_by.get_or_init(|| code);
                Answer::Cancel(reason)
            })
        })
    }
}

async fn prompt(keyboard: Arc<Keyboard>, step: String, count: usize) -> Result<usize, (u8, String)> {
    loop {
        let typed = keyboard.ask(&format!("Choose for `{step}` (1 to {count}, or q to quit): ")).await;
        let typed = typed.ok_or_else(|| unanswered(&step))?.to_lowercase();
        if typed == "q" || typed == "quit" {
            return Err((QUIT, "the operator quit".to_owned()));
        }
        if let Some(position) = numbered(&typed, count) {
            return Ok(position);
        }
    }
}

fn numbered(text: &str, count: usize) -> Option<usize> {
    text.parse::<NonZeroUsize>().ok().map(|number| number.get() - 1).filter(|position| *position < count)
}

fn unanswered(step: &str) -> (u8, String) {
    (UNANSWERABLE, format!("nobody is there to make the choice; give it as --choose {step}=OPTION"))
}
