//! Steps in which the engine's connector is the consumer.

pub mod catalog;
pub mod discovery;
pub mod edr;
pub mod flow;
pub mod negotiate;
mod offers;
pub mod pull;
pub mod transfer;

use testlab_dataspace::{Answer, Counterparty, Progress, Wait, management_contract};
use testlab_sdk::prelude::*;

/// The contract of a step that hands out a token.
fn sealing_contract(contract: Contract) -> Contract {
    management_contract(contract).needs(&[Need::Credentials])
}

/// Reports status 200, because a step of several calls succeeds as a whole, whatever the status of its last call.
fn succeeded<T>(output: T) -> Result<Outcome<T>> {
    Ok(Outcome::new(output).status(200))
}

#[derive(Deserialize, JsonSchema)]
struct ProtocolChoice {
    /// The protocol to speak, such as `dataspace-protocol-http`. By default, and always on jupiter, the release's.
    #[serde(default)]
    protocol: String,
}

impl ProtocolChoice {
    fn towards(&self, provider: Counterparty) -> Counterparty {
        Counterparty { protocol: Some(self.protocol.clone()).filter(|protocol| !protocol.is_empty()), ..provider }
    }
}

/// The parameters of a step that waits for the connector.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct Patience {
    /// Seconds after which a wait gives up.
    #[schemars(extend("default" = 60))]
    max_wait: Seconds,
    /// The longest sleep between two reads, in seconds. The first sleeps are shorter.
    #[schemars(extend("default" = 1))]
    poll_interval: Seconds,
}

impl Patience {
    fn wait(self) -> Wait {
        Wait::new(self.max_wait, self.poll_interval)
    }

    /// Polls one stage of a flow, such as a negotiation. If the first read fails, the id is probably wrong and the step
    /// ends; later failures are retried.
    fn follow<T>(self, subject: &str, mut read: impl FnMut() -> Answer<Progress<T>>) -> Result<T> {
        let mut has_answered = false;
        self.wait().until(subject, Origin::Sut, || match read()? {
            Ok(progress) => {
                has_answered = true;
                Ok(progress)
            }
            Err(refusal) if has_answered => Ok(Progress::Pending(refusal.message)),
            Err(refusal) => Err(refusal.blame(Origin::Sut, &format!("read {subject}"))),
        })
    }
}
