use std::sync::Arc;
use std::time::Duration;

use testlab_contract::{Failure, Origin as Blame, code};

use crate::origin::Origin;
use crate::policy::Policy;
use crate::send::{Bound, Finder, Services};
use crate::{Caller, Config, Fence, Grant, Misbinding, Mode, Reply, Request, Source, Transport, Vault};

/// All that one run may reach, and the credentials that it does so with.
pub struct Network {
    pub(crate) transport: Arc<Transport>,
    pub(crate) policy: Policy,
    pub(crate) vault: Vault,
    pub(crate) services: Services,
    pub(crate) finder: Finder,
    pub(crate) bound: Bound,
    pub(crate) resource_prefix: String,
    pub(crate) default_timeout: Duration,
    pub(crate) reply_limit: u64,
}

impl Network {
    /// Fails if an entry of the setting `allow` is no target.
    pub fn new(config: Config<'_>) -> Result<Self, Failure> {
        let policy = Policy::new(&config)?;
        let vault = Vault::new(config.bindings, &config.settings.credential_release, config.masker);
        let default_timeout = Duration::try_from_secs_f64(config.settings.default_timeout_s)
            .map_err(|_| Failure::infrastructure("the setting `default_timeout_s` must be a positive number"))?;
        Ok(Self {
            bound: Bound::new(config.bindings, default_timeout),
            transport: config.transport,
            policy,
            finder: Finder::new(config.bindings.discovery()),
            services: Services::new(
                config.services.into_iter().chain(Finder::service(config.bindings.discovery())),
                &vault,
            ),
            vault,
            resource_prefix: config.resource_prefix,
            default_timeout,
            reply_limit: config.settings.limits.reply_bytes,
        })
    }

    /// Opens the origins of `fence`, and closes all others but the bindings' and the run's own mocks.
    pub fn fence_in(&mut self, fence: Fence) {
        self.policy.fence_in(fence);
    }

    /// Whether `url` may be handed to a connector, which would call it on the run's behalf.
    pub fn permit_relay(&self, caller: Caller<'_>, url: &str) -> Result<(), Failure> {
        if let Some(origin) = Origin::parse(url) {
            self.transport.check(&origin)?;
        }
        self.policy.permit_relay(caller, url)
    }

    /// Adds the origin of `url` to the target `dataplanes`, but only if `answered_by`, the URL whose reply gave it, is
    /// in the management API of the engine's connector. What the bound Discovery Finder gave is opened to built-in steps.
    pub fn declare_dataplane(&self, url: &str, answered_by: &str) {
        if self.finder.note(url, answered_by) {
            self.policy.declare_discovered(url);
        }
        self.policy.declare_dataplane(url, answered_by);
    }

    /// What the outcome of `request` shows to be wrong with a binding.
    pub fn misbinding(
        &self,
        caller: Caller<'_>,
        request: &Request,
        outcome: Result<&Reply, &Failure>,
    ) -> Option<Misbinding> {
        match outcome {
            Err(failure) => {
                let is_unreachable = failure.code == code::TRANSPORT_FAILED && failure.origin == Blame::Infrastructure;
                is_unreachable.then(|| Misbinding { message: failure.message.clone(), refused_key: None })
            }
            Ok(reply) if caller.manages() && request.service.is_none() => self.bound.misbinding(reply),
            Ok(_) => None,
        }
    }

    /// Resolves a component's `allow.http`.
    pub fn grant(&self, component: &str, source: Source, targets: &[String]) -> Result<Grant, Failure> {
        self.policy.grant(component, source, targets)
    }

    pub fn is_strict(&self) -> bool {
        self.policy.mode == Mode::Strict
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }
}
