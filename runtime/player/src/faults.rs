//! Says what a run would be refused for, input by input, without starting one.

use std::sync::Arc;

use testlab_mocks::MockHub;
use testlab_network::{Access, Approval};
use testlab_settings::Bindings;

use crate::prepare::Prepared;
use crate::{Platform, Program, Refusal, Run, RunOptions, SharedMocks, inputs, remote};

/// One reason why a run would be refused. It quotes no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputFault {
    /// The run variable to correct, if there is one.
    pub input: Option<String>,
    /// With an `input`, it goes on from that name, as in "is required".
    pub problem: String,
}

impl InputFault {
    pub(crate) fn at(input: &str, problem: impl Into<String>) -> Self {
        Self { input: Some(input.to_owned()), problem: problem.into() }
    }

    fn of_the_run(refusal: impl Into<Refusal>) -> Self {
        Self { input: None, problem: refusal.into().0 }
    }

    /// All of them in one refusal, if there are any.
    pub fn refuse(faults: Vec<Self>) -> Result<(), Refusal> {
        let line = |Self { input, problem }| input.map(|name| format!("`{name}` ")).unwrap_or_default() + &problem;
        let lines: Vec<String> = faults.into_iter().map(line).collect();
        if lines.is_empty() { Ok(()) } else { Err(Refusal(lines.join("\n"))) }
    }
}

/// Empty if the run would start.
pub fn input_faults(platform: &Platform, program: &Arc<Program>, mut options: RunOptions) -> Vec<InputFault> {
    let (settings, plan) = (&*platform.settings, &program.plan);
    let mut faults = remote::faults(settings, program, &options);
    if let Some(participant) = options.participant.as_ref().filter(|_| faults.is_empty()) {
        faults = participant.unlisted_inputs(plan, &options.inputs);
    }
    faults.extend(inputs::faults(plan, &options.inputs, &settings.limits));
    match Bindings::examine(settings, &options.inputs, &plan.requirements, |_| false) {
        Ok((_, found)) => faults.extend(found.into_iter().map(|fault| {
            let is_unset = fault.problem.starts_with("is not set");
            let problem =
                if is_unset { inputs::REQUIRED.into() } else { format!("{}; {}", fault.problem, fault.remedy) };
            InputFault::at(&fault.setting(), problem)
        })),
        Err(error) => faults.push(InputFault::of_the_run(error)),
    }
    if !faults.is_empty() {
        return faults;
    }
    // A hub that nobody serves, so that no port is opened.
    let port = options.mocks.as_ref().map_or(settings.server_port.value, |mocks| mocks.port);
    options.mocks = Some(SharedMocks { hub: MockHub::new(0), port });
    let run = match Run::new(platform, program, options.clone()) {
        Ok(run) => run,
        Err(refusal) => return vec![InputFault::of_the_run(refusal)],
    };
    let faults = match &run.prepared {
        Ok(prepared) => ungranted(prepared, &options),
        Err(refusal) => vec![InputFault::of_the_run(refusal.clone())],
    };
    let masked = |fault: InputFault| InputFault { problem: run.masker().text(&fault.problem).into_owned(), ..fault };
    faults.into_iter().map(masked).collect()
}

fn ungranted(prepared: &Prepared, options: &RunOptions) -> Vec<InputFault> {
    let fault = |component: &str, access: &Access| {
        let (target, origins) = (&access.target, access.origins.join(", "));
        let remedy = match &options.participant {
            _ if access.administers_connector => format!("add `{target}` to the setting `allow`"),
            Some(participant) => format!("list it for {}", participant.name()),
            None => "add it to the setting `allow`".to_owned(),
        };
        let why = format!("which the component `{component}` may not call. The server's administrator can {remedy}");
        match target.strip_prefix("env.").filter(|name| options.inputs.contains_key(*name)) {
            Some(name) => InputFault::at(name, format!("leads to {origins}, {why}")),
            None => InputFault::of_the_run(Refusal(format!("the TCK asks for `{target}` at {origins}, {why}"))),
        }
    };
    let grants = prepared.guests.values().filter_map(|guest| guest.grant.as_ref());
    let asked = grants.flat_map(|grant| grant.access().iter().map(move |access| (grant.component(), access)));
    asked.filter(|(_, access)| access.approval == Approval::NeedsFlag).map(|(name, it)| fault(name, it)).collect()
}
