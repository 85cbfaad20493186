//! Stands between one guest and its [`Host`]: it checks the right to each import, and counts what the guest spends.

use std::sync::Arc;

use testlab_contract::Failure;
use wasmtime_wasi::{WasiCtxView, WasiView};

use crate::ambient::Ambient;
use crate::blame::{clip, is_reserved, same_kind};
use crate::component::Component;
use crate::host::Host;
use crate::meter::{Meter, seconds};
use crate::rights::{Access, Rights};
use crate::wasi::Wasi;

/// A guest may clean up after a refusal, but not fill the record with more of them.
const MAX_REFUSALS: u32 = 16;
/// What an entry costs besides its text, so that empty ones are bounded too.
const TRACE_ENTRY_BYTES: usize = 64;

/// The data of one invocation's store.
pub(crate) struct Gatekeeper {
    pub component: Component,
    pub meter: Meter,
    host: Arc<dyn Host>,
    rights: Rights,
    /// Built on first use, since most steps never touch WASI.
    wasi: Option<Box<Wasi>>,
    spent: Spent,
    first_refusal: Option<Failure>,
    /// The latest of each kind of reserved failure that the guest has seen, and so may pass on.
    given: Vec<Failure>,
    panic: Option<String>,
}

#[derive(Default)]
struct Spent {
    memory_bytes: u64,
    trace_bytes: u64,
    requests: u64,
    proceeds: u64,
    refusals: u32,
    all_its_time: bool,
}

impl Gatekeeper {
    pub fn new(component: Component, host: Arc<dyn Host>, rights: Rights) -> Self {
        let (meter, spent) = Default::default();
        Self { component, meter, host, rights, wasi: None, spent, first_refusal: None, given: Vec::new(), panic: None }
    }

    /// Checks the right to a call, and counts the call against its limit.
    pub fn admit(&mut self, access: Access) -> Result<(), Failure> {
        if !access.is_granted(self.rights, &self.component) {
            let denial = access.denial(&self.component);
            self.host.denied(access.import(), &denial);
            return Err(denial);
        }
        let limits = self.component.limits();
        let (spent, limit, calls, setting) = match access {
            Access::Http { .. } => {
                (&mut self.spent.requests, limits.requests_per_invocation, "requests", "limits.requests_per_invocation")
            }
            Access::Proceed => {
                let limit = limits.proceeds_per_invocation;
                (&mut self.spent.proceeds, limit, "calls to proceed", "limits.proceeds_per_invocation")
            }
            _ => return Ok(()),
        };
        *spent += 1;
        if *spent > limit {
            return Err(self.component.exceeded(format_args!("made more than {limit} {calls}"), setting));
        }
        Ok(())
    }

    /// Calls the host. The time that takes does not count as the guest's computing time.
    pub fn ask<T>(&self, call: impl FnOnce(&dyn Host) -> T) -> T {
        self.meter.enter_host();
        let answer = call(&*self.host);
        self.meter.leave_host();
        answer
    }

    /// As [`Gatekeeper::ask`], for a call that may wait. It borrows mutably because a gatekeeper is not `Sync`.
    pub async fn ask_async<'a, F: Future>(&'a mut self, call: impl FnOnce(&'a dyn Host) -> F) -> F::Output {
        self.meter.enter_host();
        let answer = call(&*self.host).await;
        self.meter.leave_host();
        answer
    }

    /// Its calls count as the guest's computing time, so that a loop over the clock ends like any other.
    pub fn ambient(&self) -> &dyn Ambient {
        self.host.ambient()
    }

    /// Notes a failure that the guest is about to see. After too many refusals it returns an error, which ends the
    /// guest.
    pub fn note(&mut self, failure: &Failure) -> Result<(), Failure> {
        if failure.is_sticky() {
            let first = self.first_refusal.get_or_insert_with(|| failure.clone());
            self.spent.refusals += 1;
            if self.spent.refusals >= MAX_REFUSALS {
                return Err(first.clone());
            }
        } else if is_reserved(failure) {
            self.given.retain(|earlier| !same_kind(earlier, failure));
            self.given.push(failure.clone());
        }
        Ok(())
    }

    pub fn note_panic(&mut self, message: String) {
        self.panic = Some(clip(message));
    }

    pub fn has_proceeded(&self) -> bool {
        self.spent.proceeds > 0
    }

    pub fn spend_memory(&mut self, bytes: usize) -> Result<(), Failure> {
        self.spent.memory_bytes = self.spent.memory_bytes.saturating_add(bytes as u64);
        if self.spent.memory_bytes > self.component.limits().guest_memory_bytes {
            return Err(self.component.out_of_memory());
        }
        Ok(())
    }

    /// Counts one entry of the record, made of these texts, against the limit on trace bytes.
    pub fn spend_trace<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) -> Result<(), Failure> {
        let limit = self.component.limits().trace_bytes_per_invocation;
        self.spent.trace_bytes += (TRACE_ENTRY_BYTES + texts.into_iter().map(String::len).sum::<usize>()) as u64;
        if self.spent.trace_bytes > limit {
            let complaint = format_args!("wrote more than {limit} bytes to the trace");
            return Err(self.component.exceeded(complaint, "limits.trace_bytes_per_invocation"));
        }
        Ok(())
    }

    pub fn check_computing_time(&mut self) -> Result<(), Failure> {
        let limit = self.component.limits().guest_compute_s;
        if self.meter.spent() > seconds(limit) {
            return Err(self.out_of_time(&format!("computed for more than {limit} s"), "limits.guest_compute_s"));
        }
        Ok(())
    }

    pub fn out_of_time(&mut self, complaint: &str, setting: &str) -> Failure {
        self.spent.all_its_time = true;
        self.component.exceeded(complaint, setting)
    }

    /// What becomes of a failure that the guest returned.
    pub fn vet(&self, claimed: Failure) -> Failure {
        if self.component.is_built_in() { claimed } else { self.component.vet(claimed, &self.given) }
    }

    /// The invocation's result, given how the guest ended.
    pub fn conclude<T>(&mut self, ending: wasmtime::Result<T>) -> Result<T, Failure> {
        let result = match self.first_refusal.take() {
            Some(refusal) => Err(refusal),
            None => ending.map_err(|error| self.component.explain(&error, self.panic.as_deref())),
        };
        if let (Err(failure), true) = (&result, self.spent.all_its_time) {
            self.host.ran_out_of_time(failure);
        }
        result
    }
}

impl WasiView for Gatekeeper {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.wasi.get_or_insert_with(|| Box::new(Wasi::new(&self.host))).view()
    }
}
