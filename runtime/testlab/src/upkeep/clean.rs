use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use testlab_player::Presence;
use testlab_settings::{BindingId, Bindings, Capability, Inputs, Requirements, Side};

use super::Upkeep;
use crate::{Error, Lab};

/// What has a run's prefix on the bound connectors.
pub struct Survey {
    upkeep: Upkeep,
    /// The management URL of each connector that was asked.
    pub connectors: Vec<(Side, String)>,
    /// For each connector, in the order of removal.
    pub leftovers: Vec<(Side, Leftover)>,
}

#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Leftover {
    pub kind: Kind,
    pub id: String,
    pub run_id: String,
    /// In milliseconds since 1970.
    created_at: Option<i64>,
    /// Why the connector did not remove it.
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    ContractDefinition,
    /// One that is in force. To remove it is to retire it.
    Agreement,
    Policy,
    Asset,
}

/// What is known of the run that made something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    Running,
    Killed,
    /// It has ended, or it is another machine's or user's. It made its newest resource this long ago.
    Unknown(Option<Duration>),
}

impl Lab {
    /// Lists what runs have made on the bound connectors. It needs a Tokio runtime.
    pub async fn leftovers(&self, inputs: &Inputs) -> Result<Survey, Error> {
        let is_connector = |id: BindingId| id.capability == Capability::Connector;
        let (sound, faults) = Bindings::examine(self.settings(), inputs, &Requirements::default(), is_connector)
            .map_err(|error| Error::Refused(error.message))?;
        if let Some(fault) = faults.iter().find(|fault| is_connector(fault.binding)) {
            return Err(Error::Refused(format!("{} {}; {}", fault.setting(), fault.problem, fault.remedy)));
        }
        let managed = sound.iter().filter_map(|it| Some((it.id().side, it.field("management_url")?.to_owned())));
        let mut connectors: Vec<_> = managed.collect();
        connectors.dedup_by(|(_, one), (_, other)| one.trim_end_matches('/') == other.trim_end_matches('/'));
        if connectors.is_empty() {
            let message = "no connector is bound with a `management_url`; `testlab config` shows the bindings";
            return Err(Error::Refused(message.to_owned()));
        }
        let (upkeep, mut leftovers) = (Upkeep::new(self, sound), Vec::new());
        for (side, _) in &connectors {
            let found: Vec<Leftover> =
                upkeep.run("upkeep/list_leftovers", json!({"side": side}), "leftovers", None).await?;
            leftovers.extend(found.into_iter().map(|leftover| (*side, leftover)));
        }
        Ok(Survey { upkeep, connectors, leftovers })
    }
}

impl Survey {
    /// Each run that has made something, by its id.
    pub fn runs(&self) -> BTreeMap<&str, Fate> {
        let mut newest: BTreeMap<&str, Option<i64>> = BTreeMap::new();
        for (_, leftover) in &self.leftovers {
            let time = newest.entry(&leftover.run_id).or_default();
            *time = leftover.created_at.max(*time);
        }
        let now = Timestamp::now().as_millisecond();
        let age = |time: i64| Duration::from_millis(now.saturating_sub(time).try_into().unwrap_or(0));
        let fate = |run_id, time: Option<i64>| match Presence::is_running(run_id) {
            Some(true) => Fate::Running,
            Some(false) => Fate::Killed,
            None => Fate::Unknown(time.map(age)),
        };
        newest.into_iter().map(|(run_id, time)| (run_id, fate(run_id, time))).collect()
    }

    /// Removes what these runs made, unless one is running. Gives what is still there.
    pub async fn remove(&self, run_ids: &[&str]) -> Result<Vec<Leftover>, Error> {
        if let Some(run_id) = run_ids.iter().find(|run_id| Presence::is_running(run_id) == Some(true)) {
            return Err(Error::Refused(format!("the run {run_id} is still running; stop it first")));
        }
        let mut kept = Vec::new();
        for (side, _) in &self.connectors {
            let with = json!({"side": side, "runs": run_ids});
            kept.extend(self.upkeep.run::<Vec<Leftover>>("upkeep/remove_leftovers", with, "leftovers", None).await?);
        }
        let cleaned = run_ids.iter().filter(|run_id| kept.iter().all(|leftover| leftover.run_id != **run_id));
        cleaned.for_each(|run_id| Presence::forget(run_id));
        Ok(kept)
    }
}
