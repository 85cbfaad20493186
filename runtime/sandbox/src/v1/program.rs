//! A linked component and the calls of its exports.

use serde_json::Value;
use testlab_contract::{Extension, Failure, Nesting};
use wasmtime::Store;
use wasmtime::component::{Component, Instance, InstancePre, Linker};

use super::convert::json;
use super::exported::{answers, description, keys, pausing, reports, steps, wrappers};
use super::{PACKAGE, wit};
use crate::blame::clip;
use crate::data::{Changes, InboundCall, KeyFinding, MockReply, Outcome, Output, WrittenKey};
use crate::gatekeeper::Gatekeeper;

/// Each interface is looked up by itself, so that a component may leave out those that it does not need.
pub(crate) struct Program {
    linked: InstancePre<Gatekeeper>,
    description: description::GuestIndices,
    steps: Export<steps::GuestIndices>,
    wrappers: Export<wrappers::GuestIndices>,
    keys: Export<keys::GuestIndices>,
    reports: Export<reports::GuestIndices>,
    answers: Export<answers::GuestIndices>,
    pausing: Export<pausing::GuestIndices>,
}

struct Export<Indices> {
    name: &'static str,
    indices: Option<Indices>,
}

impl<Indices> Export<Indices> {
    fn new(name: &'static str, found: wasmtime::Result<Indices>) -> Self {
        Self { name, indices: found.ok() }
    }

    fn get(&self, store: &Store<Gatekeeper>) -> Result<&Indices, Failure> {
        let missing = || store.data().component.fault(format_args!("does not export '{}' of {PACKAGE}", self.name));
        self.indices.as_ref().ok_or_else(missing)
    }

    fn missing(&self, needed: bool) -> Option<&'static str> {
        (needed && self.indices.is_none()).then_some(self.name)
    }
}

impl Program {
    pub fn new(linker: &Linker<Gatekeeper>, component: &Component) -> wasmtime::Result<Self> {
        let linked = linker.instantiate_pre(component)?;
        Ok(Self {
            description: description::GuestIndices::new(&linked)
                .map_err(|_| wasmtime::format_err!("it does not export 'description' of {PACKAGE}"))?,
            steps: Export::new("steps", steps::GuestIndices::new(&linked)),
            wrappers: Export::new("wrappers", wrappers::GuestIndices::new(&linked)),
            keys: Export::new("keys", keys::GuestIndices::new(&linked)),
            reports: Export::new("reports", reports::GuestIndices::new(&linked)),
            answers: Export::new("answers", answers::GuestIndices::new(&linked)),
            pausing: Export::new("pausing", pausing::GuestIndices::new(&linked)),
            linked,
        })
    }

    pub fn code(&self) -> &Component {
        self.linked.component()
    }

    pub fn missing_exports(&self, extension: &Extension) -> Vec<&'static str> {
        let mut parameters = extension.steps.iter().flat_map(|step| step.parameters.values());
        let missing = [
            self.steps.missing(!extension.steps.is_empty()),
            self.wrappers.missing(!extension.wrappers.is_empty()),
            self.keys.missing(extension.keys.iter().any(|key| key.checked)),
            self.reports.missing(!extension.reports.is_empty()),
            self.answers.missing(parameters.any(|parameter| parameter.nested == Some(Nesting::Answer))),
            self.pausing.missing(extension.steps.iter().any(|step| step.pausable)),
        ];
        missing.into_iter().flatten().collect()
    }

    async fn instantiate(&self, store: &mut Store<Gatekeeper>) -> wasmtime::Result<Instance> {
        self.linked.instantiate_async(store).await
    }

    pub async fn describe(&self, store: &mut Store<Gatekeeper>) -> wasmtime::Result<String> {
        let instance = self.instantiate(store).await?;
        let text = self.description.load(&mut *store, &instance)?.call_describe(&mut *store).await?;
        store.data().component.check_parsed_size(&text)?;
        Ok(text)
    }

    pub async fn run(&self, store: &mut Store<Gatekeeper>, step: &str, params: &Value) -> wasmtime::Result<Outcome> {
        let instance = self.instantiate(store).await?;
        let export = self.steps.get(store)?.load(&mut *store, &instance)?;
        let returned = export.call_run(&mut *store, step, &json(params)).await?;
        let steps::Outcome { output, call, status } = vetted(store, returned)?;
        let component = &store.data().component;
        let output = match output {
            steps::Output::Value(text) => Output::Value(component.parse(&text, "an output")?),
            steps::Output::ReplyBody => Output::ReplyBody,
        };
        Ok(Outcome { output, call, status: status.filter(|_| component.is_built_in()) })
    }

    pub async fn around(&self, store: &mut Store<Gatekeeper>, step: &str, params: &Value) -> wasmtime::Result<()> {
        let instance = self.instantiate(store).await?;
        let export = self.wrappers.get(store)?.load(&mut *store, &instance)?;
        let returned = export.call_around(&mut *store, step, &json(params)).await?;
        Ok(vetted(store, returned)?)
    }

    pub async fn check(
        &self,
        store: &mut Store<Gatekeeper>,
        written: &[WrittenKey],
        metadata: &Value,
    ) -> wasmtime::Result<Vec<KeyFinding>> {
        let instance = self.instantiate(store).await?;
        let export = self.keys.get(store)?.load(&mut *store, &instance)?;
        let written: Vec<_> = written.iter().map(keys::WrittenKey::from).collect();
        let findings = export.call_check(&mut *store, &written, &json(metadata)).await?;
        let gatekeeper = store.data_mut();
        let checked = findings.into_iter().map(|keys::Finding { key, warning, message }| {
            gatekeeper.spend_trace([&message])?;
            if key as usize >= written.len() {
                return Err(gatekeeper
                    .component
                    .fault(format_args!("found fault with key {key}, which it was not given")));
            }
            Ok(KeyFinding { key: key as usize, warning, message: clip(message) })
        });
        Ok(checked.collect::<Result<_, _>>()?)
    }

    pub async fn report(&self, store: &mut Store<Gatekeeper>, format: &str, run: &Value) -> wasmtime::Result<Vec<u8>> {
        let instance = self.instantiate(store).await?;
        let export = self.reports.get(store)?.load(&mut *store, &instance)?;
        let returned = export.call_report(&mut *store, format, &json(run)).await?;
        Ok(vetted(store, returned)?)
    }

    pub async fn answer(
        &self,
        store: &mut Store<Gatekeeper>,
        tag: &str,
        call: InboundCall,
    ) -> wasmtime::Result<MockReply> {
        let instance = self.instantiate(store).await?;
        let export = self.answers.get(store)?.load(&mut *store, &instance)?;
        let returned = export.call_answer(&mut *store, tag, &call.into()).await?;
        Ok(vetted(store, returned)?.lift(&store.data().component)?)
    }

    pub async fn pause(&self, store: &mut Store<Gatekeeper>) -> wasmtime::Result<Changes> {
        let changes = self.pausing(store).await?.call_pause(&mut *store).await?;
        Ok(changes.lift(store.data_mut())?)
    }

    pub async fn resume(&self, store: &mut Store<Gatekeeper>) -> wasmtime::Result<Changes> {
        let changes = self.pausing(store).await?.call_resume(&mut *store).await?;
        Ok(changes.lift(store.data_mut())?)
    }

    async fn pausing(&self, store: &mut Store<Gatekeeper>) -> wasmtime::Result<pausing::Guest> {
        let instance = self.instantiate(store).await?;
        self.pausing.get(store)?.load(store, &instance)
    }
}

fn vetted<T>(store: &Store<Gatekeeper>, returned: Result<T, wit::types::Failure>) -> Result<T, Failure> {
    let gatekeeper = store.data();
    returned.or_else(|claimed| Err(gatekeeper.vet(claimed.lift(&gatekeeper.component)?)))
}
