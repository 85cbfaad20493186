//! Tells a system under test that fails from one that was bound wrongly. The engine's connector reports both alike.

use testlab_sdk::prelude::*;

use crate::connector::SUT;
use crate::versions::without_version;
use crate::{Answer, Connector, Counterparty, Refusal, Release, Versions, binding};

const PROBE_TIMEOUT: Seconds = Seconds(3.0);
/// A refusal that takes longer is worth avoiding, and may come of a provider that is silent.
const SLOW: Duration = Duration::from_secs(2);
/// The state key of the mark that the bound address was slow to prove wrong.
const SUSPECT: &str = "suspect dsp_url";

impl Connector {
    /// Makes a `call` that this connector passes on to `provider`. Once the provider's binding has been slow to prove
    /// wrong, it is probed first.
    pub(crate) fn call_on<T>(
        &self,
        provider: &Counterparty,
        task: &str,
        call: impl FnOnce() -> Answer<T>,
    ) -> Result<T> {
        let is_bound = binding::field(SUT, "dsp_url").ok().flatten().is_some_and(|bound| {
            [bound.trim_end_matches('/'), without_version(&bound)].contains(&provider.address.trim_end_matches('/'))
        });
        let is_unproven = is_bound && self.acquaintance(provider)?.is_none();
        if is_unproven
            && state::get::<bool>(SUSPECT)?.is_some()
            && let Some((field, fault)) = self.fault_at(provider, true)?
        {
            return Err(blame(task, SUT, field, &fault));
        }
        let stopwatch = clock::Stopwatch::start();
        let refusal = match call()? {
            Ok(answer) => return Ok(answer),
            Err(refusal) => refusal,
        };
        let was_held = refusal.status == 0 && refusal.message.ends_with("of silence");
        if !is_unproven || refusal.status != 502 && !was_held {
            return Err(refusal.blame_connector(task));
        }
        let was_slow = stopwatch.elapsed() >= SLOW;
        let Some((field, fault)) = self.fault_at(provider, was_slow)? else {
            let mut failure = refusal.blame_connector(task);
            failure.message += "; `testlab doctor` tells whether a binding is the cause";
            return Err(failure);
        };
        if was_slow {
            state::set(SUSPECT, &true)?;
        }
        Err(blame(task, SUT, field, &format!("{}, and {fault}", refusal.message)))
    }

    /// The failure to manage a resource. A connector of the other release cannot read a policy's context.
    pub(crate) fn refused_to(&self, task: &str, refusal: Refusal) -> Failure {
        let of_release = || {
            // It says so with its web server's own page, where it explains any other fault in JSON.
            let name = self.binding().filter(|_| refusal.status == 400 && refusal.message.contains("Error 400"))?;
            let versions = Versions::at(&binding::field(name, "dsp_url").ok()??, PROBE_TIMEOUT).ok()??;
            let fault = versions.address_of(self.release()).is_none().then(|| other_release(&versions, self.release()));
            Some(blame(task, name, "version", &fault?))
        };
        of_release().unwrap_or_else(|| refusal.blame(self.owner(), task))
    }

    /// The field of the binding that is wrong, and why.
    fn fault_at(&self, provider: &Counterparty, may_be_silent: bool) -> Result<Option<(&'static str, String)>> {
        let (release, address) = (self.release().spoken(provider.protocol.as_deref()), &provider.address);
        let versions = match Versions::at(address, PROBE_TIMEOUT) {
            Ok(Some(versions)) => versions,
            Ok(None) => return Ok(None),
            Err(failure) if failure.code != code::TRANSPORT_FAILED => return Err(failure),
            Err(Failure { origin, message, .. }) => {
                // The connector may trust a certificate that the player does not.
                let is_absent = origin == Origin::Infrastructure && !message.contains("certificate");
                let is_silent = may_be_silent && message.contains("of silence");
                return Ok((is_absent || is_silent).then(|| ("dsp_url", "nothing answers there".to_owned())));
            }
        };
        // A test that chose its own protocol or address means to try them.
        let is_as_bound = provider.protocol.is_none() && binding::field(SUT, "dsp_url")?.as_ref() == Some(address);
        let fault = match versions.address_of(release) {
            None => ("version", other_release(&versions, release)),
            Some(own) if own != address.trim_end_matches('/') => {
                ("dsp_url", format!("it speaks {} at {own}", release.name()))
            }
            Some(_) => return Ok(None),
        };
        Ok(is_as_bound.then_some(fault))
    }
}

fn other_release(versions: &Versions, release: Release) -> String {
    format!("it speaks {}, and not {}", versions.newest().name(), release.name())
}

fn blame(task: &str, binding: &str, field: &str, fault: &str) -> Failure {
    let remedy = format!("check `infrastructure.{binding}.{field}`, with `testlab doctor`");
    Failure::infrastructure(format!("could not {task}: {fault}; {remedy}"))
}
