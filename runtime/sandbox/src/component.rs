use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once, OnceLock};
use std::thread;

use bytes::Bytes;
use testlab_contract::{Failure, Limits};
use tokio::sync::{SemaphorePermit, SetOnce};
use wasmtime::Engine;

use crate::cache::Cache;
use crate::sandbox::{Pool, Runtime, Shared};
use crate::v1::Program;
use crate::{binary, compile, engine};

const LOADER_STACK_BYTES: usize = 8 << 20;

/// A component as it was found.
#[derive(Clone)]
pub struct Source {
    /// Names it in messages.
    pub file: String,
    /// A component, or a core module that embeds its WIT.
    pub bytes: Bytes,
    pub trust: Trust,
    /// False for decrypted code, of which nothing may reach the disk.
    pub cacheable: bool,
}

/// Where a component came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Part of this program, with the [`digest`](crate::digest) that was computed when it was built.
    BuiltIn {
        digest: &'static str,
    },
    Shipped,
    Installed,
}

/// A component that is loaded when it is first used, and then shared by its clones.
#[derive(Clone)]
pub struct Component(Arc<Inner>);

struct Inner {
    sandbox: Arc<Shared>,
    source: Source,
    digest: OnceLock<String>,
    loading: Once,
    program: SetOnce<Result<Program, Failure>>,
    /// A built-in component's code again, for the invocations that find the pool full.
    overflow: OnceLock<Result<Program, Failure>>,
}

impl Component {
    pub(crate) fn new(sandbox: Arc<Shared>, source: Source) -> Self {
        Self(Arc::new(Inner {
            sandbox,
            source,
            digest: OnceLock::new(),
            loading: Once::new(),
            program: SetOnce::new(),
            overflow: OnceLock::new(),
        }))
    }

    pub fn file(&self) -> &str {
        &self.0.source.file
    }

    pub fn bytes(&self) -> &Bytes {
        &self.0.source.bytes
    }

    pub fn trust(&self) -> Trust {
        self.0.source.trust
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.trust(), Trust::BuiltIn { .. })
    }

    /// The BLAKE2b-256 digest of its bytes, in hex.
    pub fn digest(&self) -> &str {
        match self.trust() {
            Trust::BuiltIn { digest } => digest,
            Trust::Shipped | Trust::Installed => self.0.digest.get_or_init(|| binary::digest(self.bytes())),
        }
    }

    /// Compiles the component, or reads it from the cache. Calling an export also loads the component, so await this
    /// first only to keep the loading out of your timeout.
    pub async fn load(&self) -> Result<(), Failure> {
        self.program().await.map(drop)
    }

    pub(crate) fn sandbox(&self) -> &Shared {
        &self.0.sandbox
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.sandbox().limits
    }

    pub(crate) fn cache(&self) -> Option<&Cache> {
        self.sandbox().cache.as_ref().filter(|_| self.0.source.cacheable)
    }

    pub(crate) fn unloadable(&self, reason: impl Display) -> Failure {
        self.fault(format_args!("cannot be loaded: {reason}"))
    }

    pub(crate) fn check_size(&self) -> Result<(), Failure> {
        let limit = self.limits().component_bytes;
        if !self.is_built_in() && self.bytes().len() as u64 > limit {
            return Err(self.exceeded(format_args!("is larger than {limit} bytes"), "limits.component_bytes"));
        }
        Ok(())
    }

    pub(crate) async fn program(&self) -> Result<&Program, Failure> {
        self.0.loading.call_once(|| self.start_loading());
        self.0.program.wait().await.as_ref().map_err(Failure::clone)
    }

    /// Loads on a thread outside any runtime, so that cancelling a caller loses no work, and a runtime that shuts down
    /// does not wait for it.
    fn start_loading(&self) {
        let this = self.clone();
        let load = move || {
            let loaded = catch_unwind(AssertUnwindSafe(|| this.link()));
            let _ = this.0.program.set(loaded.unwrap_or_else(|_| Err(this.unloadable("its compiler crashed"))));
        };
        if let Err(error) = thread::Builder::new().name("load".into()).stack_size(LOADER_STACK_BYTES).spawn(load) {
            let message = format!("No thread could be started to load the component '{}': {error}", self.file());
            let _ = self.0.program.set(Err(Failure::engine(message)));
        }
    }

    fn link(&self) -> Result<Program, Failure> {
        self.check_size()?;
        if !self.is_built_in() {
            binary::check_imports(self.bytes()).map_err(|reason| self.unloadable(reason))?;
        }
        let linker = &self.pool().map_or_else(|| self.sandbox().runtime(), |pool| Ok(&pool.runtime))?.linker;
        let code = self.native_code(linker.engine())?;
        Program::new(linker, &code).map_err(|error| self.unloadable(format_args!("{error:#}")))
    }

    fn pool(&self) -> Option<&Pool> {
        self.is_built_in().then(|| self.sandbox().pool()).flatten()
    }

    /// Where one invocation can run now. The slot must be kept until the invocation's store is dropped.
    pub(crate) async fn place(&self) -> Result<(&Program, &Runtime, Option<SemaphorePermit<'_>>), Failure> {
        let program = self.program().await?;
        let Some(pool) = self.pool() else { return Ok((program, self.sandbox().runtime()?, None)) };
        if let Ok(slot) = pool.slots.try_acquire() {
            return Ok((program, &pool.runtime, Some(slot)));
        }
        let runtime = self.sandbox().runtime()?;
        let relink =
            || Program::new(&runtime.linker, &deserialize(runtime.linker.engine(), &program.code().serialize()?)?);
        let overflow =
            self.0.overflow.get_or_init(|| relink().map_err(|error| self.unloadable(format_args!("{error:#}"))));
        Ok((overflow.as_ref().map_err(Failure::clone)?, runtime, None))
    }

    fn native_code(&self, engine: &Engine) -> Result<wasmtime::component::Component, Failure> {
        let deserialize = |code: &[u8]| deserialize(engine, code);
        let entry = format!("{}-{:016x}.code", self.digest(), engine::fingerprint(engine));
        if let Some(Ok(cached)) = self.cache().and_then(|cache| cache.read(&entry)).as_deref().map(deserialize) {
            return Ok(cached);
        }
        let code = match &self.sandbox().compile_helper {
            Some(helper) if !self.is_built_in() => helper.compile(self)?,
            _ => compile::compile(engine, self.bytes()).map_err(|reason| self.unloadable(reason))?,
        };
        let compiled = deserialize(&code).map_err(|error| self.unloadable(format_args!("{error:#}")))?;
        if let Some(cache) = self.cache() {
            cache.write(&entry, &code);
        }
        Ok(compiled)
    }
}

#[allow(unsafe_code)]
fn deserialize(engine: &Engine, code: &[u8]) -> wasmtime::Result<wasmtime::component::Component> {
    // SAFETY: wasmtime requires bytes that its own compiler wrote. They come from `compile`, from a component that is
    // loaded already, or from the cache, which returns only undamaged entries that this user stored under this digest
    // and this engine's fingerprint.
    unsafe { wasmtime::component::Component::deserialize(engine, code) }
}

impl fmt::Debug for Component {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Component").field("file", &self.file()).field("trust", &self.trust()).finish()
    }
}
