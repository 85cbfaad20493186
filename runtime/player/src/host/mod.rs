//! The host's side of one guest invocation. Each capability has a module; this one decides who gets which.

mod ambient;
mod answers;
mod apis;
mod choices;
mod engine_guard;
mod http;
mod imports;
mod mocks;
mod nested;
mod variables;

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use serde_json::Value;
use testlab_contract::{self as contract, Failure, Need, VariableUse};
use testlab_events::Activity;
use testlab_recording::{Execution, Strand};
use testlab_sandbox::{Component, Invocation, Rights};

pub(crate) use answers::Responder;
pub(crate) use http::{guest_reply, network_request};

use crate::control::interruption;
use crate::extensions::Guest;
use crate::frame::Frame;
use crate::invoke::{ActionResult, BoundStep};

/// Serves the imports of one step or wrapper, for one call of its component.
pub(crate) struct StepHost {
    pub frame: Arc<Frame>,
    pub bound: Arc<BoundStep>,
    pub guest: Arc<Guest>,
    /// This guest's position among the step's wrappers, from the outside in. The step itself comes last.
    layer: usize,
    purpose: Purpose,
    strand: Strand,
    /// The invocation that is under way.
    execution: Mutex<Option<Execution>>,
    /// Redirects included.
    requests: AtomicU64,
    last_proceed: Mutex<Option<Result<ActionResult, Failure>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Acting,
    /// It computes a mock's reply.
    Answering,
    /// The guest withdraws or restores what its step offered, so neither a stop nor a pause interrupts it.
    Pausing,
}

impl StepHost {
    pub fn new(frame: Arc<Frame>, bound: Arc<BoundStep>, layer: usize) -> Arc<Self> {
        let strand = frame.scope.strand.clone();
        Self::build(frame, bound, layer, Purpose::Acting, &strand)
    }

    pub fn for_pausing(&self, strand: &Strand) -> Arc<Self> {
        Self::build(Arc::clone(&self.frame), Arc::clone(&self.bound), self.layer, Purpose::Pausing, strand)
    }

    fn build(frame: Arc<Frame>, bound: Arc<BoundStep>, layer: usize, purpose: Purpose, strand: &Strand) -> Arc<Self> {
        let entry = frame.step().wrappers.get(layer).map_or(&bound.action.extension, |wrapping| &wrapping.extension);
        let guest = Arc::clone(&frame.context().guests[&entry.index]);
        let strand = strand.at(|step| format!("{step} by {}", entry.name));
        let (execution, requests, last_proceed) = Default::default();
        Arc::new(Self { frame, bound, guest, layer, purpose, strand, execution, requests, last_proceed })
    }

    pub fn component(&self) -> &Component {
        &self.guest.extension.component
    }

    /// Makes one `call` of the component, with this as its host.
    pub async fn invoke<T, F>(self: &Arc<Self>, call: impl FnOnce(Invocation) -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        self.strand.step_on().await;
        let is_timed = !self.guest.is_built_in() && !self.strand.is_replaying();
        let wall_time = is_timed.then(|| self.frame.context().default_timeout());
        let execution = self.execution.lock().insert(self.strand.begin()).clone();
        execution.of(call(Invocation { host: Arc::clone(self) as _, rights: self.rights(), wall_time })).await
    }

    pub fn take_last_proceed(&self) -> Option<Result<ActionResult, Failure>> {
        self.last_proceed.lock().take()
    }

    /// The step's contract, unless this guest only wraps it.
    fn contract(&self) -> Option<&contract::Step> {
        (self.layer == self.bound.parameters.wrappers.len()).then(|| self.bound.action.contract())
    }

    fn needs(&self, need: Need) -> bool {
        self.contract().is_some_and(|contract| contract.needs.contains(&need))
    }

    fn rights(&self) -> Rights {
        let parameters = || self.contract().into_iter().flat_map(|contract| contract.parameters.values());
        let structural = Rights {
            nested: self.purpose != Purpose::Pausing
                && parameters().any(|parameter| parameter.late || parameter.nested.is_some()),
            proceed: self.contract().is_none() && self.purpose == Purpose::Acting,
            ..Rights::default()
        };
        if !self.guest.is_built_in() {
            // Requests and reads are judged one by one, so that a denial can name what was asked for.
            let allow = &self.guest.extension.allow;
            let operator = allow.operator && self.purpose != Purpose::Pausing;
            return Rights { http: true, variables: true, mocks: allow.mocks, operator, ..structural };
        }
        let reads = self.contract().is_some_and(|contract| !contract.reads.is_empty())
            || parameters().any(|each| each.fallback.is_some() || each.variable == Some(VariableUse::Read));
        Rights {
            http: self.needs(Need::Http) || self.needs(Need::Management),
            variables: reads,
            mocks: self.needs(Need::Mocks),
            operator: self.needs(Need::Operator),
            store: self.needs(Need::Store),
            credentials: self.needs(Need::Credentials),
            ..structural
        }
    }

    /// A value as this guest may see it. Unless the guest is built in, every credential in the value is taken out.
    pub fn scrubbed<'v>(&self, value: &'v Value) -> Cow<'v, Value> {
        if self.guest.is_built_in() {
            return Cow::Borrowed(value);
        }
        self.frame.context().network.vault().scrub(value)
    }

    fn scrubbed_shared(&self, value: Arc<Value>) -> Arc<Value> {
        match self.scrubbed(&value) {
            Cow::Owned(scrubbed) => Arc::new(scrubbed),
            Cow::Borrowed(_) => value,
        }
    }

    fn scrubbed_text(&self, text: String) -> String {
        if self.guest.is_built_in() {
            return text;
        }
        self.frame.context().network.vault().scrub_text(&text).into_owned()
    }

    fn scrubbed_failure(&self, failure: Failure) -> Failure {
        let context = failure.context.map(|context| Box::new(self.scrubbed(&context).into_owned()));
        Failure { message: self.scrubbed_text(failure.message), context, ..failure }
    }

    /// Records a denial, and gives it back for the guest.
    fn deny(&self, target: String, failure: Failure) -> Failure {
        let component = Arc::clone(&self.guest.about);
        self.frame.record(Activity::Denied { component, target, failure: failure.clone() });
        failure
    }

    fn is_interruptible(&self) -> bool {
        self.frame.is_interruptible() && self.purpose != Purpose::Pausing
    }

    /// Keeps a step that is finishing its last request from starting anything new.
    fn refuse_if_stopping(&self) -> Result<(), Failure> {
        self.frame.context().bound_held_records(self.frame.about.test.index);
        let stop =
            self.is_interruptible().then(|| self.strand.stop(self.frame.context().controller().reason_to_stop()));
        stop.flatten().map(interruption).map_or(Ok(()), Err)
    }

    /// Completes when a wait or a choice of this guest must stop its clock.
    async fn paused(&self) {
        if !self.is_interruptible() {
            return std::future::pending().await;
        }
        self.frame.context().controller().until_paused_is(true).await;
    }
}
