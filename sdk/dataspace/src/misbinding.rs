//! Tells a system under test that fails from one that was bound wrongly. The engine's connector reports both alike.

use testlab_sdk::prelude::*;

use crate::connector::SUT;
use crate::versions::without_version;
use crate::{Answer, Connector, Counterparty, Versions, binding};

const PROBE_TIMEOUT: Seconds = Seconds(3.0);
/// The state key of the mark that the bound address was found at fault.
const SUSPECT: &str = "suspect dsp_url";

impl Connector {
    /// Makes a `call` that this connector passes on to `provider`. Once the provider's binding has been found at fault,
    /// it is probed first, as a connector takes long to give up.
    pub(crate) fn call_on<T>(
        &self,
        provider: &Counterparty,
        task: &str,
        call: impl FnOnce() -> Answer<T>,
    ) -> Result<T> {
        let blame = |(field, fault): (&str, String)| {
            Failure::infrastructure(format!(
                "could not {task}: {fault}; check `infrastructure.{SUT}.{field}`, with `testlab doctor`"
            ))
        };
        let is_bound = binding::field(SUT, "dsp_url").ok().flatten().is_some_and(|bound| {
            [bound.trim_end_matches('/'), without_version(&bound)].contains(&provider.address.trim_end_matches('/'))
        });
        let is_unproven = is_bound && self.acquaintance(provider)?.is_none();
        if is_unproven && state::get::<bool>(SUSPECT)?.is_some() {
            self.fault_at(provider)?.map_or(Ok(()), |found| Err(blame(found)))?;
        }
        let refusal = match call()? {
            Ok(answer) => return Ok(answer),
            Err(refusal) => refusal,
        };
        if is_unproven && refusal.status == 502 {
            if let Some(found) = self.fault_at(provider)? {
                state::set(SUSPECT, &true)?;
                return Err(blame(found));
            }
            let mut failure = refusal.blame_connector(task);
            failure.message += "; `testlab doctor` tells whether a binding is the cause";
            return Err(failure);
        }
        Err(refusal.blame_connector(task))
    }

    /// The field of the binding that is wrong, and why.
    fn fault_at(&self, provider: &Counterparty) -> Result<Option<(&'static str, String)>> {
        let (release, address) = (self.release().spoken(provider.protocol.as_deref()), &provider.address);
        let versions = match Versions::at(address, PROBE_TIMEOUT)? {
            Ok(Some(versions)) => versions,
            Ok(None) => return Ok(None),
            Err(_) => return Ok(Some(("dsp_url", "nothing answers there".to_owned()))),
        };
        // A test that chose its own protocol or address means to try them.
        let is_as_bound = provider.protocol.is_none() && binding::field(SUT, "dsp_url")?.as_ref() == Some(address);
        let fault = match versions.address_of(release) {
            None => ("version", format!("it speaks {}, and not {}", versions.newest().name(), release.name())),
            Some(own) if own != address.trim_end_matches('/') => {
                ("dsp_url", format!("it speaks {} at {own}", release.name()))
            }
            Some(_) => return Ok(None),
        };
        Ok(is_as_bound.then_some(fault))
    }
}
