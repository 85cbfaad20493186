//! Who may reach what. Nothing here does I/O.

mod area;
mod consent;
mod directory;
mod fence;
mod grant;
mod mocks;
mod prefix;
mod target;

use std::collections::HashSet;

use parking_lot::RwLock;
use serde_json::json;
use testlab_contract::Failure;
use testlab_settings::{BindingId, Discovery};
use url::Url;

pub use self::consent::Consent;
pub use self::fence::Fence;
pub use self::grant::{Access, Approval, Grant, Source};
pub use self::target::Target;

use self::area::{Area, Position};
use self::directory::{Directory, ManagementApi};
use self::grant::Reach;
use self::mocks::MockAddresses;
use crate::origin::{Origin, has_user_info};
use crate::{Config, Mode, OriginPattern};

/// On whose behalf a request is made.
#[derive(Clone, Copy, Debug)]
pub enum Caller<'a> {
    /// A built-in step. With `management`, it is trusted with the connectors' management APIs and their keys.
    BuiltIn { management: bool },
    /// The player itself, as for a schema's `$ref`.
    Host,
    /// A shipped or installed component.
    Component(&'a Grant),
}

impl Caller<'_> {
    pub(crate) fn manages(self) -> bool {
        matches!(self, Caller::BuiltIn { management: true })
    }

    pub(crate) fn is_component(self) -> bool {
        matches!(self, Caller::Component(_))
    }

    pub(crate) fn without_management(self) -> Self {
        if self.manages() { Caller::BuiltIn { management: false } } else { self }
    }
}

pub(crate) struct Policy {
    pub mode: Mode,
    directory: Directory,
    /// The setting `allow`.
    allowed: Vec<Reach>,
    dataplanes: RwLock<HashSet<Origin>>,
    /// What the bound Discovery Finder has named.
    discovered: RwLock<HashSet<Origin>>,
    mocks: MockAddresses,
    fence: Option<Fence>,
}

impl Policy {
    pub fn new(config: &Config<'_>) -> Result<Self, Failure> {
        let directory = Directory::new(config);
        let allowed = config.settings.allow.iter().map(|text| allowed_reach(text, &directory));
        Ok(Self {
            mode: config.mode,
            allowed: allowed.collect::<Result<_, _>>()?,
            directory,
            dataplanes: RwLock::default(),
            discovered: RwLock::default(),
            mocks: config.mocks.as_ref().map(MockAddresses::new).unwrap_or_default(),
            fence: None,
        })
    }

    pub fn fence_in(&mut self, fence: Fence) {
        let reach =
            |origin: &OriginPattern| Reach { target: Target::Address(origin.clone()), origins: vec![origin.clone()] };
        self.allowed.extend(fence.origins.iter().map(reach));
        self.fence = Some(fence);
    }

    /// A participant's system chooses its data planes and its redirects, so neither opens anything.
    fn permit_within_fence(&self, path: &str, origin: &Origin) -> Result<(), Failure> {
        let is_the_servers =
            || self.is_bound(origin) || self.discovered.read().contains(origin) || self.mocks.is_own(origin, path);
        self.fence.as_ref().filter(|_| !is_the_servers()).map_or(Ok(()), |fence| fence.permit(origin))
    }

    pub fn permit_redirect(&self, from: &Origin, to: &Origin) -> Result<(), Failure> {
        self.fence.as_ref().filter(|_| from != to).map_or(Ok(()), |fence| fence.permit(to))
    }

    pub fn grant(&self, component: &str, source: Source, targets: &[String]) -> Result<Grant, Failure> {
        let access = targets.iter().map(|text| {
            let target: Target = text.parse().map_err(|failure: Failure| Failure {
                message: format!("in `allow.http` of the component `{component}`, {failure}"),
                ..failure
            })?;
            let origins = self.directory.origins_of(&target);
            Ok(Access {
                target: target.to_string(),
                origins: origins.iter().map(ToString::to_string).collect(),
                administers_connector: self.directory.has_api(&target),
                approval: if source == Source::Installed { Approval::Allowed } else { self.approval(&target) },
                reach: Reach { target, origins },
            })
        });
        Ok(Grant { component: component.to_owned(), source, access: access.collect::<Result<_, Failure>>()? })
    }

    fn approval(&self, target: &Target) -> Approval {
        let origins = self.directory.origins_of(target);
        let allowed_by_origin = !origins.is_empty()
            && !self.directory.is_connector(target)
            && origins.iter().all(|origin| self.allows_origin(&origin.0));
        if self.allows_target(target) || allowed_by_origin {
            Approval::Allowed
        } else if origins.is_empty() || self.directory.is_ordinary(target) {
            Approval::Ask
        } else {
            Approval::NeedsFlag
        }
    }

    fn allows_target(&self, target: &Target) -> bool {
        self.allowed.iter().any(|reach| reach.target == *target)
    }

    fn allows_origin(&self, origin: &Origin) -> bool {
        self.allowed.iter().any(|reach| reach.covers(origin))
    }

    /// Whether the operator bound or allowed `origin`, so that it may be shown the client certificate.
    pub fn is_trusted(&self, origin: &Origin) -> bool {
        self.allows_origin(origin) || self.is_bound(origin)
    }

    fn is_bound(&self, origin: &Origin) -> bool {
        let apis = self.directory.apis.iter().filter(|api| api.is_bound()).map(|api| &api.area);
        self.directory.bound.iter().chain(apis).any(|area| area.origin == *origin)
    }

    /// Whether `caller` may send to `url`, whose origin is `origin`.
    pub fn permit(&self, caller: Caller<'_>, url: &Url, origin: &Origin) -> Result<(), Failure> {
        self.permit_within_fence(url.path(), origin)?;
        match caller {
            Caller::Component(grant) => self.permit_component(grant, url, origin)?,
            _ if self.mode == Mode::Open => return Ok(()),
            _ => self.permit_strictly(caller.manages(), url.path(), origin)?,
        }
        if self.mocks.is_server(origin) && !self.mocks.is_own(origin, url.path()) && !self.allows_origin(origin) {
            let what = format!("{origin}{}, which is on the mock server but not among this run's mocks,", url.path());
            return Err(strict_denial(&what, &Target::from(origin)));
        }
        Ok(())
    }

    fn permit_component(&self, grant: &Grant, url: &Url, origin: &Origin) -> Result<(), Failure> {
        if has_user_info(url) {
            return Err(Failure::denied(format!(
                "the component `{}` may not put a user name or password in a URL (to {origin}). Send a header instead",
                grant.component
            )));
        }
        let apis = self.directory.apis_at(origin, url.path());
        if let Some(api) = apis.first()
            && !grant.has(|reach| apis.iter().any(|api| api.owner == reach.target))
        {
            return Err(self.component_denial(grant, &format!("call {}", describe(api, origin)), &api.owner));
        }
        let is_dataplane = self.dataplanes.read().contains(origin);
        let fits = |reach: &Reach| reach.covers(origin) || is_dataplane && reach.target == Target::Dataplanes;
        if grant.has(fits) {
            return Ok(());
        }
        let wanted = match grant.access.iter().find(|access| fits(&access.reach)) {
            Some(withheld) => withheld.reach.target.clone(),
            None if is_dataplane => Target::Dataplanes,
            None => self.directory.target_for(origin),
        };
        Err(self.component_denial(grant, &format!("call {origin}"), &wanted))
    }

    fn permit_strictly(&self, manages: bool, path: &str, origin: &Origin) -> Result<(), Failure> {
        let apis = self.directory.apis_at(origin, path);
        if let Some(api) = apis.first() {
            if !manages && !apis.iter().any(|api| self.allows_target(&api.owner)) {
                return Err(strict_denial(&describe(api, origin), &api.owner));
            }
            if apis.iter().any(|api| api.is_bound() && api.area.origin == *origin) {
                return Ok(());
            }
        }
        let reachable = self.directory.supplied.contains(origin)
            || self.directory.bound.iter().any(|area| area.origin == *origin)
            || self.allows_origin(origin)
            || self.dataplanes.read().contains(origin)
            || self.discovered.read().contains(origin)
            || self.mocks.is_own(origin, path);
        if reachable { Ok(()) } else { Err(strict_denial(&origin.to_string(), &Target::from(origin))) }
    }

    /// Whether a component may have the host add a service's credentials.
    pub fn permit_service(&self, caller: Caller<'_>, name: &str) -> Result<(), Failure> {
        let target = Target::Service(name.to_owned());
        match caller {
            _ if name == Discovery::NAME && !caller.manages() => {
                Err(Failure::denied(format!("only the step that discovers connectors may use `{name}`")))
            }
            Caller::Component(grant) if !grant.has(|reach| reach.target == target) => {
                Err(self.component_denial(grant, &format!("use the credentials of the service `{name}`"), &target))
            }
            _ => Ok(()),
        }
    }

    pub fn permit_relay(&self, caller: Caller<'_>, url: &str) -> Result<(), Failure> {
        let parsed = Url::parse(url).ok().and_then(|url| Some((Origin::of(&url)?, url)));
        let unrestricted = self.mode == Mode::Open && !caller.is_component();
        match parsed {
            _ if unrestricted || url.is_empty() => Ok(()),
            // URL parsers disagree on where the host ends if there is a backslash or a control character, so the
            // connector might call another host than the one checked here.
            Some((origin, parsed)) if !url.contains(|c: char| c == '\\' || c.is_control()) => {
                self.permit(caller.without_management(), &parsed, &origin)?;
                // A data plane can add a path to the address that it was given.
                match self.directory.apis_below(&parsed).find(|api| !self.allows_target(&api.owner)) {
                    Some(api) => {
                        Err(strict_denial(&format!("an address above {}", describe(api, &origin)), &api.owner))
                    }
                    None => Ok(()),
                }
            }
            _ => Err(Failure::denied(format!(
                "`{url}` may not be handed to a connector, as it cannot be checked. Write a plain http or https \
                 address, or run with `--network open`"
            ))),
        }
    }

    pub fn declare_discovered(&self, url: &str) {
        self.discovered.write().extend(Origin::parse(url));
    }

    pub fn declare_dataplane(&self, url: &str, answered_by: &str) {
        let Ok(answered_by) = Url::parse(answered_by) else { return };
        let from_engine = Origin::of(&answered_by).zip(self.engine_api()).is_some_and(|(origin, api)| {
            api.origin == origin && matches!(api.locate(&origin, answered_by.path()), Position::Inside(_))
        });
        if from_engine {
            self.dataplanes.write().extend(Origin::parse(url));
        }
    }

    /// Refuses a raw POST to the engine's connector that would create or offer a resource without the run's prefix.
    pub fn guard_creation(&self, url: &Url, origin: &Origin, body: &[u8], prefix: &str) -> Result<(), Failure> {
        self.engine_api().map_or(Ok(()), |api| prefix::guard(api.locate(origin, url.path()), body, prefix))
    }

    fn engine_api(&self) -> Option<&Area> {
        let engine = Target::Binding(BindingId::ENGINE_CONNECTOR);
        self.directory.apis.iter().find(|api| api.owner == engine).map(|api| &api.area)
    }

    fn component_denial(&self, grant: &Grant, what: &str, wanted: &Target) -> Failure {
        grant.denial(what, wanted, self.approval(wanted) == Approval::NeedsFlag)
    }
}

fn allowed_reach(text: &str, directory: &Directory) -> Result<Reach, Failure> {
    let target: Target = text.parse().map_err(|failure| Failure::infrastructure(format!("in `--allow`, {failure}")))?;
    Ok(Reach { origins: directory.origins_of(&target), target })
}

fn describe(api: &ManagementApi, origin: &Origin) -> String {
    format!("the management API of `{}` at {origin}", api.owner)
}

fn strict_denial(what: &str, wanted: &Target) -> Failure {
    Failure::denied(format!("{what} is closed to this run. To allow it, run with `{}`", wanted.flag()))
        .with_context(json!({"target": wanted.to_string()}))
}
