//! The two pipes to the parent process, each on a thread of its own so that the parent cannot stall the run.

use std::io::{self, Write};
use std::os::unix::process::parent_id;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::sync::CancellationToken;

use super::protocol::Line;
use crate::json_text;

/// How long teardown may take once nobody waits for it.
const LAST_TEARDOWN: Duration = Duration::from_secs(30);
const PARENT_CHECK: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) struct Output(mpsc::Sender<Option<String>>);

impl Output {
    pub fn start() -> (Self, JoinHandle<()>) {
        let (sender, lines) = mpsc::channel::<Option<String>>();
        // A parent that has closed the pipe is gone, which `input` notices.
        let write =
            move || drop(lines.iter().map_while(|line| line).try_for_each(|line| writeln!(io::stdout(), "{line}")));
        (Self(sender), thread::spawn(write))
    }

    pub fn send(&self, line: &Line<'_>) {
        drop(self.0.send(Some(Box::<str>::from(json_text(line)).into())));
    }

    /// Ends the writing thread, after what has been sent.
    pub fn close(&self) {
        drop(self.0.send(None));
    }
}

/// The lines of stdin, and a token that fires when the parent no longer wants the run.
pub(super) fn input() -> io::Result<(UnboundedReceiver<String>, CancellationToken)> {
    let ((sender, lines), abandoned) = (unbounded_channel(), CancellationToken::new());
    let at_end = abandoned.clone().drop_guard();
    thread::spawn(move || {
        let _at_end = at_end;
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let (mut terminations, parent, token) = (signal(SignalKind::terminate())?, parent_id(), abandoned.clone());
    tokio::spawn(async move {
        // A process that the parent has forked may hold stdin open after the parent's death.
        let orphaned = async {
            while parent_id() == parent {
                tokio::time::sleep(PARENT_CHECK).await;
            }
        };
        tokio::select! {
            () = token.cancelled() => {}
            () = orphaned => {}
            _ = terminations.recv() => {}
        }
        token.cancel();
        tokio::time::sleep(LAST_TEARDOWN).await;
        std::process::exit(1);
    });
    Ok((lines, abandoned))
}
