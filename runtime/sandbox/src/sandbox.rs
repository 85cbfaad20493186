use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use testlab_contract::{Failure, Limits};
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

/// Runs components. Clones share one engine, which is built when the first component loads.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

pub(crate) struct Shared {
    pub limits: Limits,
    pub cache: Option<Cache>,
    pub compile_helper: Option<CompileHelper>,
    runtime: OnceLock<Result<Runtime, Failure>>,
}

pub(crate) struct Runtime {
    pub linker: Linker<Gatekeeper>,
    pub ticker: Ticker,
}

impl Sandbox {
    pub fn new(Config { limits, cache_dir, compile_helper }: Config) -> Self {
        Self(Arc::new(Shared { limits, cache: cache_dir.map(Cache::new), compile_helper, runtime: OnceLock::new() }))
    }

    /// Takes a component in. Nothing is read or compiled until it is used.
    pub fn component(&self, source: Source) -> Component {
        Component::new(self.0.clone(), source)
    }
}

impl Shared {
    pub fn runtime(&self) -> Result<&Runtime, Failure> {
        let start = || Runtime::new().map_err(|error| Failure::engine(format!("The sandbox cannot start: {error:#}")));
        self.runtime.get_or_init(start).as_ref().map_err(Failure::clone)
    }
}

impl Runtime {
    fn new() -> wasmtime::Result<Self> {
        let engine = engine::new()?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        ambient::link(&mut linker)?;
        v1::link(&mut linker)?;
        Ok(Self { linker, ticker: Ticker::start(engine)? })
    }
}
