//! One call of one export, in a fresh store and within the limits.

use std::sync::Arc;
use std::time::Duration;

use testlab_contract::Failure;
use wasmtime::{Engine, Store, UpdateDeadline};

use crate::component::Component;
use crate::guest::Guest;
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
    /// Bounds the call with its host calls, but not the loading. Failures name it as `default_timeout_s`.
    pub wall_time: Option<Duration>,
}

/// An invocation, with the name of the setting behind its wall time.
pub(crate) struct Terms(Invocation, &'static str);

impl From<Invocation> for Terms {
    fn from(invocation: Invocation) -> Self {
        Self(invocation, "default_timeout_s")
    }
}

impl Component {
    /// A guest with no capability has nothing to wait for, so its computing time bounds its sleep as well.
    pub(crate) fn no_capability(&self) -> Terms {
        let wall_time = Some(seconds(self.limits().guest_compute_s));
        Terms(
            Invocation { host: Arc::new(NoCapability), rights: Rights::default(), wall_time },
            "limits.guest_compute_s",
        )
    }

    pub(crate) async fn invoke<T>(
        &self,
        Terms(Invocation { host, rights, wall_time }, wall_setting): Terms,
        export: impl AsyncFnOnce(&Program, &mut Store<Guest>) -> wasmtime::Result<T>,
    ) -> Result<T, Failure> {
        let program = self.program().await?;
        let runtime = self.sandbox().runtime()?;
        let mut store = fresh_store(runtime.linker.engine(), Guest::new(self.clone(), host, rights));
        let meter = store.data().meter.clone();
        // Boxed, so that the callers' futures stay small.
        let call = meter.watch(&runtime.ticker, Box::pin(export(program, &mut store)));
        let ending = match wall_time {
            None => call.await,
            Some(limit) => tokio::time::timeout(limit, call).await.unwrap_or_else(|_| {
                Err(self.exceeded(format_args!("ran for more than {} s", limit.as_secs_f64()), wall_setting).into())
            }),
        };
        store.data_mut().conclude(ending)
    }
}

fn fresh_store(engine: &Engine, guest: Guest) -> Store<Guest> {
    let memory_limit = guest.component.limits().guest_memory_bytes;
    let mut store = Store::new(engine, guest);
    store.limiter(|guest| guest);
    // Lists may name the same bytes many times, so one call could copy far more than the guest holds.
    store.set_hostcall_fuel(usize::try_from(memory_limit).unwrap_or(usize::MAX));
    store.set_max_component_handles(MAX_RESOURCES);
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(|store| {
        store.data().check_computing_time()?;
        // Tokio's own yield lets timers and signals through before the guest goes on.
        Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
    });
    store
}
