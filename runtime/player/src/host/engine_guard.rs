//! Keeps a participant from steering a step to the engine's services, as by a link in a reply or a part of an address.

use testlab_contract::Failure;
use testlab_language::references_in;
use testlab_network::{climbs, is_same_listener};
use testlab_sandbox::Request;

use super::StepHost;
use crate::participant::engine_addresses;

impl StepHost {
    /// In a participant's run, only a step that names one of the engine's bindings may call it.
    pub(super) fn guard_engine(&self, request: &Request) -> Result<(), Failure> {
        let (context, url) = (self.frame.context(), request.url.as_str());
        let is_own_mock = || self.frame.lane.mocks.as_ref().is_some_and(|mocks| url.starts_with(mocks.base_url()));
        if context.options.participant.is_none() || (is_own_mock() && !climbs(url)) {
            return Ok(());
        }
        // Services may share a host, and then the path tells them apart.
        let nearby: Vec<_> =
            engine_addresses(&context.settings).filter(|(_, own)| is_same_listener(own, url)).collect();
        let depth = |own: &str| Some(own.trim_end_matches('/')).filter(|own| url.starts_with(own)).map(str::len);
        let deepest = nearby.iter().map(|(_, own)| depth(own)).max().flatten();
        let owners: Vec<_> =
            nearby.iter().filter(|(_, own)| depth(own) == deepest).map(|(binding, _)| binding).collect();
        let Some(owner) = owners.first() else { return Ok(()) };
        if !climbs(url) && owners.iter().any(|binding| self.names(binding, request)) {
            return Ok(());
        }
        let message = format!(
            "the step would call `{owner}`, a service of the test engine. In a participant's job a step may do so only if \
             the TCK names that binding, and never by an address that an input or a reply has chosen"
        );
        Err(self.deny((*owner).clone(), Failure::denied(message)))
    }

    /// `binding` is such as `engine.dtr`.
    fn names(&self, binding: &str, request: &Request) -> bool {
        if !self.guest.is_built_in() {
            return self.guest.extension.allow.http.iter().any(|target| target == binding);
        }
        let (plan, prefix) = (&self.frame.context().program.plan, format!("infrastructure.{binding}."));
        let is_in = |value| references_in(value).iter().any(|reference| reference.name().starts_with(&prefix));
        let is_in_variable =
            |id: &str| plan.variables.iter().any(|it| it.id == id && it.value.as_ref().is_some_and(is_in));
        let is_written = |value| is_in(value) || references_in(value).iter().any(|it| is_in_variable(it.name()));
        let service = plan.services.iter().find(|service| Some(&service.name) == request.service.as_ref());

        let reads = |start: &str| self.contract().is_some_and(|it| it.reads.iter().any(|name| name.starts_with(start)));
        // Where the system's registry is not bound, a step falls back on the engine's, which would then take its test.
        let is_fallback = binding == "engine.dtr" && reads("infrastructure.sut.dtr.");
        let is_stated = || plan.requirements.bindings.iter().any(|stated| stated.binding.to_string() == binding);
        (reads(&prefix) && (!is_fallback || is_stated()))
            || is_written(&self.frame.step().with)
            || service.is_some_and(|service| is_written(&service.with))
    }
}
