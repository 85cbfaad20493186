//! Lines that the operator types.

use std::io::{self, IsTerminal};

use testlab::report::Terminal;
use tokio::sync::{Mutex, mpsc};

pub struct Keyboard {
    terminal: Terminal,
    /// Locked for the length of one question.
    input: Mutex<Input>,
}

#[derive(Default)]
struct Input {
    /// Read on a thread of its own, so that a question can time out.
    lines: Option<mpsc::UnboundedReceiver<String>>,
    /// The last question was left unanswered.
    abandoned: bool,
}

impl Keyboard {
    /// `None` if stdin is no terminal.
    pub fn attach(terminal: &Terminal) -> Option<Self> {
        io::stdin().is_terminal().then(|| Self { terminal: terminal.clone(), input: Mutex::default() })
    }

    /// The trimmed answer, or `None` at the end of input.
    pub async fn ask(&self, question: &str) -> Option<String> {
        let Input { lines, abandoned } = &mut *self.input.lock().await;
        let lines = lines.get_or_insert_with(read_lines);
        // What was typed too late for a question that timed out must not answer this one.
        while *abandoned && lines.try_recv().is_ok() {}
        *abandoned = true;
        let prompt = self.terminal.prompt(question);
        let line = lines.recv().await?;
        *abandoned = false;
        prompt.answered(&line);
        Some(line.trim().to_owned())
    }
}

fn read_lines() -> mpsc::UnboundedReceiver<String> {
    let (sender, receiver) = mpsc::unbounded_channel();
    std::thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    receiver
}
