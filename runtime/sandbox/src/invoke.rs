//! One call of one export, in a fresh store and within the limits.

use std::sync::Arc;
use std::time::Duration;

use testlab_contract::Failure;
use wasmtime::{Engine, Store, UpdateDeadline};

use crate::component::Component;
use crate::gatekeeper::Gatekeeper;
use crate::host::{Host, NoCapability};
use crate::meter::seconds;
use crate::rights::Rights;
use crate::v1::Program;
use crate::wasi::MAX_RESOURCES;

/// What one call of a guest may use.
#[derive(Clone)]
pub struct Invocation {
    pub host: Arc<dyn Host>,
    pub rights: Rights,
    /// Bounds the whole call, including its host calls but not loading the component. A failure names this limit as
    /// `default_timeout_s`.
    pub wall_time: Option<Duration>,
}

pub(crate) struct TimedInvocation {
    invocation: Invocation,
    /// The setting that a failure names when the wall time runs out.
    time_setting: &'static str,
}

impl From<Invocation> for TimedInvocation {
    fn from(invocation: Invocation) -> Self {
        Self { invocation, time_setting: "default_timeout_s" }
    }
}

impl Component {
    /// An invocation with no rights. Such a guest has nothing to wait for, so the limit on computing time also bounds
    /// its wall time.
    pub(crate) fn no_capability(&self) -> TimedInvocation {
        let wall_time = Some(seconds(self.limits().guest_compute_s));
        let invocation = Invocation { host: Arc::new(NoCapability), rights: Rights::default(), wall_time };
        TimedInvocation { invocation, time_setting: "limits.guest_compute_s" }
    }

    pub(crate) async fn invoke<T>(
        &self,
        TimedInvocation { invocation: Invocation { host, rights, wall_time }, time_setting }: TimedInvocation,
        export: impl AsyncFnOnce(&Program, &mut Store<Gatekeeper>) -> wasmtime::Result<T>,
    ) -> Result<T, Failure> {
        let (program, runtime, _slot) = self.place().await?;
        let mut store = fresh_store(runtime.linker.engine(), Gatekeeper::new(self.clone(), host, rights));
        let meter = store.data().meter.clone();
        // Boxed, so that the callers' futures stay small.
        let call = meter.watch(&runtime.ticker, Box::pin(export(program, &mut store)));
        let ending = match wall_time {
            None => call.await,
            Some(limit) => tokio::time::timeout(limit, call).await.unwrap_or_else(|_| {
                let complaint = format!("ran for more than {} s", limit.as_secs_f64());
                Err(store.data_mut().out_of_time(&complaint, time_setting).into())
            }),
        };
        store.data_mut().conclude(ending)
    }
}

fn fresh_store(engine: &Engine, gatekeeper: Gatekeeper) -> Store<Gatekeeper> {
    let memory_limit = gatekeeper.component.limits().guest_memory_bytes;
    let mut store = Store::new(engine, gatekeeper);
    store.limiter(|gatekeeper| gatekeeper);
    // The lists in one call may all point at the same guest memory, so without this bound the host could copy far more
    // than the guest holds.
    store.set_hostcall_fuel(usize::try_from(memory_limit).unwrap_or(usize::MAX));
    store.set_max_component_handles(MAX_RESOURCES);
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(|mut store| {
        store.data_mut().check_computing_time()?;
        // Tokio's own yield lets timers and signals through before the guest goes on.
        Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
    });
    store
}
