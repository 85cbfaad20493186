//! One job for the parent process, in lines of JSON on stdin and stdout. The Python module is that parent.

mod pipes;
mod protocol;
mod steering;

use std::io;
use std::path::{self, Path};
use std::sync::Arc;

use serde_json::json;
use serde_json::value::RawValue;
use testlab::events::{Listener, Record, RunResult, Verdict, form};
use testlab::evidence::{EvidenceOptions, PendingEvidence};
use testlab::report::{Console, Terminal, Trace, Verbosity};
use testlab::sandbox::CompileHelper;
use testlab::settings::{Configuration, Environment};
use testlab::{Lab, LoadOptions, Run, RunOptions, Tck, batched};
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::block_in_place;

use self::pipes::Output;
use self::protocol::{Fault, Line, Order, Outcome, Task};
use self::steering::Steering;
use crate::jobs::{Criteria, Frame, Job, Prompts, Status, TckResult};
use crate::json_text;

const LONGEST_RUN_ID: usize = 64;

/// False if the order was refused. It needs a multi-threaded runtime.
pub async fn serve_embedded(helper: CompileHelper) -> bool {
    let (output, writing) = Output::start();
    let is_served = serve(helper, &output).await.map_err(|fault| output.send(&Line::Error(fault))).is_ok();
    output.close();
    block_in_place(|| writing.join()).is_ok() && is_served
}

async fn serve(helper: CompileHelper, output: &Output) -> Result<(), Fault> {
    let (mut lines, abandoned) = pipes::input().map_err(|cause| Fault::new("request", cause))?;
    let first = lines.recv().await.unwrap_or_default();
    // The cause may quote a value, which may be a secret.
    let malformed =
        |cause: serde_json::Error| Fault::new("request", format!("the order is malformed at byte {}", cause.column()));
    let mut order: Order = serde_json::from_str(&first).map_err(malformed)?;
    let overrides = order.overrides.take().unwrap_or_default();
    let configuration = Configuration::load(&Environment::of_process(), order.settings_file.as_deref(), overrides)
        .map_err(|error| Fault::new("settings", error))?;
    if order.command == Task::Settings {
        output.send(&Line::settings(&configuration));
        return Ok(());
    }
    let lab =
        Lab::with_compile_helper(configuration.settings, helper).map_err(|error| Fault::new("settings", error))?;
    let tck = block_in_place(|| load(&lab, &order))?;
    output.send(&Line::loaded(&tck));
    if order.command == Task::Describe {
        return Ok(());
    }

    let (task, prompts) = (order.command, Arc::<Prompts>::default());
    let (run, pending) = prepare(&tck, order, Arc::clone(&prompts))?;
    let (run_id, criteria, terminal) = (run.info().run_id, Criteria::of(tck.plan()), Terminal::silent());
    let (settings, unwritable) = (lab.settings(), |cause: io::Error| Fault::new("records", cause));
    let transcript = terminal.open_transcript(&settings.logs_dir.value, &run_id).map_err(unwritable)?;
    let trace =
        Trace::create(&settings.data_dir.value, &run_id, settings.limits.run_trace_bytes).map_err(unwritable)?;
    let trace_file = trace.path().to_owned();
    let events = Events { run_id: run_id.clone(), criteria: criteria.clone(), output: output.clone() };
    let console = Console::new(terminal, Verbosity::Normal);
    let listeners: Vec<Box<dyn Listener>> =
        vec![batched(Box::new(trace)), batched(Box::new(console)), Box::new(events)];

    let (session, requests) = unbounded_channel();
    let steering = Steering { controller: run.controller().clone(), prompts, output: output.clone(), session };
    tokio::spawn(steering.follow(lines, abandoned));
    let result = if task == Task::Session {
        steering::hold(run.open(listeners).await.map_err(testlab::Error::from)?, requests, output).await
    } else {
        drop(requests);
        run.play(listeners).await
    };
    send_frame(output, Frame::last_of(&ended_job(&result), crate::now()));
    if result.refused {
        return Err(Fault::new("refused", result.error.as_deref().unwrap_or_default()));
    }

    let written = pending.map(|(file, pending)| {
        let written = block_in_place(|| pending.write(&result, &trace_file)).map_err(|error| error.to_string())?;
        Ok::<_, String>(json!({"file": file, "signer": written.signer, "difference": written.difference}))
    });
    output.send(&Line::Result(Box::new(Outcome {
        status: result.verdict,
        error: result.error.as_deref(),
        caveats: &result.caveats,
        result: json_text(&TckResult::of(&form::run_result(&result), &criteria)),
        run_id: &run_id,
        trace: absolute(&trace_file),
        transcript: absolute(&transcript),
        evidence: written.clone().and_then(Result::ok),
        evidence_error: written.and_then(Result::err),
    })));
    Ok(())
}

fn load(lab: &Lab, order: &Order) -> Result<Tck, Fault> {
    let mut options = LoadOptions::default();
    (options.player_keys, options.compiler_pub) = (order.player_keys.clone(), order.compiler_pub.clone());
    (options.exact, options.run_no_code) = (order.exact.unwrap_or_default(), order.command == Task::Describe);
    options.side_by_side = order.jobs.is_some_and(|jobs| jobs.get() > 1);
    Ok(lab.load(order.path.as_deref().ok_or_else(|| Fault::new("request", "the order has no `path`"))?, &options)?)
}

/// The run, and its evidence with the path of its file.
fn prepare(tck: &Tck, order: Order, prompts: Arc<Prompts>) -> Result<(Run, Option<(String, PendingEvidence)>), Fault> {
    let mut options = RunOptions::default();
    if let Some(id) = order.run_id {
        // It becomes a file's name, and a part of the mocks' paths.
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        if !is_plain || !id.starts_with(char::is_alphanumeric) || id.len() > LONGEST_RUN_ID {
            let rule = format!("a job's id must be up to {LONGEST_RUN_ID} letters, digits, dots and hyphens");
            return Err(Fault::new("request", rule));
        }
        options.run_id = id;
    }
    (options.inputs, options.only) = (order.inputs.unwrap_or_default(), order.only.unwrap_or_default());
    (options.jobs, options.operator) = (order.jobs.unwrap_or(options.jobs), prompts);
    Fault::of_inputs(tck.input_faults(options.clone())).map_or(Ok(()), Err)?;
    let Some(wanted) = order.evidence else { return Ok((tck.prepare(options)?, None)) };
    let mut evidence = EvidenceOptions::new(&wanted.file);
    (evidence.player_keys, evidence.participant) = (order.player_keys, wanted.participant);
    evidence.readers = wanted.readers.unwrap_or_default();
    let (run, pending) = tck.prepare_with_evidence(options, &evidence)?;
    Ok((run, Some((absolute(&wanted.file), pending))))
}

fn absolute(file: &Path) -> String {
    path::absolute(file).as_deref().unwrap_or(file).display().to_string()
}

fn ended_job(result: &RunResult) -> Job {
    let status = match result.verdict {
        Verdict::Passed => Status::Completed,
        Verdict::Cancelled => Status::Cancelled,
        _ => Status::Failed,
    };
    let (job_id, error, caveats) = (result.run.run_id.clone(), result.error.clone(), Some(result.caveats.clone()));
    Job { job_id, status, error, caveats, ..Job::default() }
}

fn send_frame(output: &Output, Frame { event, data }: Frame) {
    RawValue::from_string(data).iter().for_each(|data| output.send(&Line::Event { event, data }));
}

struct Events {
    run_id: String,
    criteria: Criteria,
    output: Output,
}

impl Listener for Events {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        // A wait or a choice that was held back has been sent as a preview.
        let is_sent =
            record.delayed && matches!(form::Form::of(&record.entry).kind, form::Kind::Waiting | form::Kind::Selecting);
        if !is_sent {
            self.preview(record);
        }
        Ok(())
    }

    fn preview(&mut self, record: &Record) {
        Frame::all_of(&self.run_id, record, &self.criteria)
            .into_iter()
            .for_each(|frame| send_frame(&self.output, frame));
    }

    fn wants_details(&self) -> bool {
        true
    }
}
