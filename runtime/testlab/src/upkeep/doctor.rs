use std::net::IpAddr;

use futures::future;
use serde::{Deserialize, Serialize};
use serde_json::json;
use testlab_compiler::plan::Plan;
use testlab_contract::Need;
use testlab_player::SharedMocks;
use testlab_settings::{Binding, BindingFault, BindingId, Bindings, Discovery, Infrastructure, Inputs, Side};

use super::Upkeep;
use crate::{Error, Lab, Tck};

const MOCK_PUBLIC_URL: &str = "mock_public_url";

/// What [`Lab::doctor`] tries. Start from `DoctorOptions::default()`, which is every binding of the settings.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct DoctorOptions {
    /// Try only what this TCK needs, for the release that it states.
    pub tck: Option<Tck>,
    /// The inputs of a run, of which those count that set a binding.
    pub inputs: Inputs,
    /// A mock server that is already listening.
    pub mocks: Option<SharedMocks>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// No finding is a fault.
    pub ok: bool,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Such as `infrastructure.sut.connector.dsp_url`.
    pub setting: String,
    pub status: Status,
    pub message: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    Ok,
    Fault,
    /// It could not be told.
    Unchecked,
}

impl Finding {
    fn new(setting: &str, status: Status, message: &str, remedy: &str) -> Self {
        Self { setting: setting.to_owned(), status, message: message.to_owned(), remedy: Some(remedy.to_owned()) }
    }

    fn of_form(fault: &BindingFault) -> Self {
        Self::new(&fault.setting(), Status::Fault, &format!("it {}", fault.problem), &fault.remedy)
    }
}

impl Lab {
    /// Tries the bindings side by side, with short timeouts, and changes nothing. It needs a Tokio runtime.
    pub async fn doctor(&self, options: &DoctorOptions) -> Result<Diagnosis, Error> {
        let plan = options.tck.as_ref().map(Tck::plan);
        let requirements = plan.map(|plan| plan.requirements.clone()).unwrap_or_default();
        let wanted = |id| plan.is_none_or(|plan| needs(plan, id));
        let (sound, faults) = Bindings::examine(self.settings(), &options.inputs, &requirements, wanted)
            .map_err(|error| Error::Refused(error.message))?;
        let mut findings: Vec<Finding> = faults.iter().map(Finding::of_form).collect();

        let of_discovery = sound.discovery().faults().into_iter();
        findings.extend(
            of_discovery
                .map(|(setting, it, remedy)| Finding::new(&setting, Status::Fault, &format!("it {it}"), remedy)),
        );
        let engine = BindingId::ENGINE_CONNECTOR;
        let has_engine =
            sound.iter().any(|it| it.id() == engine && it.is_bound()) || faults.iter().any(|it| it.binding == engine);
        if !has_engine && plan.is_some_and(|plan| plan.tests.iter().any(|test| test.needs(Need::Management))) {
            let (message, remedy) =
                ("it is not set, and the TCK has connector steps", "bind it, unless they name a `service`");
            findings.push(Finding::new(&engine.variable("management_url"), Status::Unchecked, message, remedy));
        }

        let mut trials: Vec<_> = sound.iter().filter(|binding| binding.is_bound()).map(trial_of).collect();
        let finder_url = Discovery::variable("finder_url");
        match (sound.discovery().field("finder_url"), plan.map(|plan| plan.needs_discovery)) {
            (None, Some(true)) => {
                findings.push(Finding::new(&finder_url, Status::Fault, "it is not set, and the TCK needs it", "set it"))
            }
            (Some(_), None | Some(true)) => trials.push((finder_url, "upkeep/try_discovery", json!({}))),
            _ => {}
        }
        let is_public = self.settings().mock_public_url.is_some();
        let has_mocks = plan.map_or(is_public, |plan| plan.tests.iter().any(|test| test.needs(Need::Mocks)));
        trials.extend(has_mocks.then(|| (MOCK_PUBLIC_URL.to_owned(), "upkeep/try_mocks", json!({}))));
        let is_out_of_reach = has_mocks && !is_public && has_remote_system(&sound);

        // A malformed discovery binding would refuse every trial.
        trials.retain(|_| sound.discovery().faults().is_empty());
        let upkeep = &Upkeep::new(self, sound);
        let trials = trials.into_iter().map(async |(setting, step, with)| {
            let found: Result<Vec<Finding>, _> = upkeep.run(step, with, "findings", options.mocks.clone()).await;
            let remedy = "a run would fail likewise; change the setting that the message names";
            found.unwrap_or_else(|error| vec![Finding::new(&setting, Status::Fault, &error.to_string(), remedy)])
        });
        findings.extend(future::join_all(trials).await.into_iter().flatten());
        if is_out_of_reach {
            let message = "it is not set, so mocks are at localhost, and the system under test is on another host";
            let remedy = "if that system calls the mocks, give the address at which it reaches this machine";
            findings.push(Finding::new(MOCK_PUBLIC_URL, Status::Unchecked, message, remedy));
        }
        Ok(Diagnosis { ok: findings.iter().all(|finding| finding.status != Status::Fault), findings })
    }
}

/// Whether the TCK requires the binding, or has a step that may read it.
fn needs(plan: &Plan, id: BindingId) -> bool {
    let prefix = id.variable("");
    let mut contracts = plan.tests.iter().flat_map(|test| test.all_steps()).filter_map(|step| step.contract());
    plan.requirements.requires(id) || contracts.any(|it| it.reads.iter().any(|name| name.starts_with(&prefix)))
}

/// The setting to name if the trial cannot be made, and its step and parameters.
fn trial_of(binding: &Binding) -> (String, &'static str, serde_json::Value) {
    let (step, with) = match binding.id() {
        BindingId::ENGINE_CONNECTOR => ("upkeep/try_engine", json!({})),
        BindingId::SUT_CONNECTOR => ("upkeep/try_sut", json!({})),
        id => ("upkeep/try_registry", json!({"binding": id.to_string()})),
    };
    (format!("infrastructure.{}", binding.id()), step, with)
}

fn has_remote_system(infrastructure: &Infrastructure) -> bool {
    let is_local = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    let urls = infrastructure.iter().filter(|binding| binding.id().side == Side::Sut).flat_map(Binding::urls);
    urls.filter_map(|(_, url)| url.parse::<http::Uri>().ok()).any(|url| !url.host().is_some_and(is_local))
}
