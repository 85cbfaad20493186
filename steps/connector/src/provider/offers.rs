//! The contract definitions that the run has created, which must not be on offer while it is paused.

use testlab_dataspace::{Collection, Connector};
use testlab_sdk::prelude::*;

const STATE_KEY: &str = "contract-definitions";

#[derive(Serialize, Deserialize)]
struct Definition {
    connector: Connector,
    id: String,
    body: Value,
    withdrawn: bool,
}

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Offers(Vec<Definition>);

impl Offers {
    fn update(change: impl FnOnce(&mut Vec<Definition>)) -> Result<()> {
        let mut offers: Self = state::get(STATE_KEY)?.unwrap_or_default();
        change(&mut offers.0);
        state::set(STATE_KEY, &offers)
    }

    pub(super) fn remember(connector: Connector, id: &str, body: Value) -> Result<()> {
        Self::forget(&connector, id)?;
        Self::update(|all| all.push(Definition { connector, id: id.to_owned(), body, withdrawn: false }))
    }

    pub(super) fn forget(connector: &Connector, id: &str) -> Result<()> {
        Self::update(|all| all.retain(|known| known.id != id || known.connector.url() != connector.url()))
    }

    fn change(apply: impl FnOnce(&mut [Definition], &mut Changes)) -> Changes {
        let mut changes = Changes::default();
        if let Err(failure) = Self::update(|all| apply(all, &mut changes)) {
            changes.failed.push((STATE_KEY.to_owned(), failure.message));
        }
        changes
    }
}

/// Whether a delete that was answered with `status` left the resource absent.
pub(super) fn is_gone(status: u16) -> bool {
    matches!(status, 200..300 | 404)
}

impl Pausing for Offers {
    fn pause() -> Changes {
        Self::change(|all, changes| {
            for definition in all.iter_mut().rev().filter(|definition| !definition.withdrawn) {
                let result = match definition.connector.delete(Collection::ContractDefinitions, &definition.id) {
                    Ok(status) if is_gone(status) => Ok(()),
                    Ok(status) => Err(format!("the connector answered {status}")),
                    Err(failure) => Err(failure.message),
                };
                definition.toggle(result, changes);
            }
        })
    }

    fn resume() -> Changes {
        Self::change(|all, changes| {
            for definition in all.iter_mut().filter(|definition| definition.withdrawn) {
                let result = definition.connector.create(Collection::ContractDefinitions, &definition.body);
                definition.toggle(result.map(drop).map_err(|failure| failure.message), changes);
            }
        })
    }
}

impl Definition {
    fn toggle(&mut self, result: Result<(), String>, changes: &mut Changes) {
        match result {
            Ok(()) => {
                self.withdrawn = !self.withdrawn;
                changes.done.push(self.id.clone());
            }
            Err(reason) => changes.failed.push((self.id.clone(), reason)),
        }
    }
}
