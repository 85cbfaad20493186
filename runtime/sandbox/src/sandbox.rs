use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread::available_parallelism;

use testlab_contract::{Failure, Limits};
use tokio::sync::Semaphore;
use wasmtime::Engine;
use wasmtime::component::Linker;

use crate::cache::Cache;
use crate::compile::CompileHelper;
use crate::component::{Component, Source};
use crate::gatekeeper::Gatekeeper;
use crate::meter::Ticker;
use crate::{ambient, engine, v1};

/// The settings of a [`Sandbox`].
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub limits: Limits,
    /// The cache's folder, which must hold nothing else: the sandbox removes old files there. Without one, every
    /// process compiles anew.
    pub cache_dir: Option<PathBuf>,
    /// Without one, untrusted components compile in this process, where the compile limits do not apply.
    pub compile_helper: Option<CompileHelper>,
}

/// The pool has this many slots for each core, within these bounds. A nested step takes one more.
const SLOTS_PER_CORE: usize = 4;
const SLOTS: RangeInclusive<usize> = 16..=256;

/// Runs components. Clones share its engines, each of which is built when it is first needed.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

pub(crate) struct Shared {
    pub limits: Limits,
    pub cache: Option<Cache>,
    pub compile_helper: Option<CompileHelper>,
    runtime: OnceLock<Result<Runtime, Failure>>,
    pool: OnceLock<Option<Pool>>,
}

pub(crate) struct Runtime {
    pub linker: Linker<Gatekeeper>,
    pub ticker: Ticker,
}

/// Where built-in components run, while it has a free slot. Others may have any shape, and would not fit.
pub(crate) struct Pool {
    pub runtime: Runtime,
    pub slots: Semaphore,
}

impl Sandbox {
    pub fn new(Config { limits, cache_dir, compile_helper }: Config) -> Self {
        let (cache, runtime, pool) = (cache_dir.map(Cache::new), OnceLock::new(), OnceLock::new());
        Self(Arc::new(Shared { limits, cache, compile_helper, runtime, pool }))
    }

    /// Takes a component in. Nothing is read or compiled until it is used.
    pub fn component(&self, source: Source) -> Component {
        Component::new(self.0.clone(), source)
    }
}

impl Shared {
    pub fn runtime(&self) -> Result<&Runtime, Failure> {
        let unstarted = |error| Failure::engine(format!("The sandbox cannot start: {error:#}"));
        let start = || engine::new().and_then(Runtime::new).map_err(unstarted);
        self.runtime.get_or_init(start).as_ref().map_err(Failure::clone)
    }

    pub fn pool(&self) -> Option<&Pool> {
        let start = || {
            let cores = available_parallelism().map_or(1, NonZeroUsize::get);
            let slots = (cores * SLOTS_PER_CORE).clamp(*SLOTS.start(), *SLOTS.end());
            Some(Pool { runtime: Runtime::new(engine::pooled(slots as u32)?).ok()?, slots: Semaphore::new(slots) })
        };
        self.pool.get_or_init(start).as_ref()
    }
}

impl Runtime {
    fn new(engine: Engine) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        ambient::link(&mut linker)?;
        v1::link(&mut linker)?;
        Ok(Self { linker, ticker: Ticker::start(engine)? })
    }
}
