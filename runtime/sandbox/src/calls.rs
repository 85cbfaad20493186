//! The exports of a component, as methods.

use std::{io, panic, thread};

use serde_json::Value;
use testlab_contract::{Extension, Failure};

use crate::component::Component;
use crate::data::{Changes, InboundCall, KeyFinding, MockReply, Outcome, WrittenKey};
use crate::invoke::Invocation;

impl Component {
    /// What the component adds. It runs with no capability, and not at all if the cache has the answer.
    pub async fn describe(&self) -> Result<Extension, Failure> {
        self.check_size()?;
        let entry = self.cache().map(|cache| (cache, format!("{}.description", self.digest())));
        let cached = entry.as_ref().and_then(|(cache, name)| cache.read(name));
        if let Some(Ok(extension)) = cached.as_deref().map(serde_json::from_slice) {
            return Ok(extension);
        }
        let text = self.invoke(self.no_capability(), async |program, store| program.describe(store).await).await?;
        let extension = serde_json::from_str(&text)
            .map_err(|error| self.fault(format_args!("gave a description that is not valid: {error}")))?;
        if let Some((cache, name)) = entry {
            cache.write(&name, text.as_bytes());
        }
        Ok(extension)
    }

    /// The component's findings on the uses of its keys. It runs with no capability.
    pub async fn check(&self, written: &[WrittenKey], metadata: &Value) -> Result<Vec<KeyFinding>, Failure> {
        self.invoke(self.no_capability(), async |program, store| program.check(store, written, metadata).await).await
    }

    /// [`Component::describe`] for any thread, inside a runtime or not.
    pub fn describe_blocking(&self) -> Result<Extension, Failure> {
        block_on(self.describe())
    }

    /// [`Component::check`] for any thread, inside a runtime or not.
    pub fn check_blocking(&self, written: &[WrittenKey], metadata: &Value) -> Result<Vec<KeyFinding>, Failure> {
        block_on(self.check(written, metadata))
    }

    /// The interfaces that `extension` calls for and the component does not export.
    pub async fn missing_exports(&self, extension: &Extension) -> Result<Vec<&'static str>, Failure> {
        Ok(self.program().await?.missing_exports(extension))
    }

    /// Runs one of the component's steps.
    pub async fn run(&self, invocation: Invocation, step: &str, params: &Value) -> Result<Outcome, Failure> {
        self.invoke(invocation.into(), async |program, store| program.run(store, step, params).await).await
    }

    /// Runs the component's wrapper of `step`. If this succeeds, the step's result is that of the last `proceed`.
    pub async fn around(&self, invocation: Invocation, step: &str, params: &Value) -> Result<(), Failure> {
        self.invoke(invocation.into(), async |program, store| {
            program.around(store, step, params).await?;
            if !store.data().has_proceeded() {
                return Err(self.fault(format_args!("wraps '{step}' and returned without calling proceed")).into());
            }
            Ok(())
        })
        .await
    }

    /// Turns a run's masked result into a document.
    pub async fn report(&self, invocation: Invocation, format: &str, run: &Value) -> Result<Vec<u8>, Failure> {
        self.invoke(invocation.into(), async |program, store| program.report(store, format, run).await).await
    }

    /// Answers a call to the mock that the component registered with `tag`.
    pub async fn answer(&self, invocation: Invocation, tag: &str, call: InboundCall) -> Result<MockReply, Failure> {
        self.invoke(invocation.into(), async |program, store| program.answer(store, tag, call).await).await
    }

    /// Withdraws what the component's steps offered.
    pub async fn pause(&self, invocation: Invocation) -> Result<Changes, Failure> {
        self.invoke(invocation.into(), async |program, store| program.pause(store).await).await
    }

    /// Restores what [`Component::pause`] withdrew.
    pub async fn resume(&self, invocation: Invocation) -> Result<Changes, Failure> {
        self.invoke(invocation.into(), async |program, store| program.resume(store).await).await
    }
}

/// Uses a thread of its own, because a runtime cannot be started inside another.
fn block_on<T: Send>(call: impl Future<Output = Result<T, Failure>> + Send) -> Result<T, Failure> {
    let drive = || io::Result::Ok(tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(call));
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, drive)?.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
    .map_err(|error| Failure::engine(format!("No thread could be started to run a component: {error}")))?
}
