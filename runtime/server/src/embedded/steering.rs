//! Carries out the parent's requests while a run or a session is under way.

use std::sync::Arc;

use testlab::events::RunResult;
use testlab::{Controller, Session};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio_util::sync::CancellationToken;

use super::pipes::Output;
use super::protocol::{Command, Line, Request};
use crate::jobs::Prompts;

pub(super) struct Steering {
    pub controller: Controller,
    pub prompts: Arc<Prompts>,
    pub output: Output,
    /// Takes the requests that wait for the test under way. Dropping it closes the session.
    pub session: UnboundedSender<Request>,
}

impl Steering {
    pub async fn follow(self, mut lines: UnboundedReceiver<String>, abandoned: CancellationToken) {
        while let Some(Some(line)) = abandoned.run_until_cancelled(lines.recv()).await {
            match serde_json::from_str(&line) {
                Ok(request) => self.carry_out(request),
                Err(cause) => self.reply(None, Err(format!("the request is malformed: {cause}"))),
            }
        }
        self.controller.cancel();
    }

    fn carry_out(&self, request: Request) {
        let (id, unless) = (request.id, |done: bool, why: &str| if done { Ok(()) } else { Err(why.to_owned()) });
        let outcome = match &request.command {
            Command::Cancel => unless(self.controller.cancel(), "the run is stopping already"),
            Command::Pause => unless(self.controller.pause(), "the run is paused already, or is stopping"),
            Command::Resume => unless(self.controller.resume(), "the run is not paused"),
            Command::Select { value, step_id, since } => {
                self.prompts.answer(step_id.as_deref(), *since, value).map_err(|refusal| refusal.detail.into())
            }
            _ => match self.session.send(request) {
                Ok(()) => return,
                Err(_) => Err("no session is open".to_owned()),
            },
        };
        self.reply(id, outcome);
    }

    fn reply(&self, id: Option<u64>, outcome: Result<(), String>) {
        self.output.send(&Line::Reply { id, error: outcome.err(), tests: Vec::new() });
    }
}

pub(super) async fn hold(
    session: Session,
    mut requests: UnboundedReceiver<Request>,
    output: &Output,
) -> Arc<RunResult> {
    output.send(&Line::Opened {});
    while let Some(Request { id, command }) = requests.recv().await {
        let played = match command {
            Command::RunAll => Ok(session.run_all().await),
            Command::RunScheduled => Ok(session.run_scheduled().await),
            Command::RunTest { test } => session.run_test(&test).await.map(|result| vec![result]),
            _ => break,
        };
        let tests = played.iter().flatten().map(|result| result.test.index).collect();
        output.send(&Line::Reply { id, error: played.err().map(|refusal| refusal.0), tests });
    }
    session.close().await
}
