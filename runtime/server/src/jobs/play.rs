//! Takes one job from its turn to the end of its run.

use std::fmt::Display;
use std::path::{self, Path};
use std::sync::Arc;

use serde_json::value::RawValue;
use testlab::events::{Listener, RunResult, Verdict, form};
use testlab::report::{Console, Terminal, Trace, Verbosity};
use testlab::settings::{Inputs, skip_tests};
use testlab::{Participant, Run, RunOptions, Tck};

use super::evidence::JobEvidence;
use super::inputs::RunInputs;
use super::live::Outcome;
use super::results::{Criteria, TckResult};
use super::{Jobs, LiveJob, Order, Status, Subject};
use crate::packages::Label;
use crate::store::jobs;
use crate::{Error, json_text};

const SHUT_DOWN: &str = "the server was shut down before the job had finished; start the job again";

struct Ready {
    run: Run,
    listeners: Vec<Box<dyn Listener>>,
    criteria: Criteria,
    evidence: JobEvidence,
}

impl Jobs {
    pub(super) async fn play(
        self: Arc<Self>,
        live: Arc<LiveJob>,
        Order { subject, inputs, participant }: Order,
    ) -> Outcome {
        let in_turn = async {
            let turn = self.queue.turn(live.participant.as_deref()).await;
            match subject {
                Subject::Package(file) => (turn, self.loader.for_running(file).await),
                Subject::Test(yaml) => (turn, self.loader.test(yaml).await),
            }
        };
        // A job that a client cancelled keeps that status, whatever its outcome says.
        let Some((_turn, tck)) = live.stopping.run_until_cancelled(in_turn).await else {
            return Outcome::failed(SHUT_DOWN);
        };
        let (jobs, job) = (Arc::clone(&self), Arc::clone(&live));
        let ready = self.workers.run(move || jobs.prepare(&job, &tck?, &inputs, participant)).await.flatten();
        let (result, criteria, evidence) = match ready {
            Ok(Ready { run, listeners, criteria, evidence }) => (run.play(listeners).await, criteria, evidence),
            Err(error) => return Outcome::failed(error),
        };
        if !result.refused {
            let result = Arc::clone(&result);
            if let Err(error) = self.evidence_workers.run(move || evidence.write(&result)).await {
                tracing::error!(job = live.id, %error, "cannot write a job's evidence");
            }
        }
        let ran_out_of_time = live.controller.ran_out_of_time();
        let outcome = self.workers.run(move || outcome(&result, &criteria, ran_out_of_time)).await;
        outcome.unwrap_or_else(|error| Outcome::faulty(&live.id, error))
    }

    /// The options of a client's run, but for what belongs to one job.
    pub fn run_options(&self, inputs: Inputs, participant: Option<Participant>) -> RunOptions {
        let mut options = RunOptions::default();
        (options.inputs, options.inputs_are_remote, options.participant) = (inputs, true, participant);
        options.mocks = Some(self.mocks.clone());
        options
    }

    fn prepare(
        &self,
        live: &Arc<LiveJob>,
        tck: &Tck,
        inputs: &RawValue,
        participant: Option<Participant>,
    ) -> Result<Ready, Error> {
        let mut options = self.run_options(serde_json::from_str(inputs.get()).map_err(refused)?, participant);
        live.amend(|job| {
            job.name_tck(Label::of(tck));
            // Only names that the TCK has, since any other text may be a secret in the wrong place.
            let files = || tck.plan().tests.iter().map(|test| test.file.clone());
            job.skipped_tests =
                skip_tests(&options.inputs).ok().map(|it| files().filter(|file| it.contains(file)).collect());
        });
        options.run_id.clone_from(&live.id);
        options.controller = live.controller.clone();
        options.operator = live.prompts.clone();

        let (settings, terminal) = (&self.settings, Terminal::silent());
        let unwritable = |error: &dyn Display| {
            tracing::error!(job = live.id, %error, "cannot make a job's files");
            refused(error)
        };
        let transcript = terminal.open_transcript(&settings.logs_dir.value, &live.id).map_err(|it| unwritable(&it))?;
        let trace = Trace::create(&settings.data_dir.value, &live.id, settings.limits.run_trace_bytes)
            .map_err(|it| unwritable(&it))?;
        let (id, trace_file, transcript) = (live.id.clone(), absolute(trace.path())?, absolute(&transcript)?);
        let job = id.clone();
        self.store.submit(
            0,
            move |connection| jobs::set_files(connection, &id, &trace_file, &transcript),
            move |stored| {
                stored.unwrap_or_else(|error| tracing::error!(job, %error, "cannot store where a job's files are"));
            },
        );

        let (run, evidence) =
            JobEvidence::prepare(tck, options.clone(), trace.path(), terminal.clone()).map_err(refused)?;
        live.show_inputs(RunInputs::new(options, tck.plan(), &settings.limits, Arc::clone(run.masker())));
        terminal.mask_with(Arc::clone(run.masker()));
        let console = Console::new(terminal, Verbosity::Normal);
        let criteria = Criteria::of(tck.plan());
        Ok(Ready {
            run,
            listeners: vec![Box::new(trace), live.listener(criteria.clone()), Box::new(console)],
            criteria,
            evidence,
        })
    }
}

fn refused(cause: impl Display) -> Error {
    Error(cause.to_string())
}

/// Stored paths are absolute, because the next server may be started in another working folder.
fn absolute(file: &Path) -> Result<String, Error> {
    Ok(path::absolute(file).map_err(refused)?.display().to_string())
}

fn outcome(result: &RunResult, criteria: &Criteria, ran_out_of_time: bool) -> Outcome {
    let (status, error) = match result.verdict {
        Verdict::Passed => (Status::Completed, None),
        Verdict::Cancelled => (Status::Failed, Some(SHUT_DOWN.to_owned())),
        _ if ran_out_of_time => (Status::TimedOut, result.error.clone()),
        _ => (Status::Failed, result.error.clone()),
    };
    Outcome {
        status,
        error,
        caveats: (!result.refused).then(|| result.caveats.clone()),
        result: (!result.refused).then(|| json_text(&TckResult::of(&form::run_result(result), criteria))),
    }
}
