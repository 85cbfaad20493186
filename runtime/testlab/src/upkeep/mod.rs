//! Looks after the bound services: [`Lab::doctor`] tries them, and [`Lab::leftovers`] finds what killed runs left.

mod clean;
mod doctor;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use testlab_events::Entry;
use testlab_player::{Platform, RunOptions, SharedMocks};
use testlab_settings::{Infrastructure, Settings};

pub use clean::{Fate, Kind, Leftover, Survey};
pub use doctor::{Diagnosis, DoctorOptions, Finding, Status};

use crate::extensions::Extensions;
use crate::{Error, Lab, event_stream};

/// Runs the steps of the built-in component `upkeep`, each as a run of its own.
struct Upkeep {
    lab: Lab,
    extensions: Extensions,
}

impl Upkeep {
    fn new(lab: &Lab, infrastructure: Infrastructure) -> Self {
        let settings = Arc::new(Settings { infrastructure, ..lab.settings().clone() });
        let mut extensions = Extensions::default();
        extensions.add_built_in(&lab.sandbox, testlab_builtins::UPKEEP);
        Self { lab: Lab { platform: Platform { settings, ..lab.platform.clone() }, ..lab.clone() }, extensions }
    }

    /// The member `name` of the step's output, masked.
    async fn run<T: DeserializeOwned>(
        &self,
        step: &str,
        with: Value,
        name: &str,
        mocks: Option<SharedMocks>,
    ) -> Result<T, Error> {
        let (plan, diagnostics) =
            testlab_compiler::plan_step(step, &with, &self.extensions.catalog, &self.lab.settings().limits);
        let tck = self.lab.tck(plan.ok_or(Error::Invalid(diagnostics))?, self.extensions.clone(), Vec::new());
        let mut options = RunOptions::default();
        options.mocks = mocks;
        let (listener, mut records) = event_stream();
        let run = tck.prepare(options)?.play(vec![listener]).await;
        while let Ok(record) = records.try_recv() {
            let Entry::StepFinished { result, .. } = record.entry else { continue };
            if let Some(failure) = &result.failure {
                return Err(Error::Refused(failure.message.clone()));
            }
            let output = result.output.as_deref().unwrap_or(&Value::Null);
            return T::deserialize(&output[name])
                .map_err(|cause| Error::Refused(format!("{step} gave no list: {cause}")));
        }
        Err(Error::Refused(run.error.clone().unwrap_or_default()))
    }
}
