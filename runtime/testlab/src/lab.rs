use std::sync::Arc;

use testlab_compiler::Catalog;
use testlab_network::Transport;
use testlab_player::Platform;
use testlab_sandbox::{CompileHelper, Config, Sandbox, default_cache_dir};
use testlab_settings::Settings;

use crate::Error;
use crate::extensions::Extensions;

/// The settings, the sandbox and the connections that runs share. Clones are cheap and share them too.
///
/// The program must be built with `panic = "unwind"`, which is Rust's default; see the [crate's notes](crate#panics).
#[cfg_attr(
    panic = "abort",
    deprecated = "testlab needs `panic = \"unwind\"`: with \"abort\", a TCK's pattern or schema can end the process"
)]
#[derive(Clone)]
pub struct Lab {
    pub(crate) platform: Platform,
    pub(crate) sandbox: Sandbox,
    pub(crate) built_ins: Arc<Extensions>,
}

impl Lab {
    /// A lab that compiles components in this process, with no bound on the time and memory that takes.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Self::build(settings, None)
    }

    /// A lab that compiles shipped and installed components in a child process, under the limits of the settings.
    /// The helper is a program that calls [`testlab_sandbox::compile_helper_main`].
    pub fn with_compile_helper(settings: Settings, helper: CompileHelper) -> Result<Self, Error> {
        Self::build(settings, Some(helper))
    }

    fn build(settings: Settings, compile_helper: Option<CompileHelper>) -> Result<Self, Error> {
        let sandbox = Sandbox::new(Config { limits: settings.limits, cache_dir: default_cache_dir(), compile_helper });
        let built_ins = Arc::new(Extensions::built_in(&sandbox));
        let platform = Platform { transport: Transport::new(&settings)?, settings: Arc::new(settings) };
        Ok(Self { platform, sandbox, built_ins })
    }

    pub fn settings(&self) -> &Settings {
        &self.platform.settings
    }

    /// The contracts of the built-in components.
    pub fn catalog(&self) -> &Catalog {
        &self.built_ins.catalog
    }
}
