//! Tries a connector's binding. Every call only reads.

use testlab_dataspace::catalog::Catalog;
use testlab_dataspace::jsonld::Vocabulary;
use testlab_dataspace::{
    Answer, Collection, Connector, Counterparty, Criterion, Refusal, Release, Versions, binding, management_contract,
};
use testlab_sdk::prelude::*;

use crate::finding::{Findings, TIMEOUT, origin_of, setting, without_pointer};

const ENGINE: &str = "engine.connector";
const SUT: &str = "sut.connector";
/// Two connectors and their wallets take part in a catalog request.
const CATALOG_TIMEOUT: Seconds = Seconds(15.0);
const USUAL_PATHS: [&str; 3] = ["/management", "/api/management", "/api/v1/management"];

/// Tries the engine's connector.
#[derive(Deserialize, JsonSchema)]
pub struct TryEngine {}

impl Step for TryEngine {
    const ID: &str = "upkeep/try_engine";
    type Output = Findings;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Findings> {
        let mut trial = Trial::of(ENGINE)?;
        let engine = trial.management(Connector::engine)?;
        let protocol = trial.protocol()?;
        match engine {
            Some(engine) if protocol == Protocol::Plausible => trial.catalog(&engine, protocol)?,
            Some(engine) if protocol == Protocol::Unbound => trial.id_in_agreements(&engine)?,
            _ => {}
        }
        Ok(trial.found)
    }
}

/// Tries the connector of the system under test, and asks for its catalog through the engine's.
#[derive(Deserialize, JsonSchema)]
pub struct TrySut {}

impl Step for TrySut {
    const ID: &str = "upkeep/try_sut";
    type Output = Findings;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Findings> {
        let mut trial = Trial::of(SUT)?;
        trial.management(Connector::sut)?;
        let protocol = trial.protocol()?;
        match Trial::of(ENGINE)?.management(Connector::engine)? {
            _ if protocol == Protocol::Wrong => {}
            Some(engine) if Some(engine.release()) != trial.release => {
                let message = format!("steps speak the release of the engine's connector, {}", engine.release().name());
                trial.found.fault(trial.setting("version"), message, "give both connectors the same `version`");
            }
            Some(engine) => trial.catalog(&engine, protocol)?,
            None => {
                trial.report_silence(protocol);
                let message = "no catalog was asked for, as that takes the engine's connector";
                trial.found.unchecked(trial.setting("participant_id"), message, "bind a working `engine.connector`");
            }
        }
        Ok(trial.found)
    }
}

struct Trial {
    binding: &'static str,
    release: Option<Release>,
    found: Findings,
}

/// What a connector's DSP address showed.
#[derive(Clone, PartialEq)]
enum Protocol {
    Unbound,
    Plausible,
    Wrong,
    /// The player got no answer, which the engine's connector may yet get.
    Silent(String),
}

impl Trial {
    fn of(binding: &'static str) -> Result<Self> {
        let mut trial = Self { binding, release: None, found: Findings::default() };
        let name = trial.field("version")?.unwrap_or_default();
        trial.release = Release::named(&name);
        if trial.release.is_none() {
            trial.found.fault(trial.setting("version"), format!("`{name}` is no release"), "write saturn or jupiter");
        }
        Ok(trial)
    }

    fn field(&self, name: &str) -> Result<Option<String>> {
        binding::field(self.binding, name)
    }

    fn setting(&self, field: &str) -> String {
        setting(self.binding, field)
    }

    /// The connector, if its management API is bound and works.
    fn management(&mut self, bound: fn() -> Result<Connector>) -> Result<Option<Connector>> {
        if self.release.is_none() || self.field("management_url")?.is_none() {
            return Ok(None);
        }
        let connector = bound()?.with_timeout(TIMEOUT);
        let (url, key) = (self.setting("management_url"), self.setting("api_key"));
        let has_key = self.field("api_key")?.is_some();
        let Err(Refusal { status, message }) = connector.first_rows(Collection::Assets, 1)? else {
            self.found.ok(url, format!("a management API answers at {}", connector.url()));
            self.found.ok(key, if has_key { "the connector takes the key" } else { "the connector asks for no key" });
            return Ok(Some(connector));
        };
        let header = self.field("api_key_header")?.unwrap_or_default();
        match status {
            401 | 403 if has_key => {
                let remedy = format!("give the connector's key, and `api_key_header` if that is not {header}");
                self.found.fault(key, format!("the connector refuses the key: {message}"), remedy);
            }
            401 | 403 => self.found.fault(key, format!("the connector wants a key: {message}"), "give the key"),
            0 if !message.contains(" answered 200") => self.found.unreachable(url, &message),
            _ => {
                let remedy = match better_url(&connector)? {
                    Some(better) => format!("write {better}"),
                    None if matches!(status, 300..400) => "give the address that it redirects to".to_owned(),
                    None if status >= 500 => "see why the connector, or a gateway before it, is down".to_owned(),
                    None => "give the URL to which /v3/assets is added; it often has a port of its own".to_owned(),
                };
                self.found.fault(url, format!("no management API is there: {message}"), remedy);
            }
        }
        Ok(None)
    }

    fn protocol(&mut self) -> Result<Protocol> {
        let Some(address) = self.field("dsp_url")? else { return Ok(Protocol::Unbound) };
        let Some(release) = self.release else { return Ok(Protocol::Wrong) };
        let (url, version, name) = (self.setting("dsp_url"), self.setting("version"), release.name());
        let versions = match Versions::at(&address, TIMEOUT) {
            Ok(Some(versions)) => versions,
            Ok(None) => {
                let message = format!("{address} answers, but does not list its protocol versions");
                self.found.unchecked(version, message, "if a catalog is refused, check the path of `dsp_url`");
                return Ok(Protocol::Plausible);
            }
            Err(failure) if failure.code != code::TRANSPORT_FAILED => return Err(failure),
            Err(failure) if self.binding == SUT => return Ok(Protocol::Silent(failure.message)),
            Err(failure) => {
                self.found.unreachable(url, &failure.message);
                return Ok(Protocol::Wrong);
            }
        };
        let Some(own) = versions.address_of(release) else {
            let spoken = versions.newest().name();
            let remedy = format!("bind a {name} connector, or set `version: {spoken}` and run a TCK for {spoken}");
            self.found.fault(version, format!("the connector speaks {spoken}, and not {name}"), remedy);
            return Ok(Protocol::Wrong);
        };
        self.found.ok(version, format!("the connector speaks {name}"));
        if own != address.trim_end_matches('/') {
            self.found.fault(url, format!("the connector does not speak {name} at {address}"), format!("write {own}"));
            return Ok(Protocol::Wrong);
        }
        Ok(Protocol::Plausible)
    }

    fn report_silence(&mut self, protocol: Protocol) {
        if let Protocol::Silent(reason) = protocol {
            self.found.unreachable(self.setting("dsp_url"), &reason);
        }
    }

    /// A catalog proves the way to a connector, and is where it states its id.
    fn catalog(&mut self, engine: &Connector, protocol: Protocol) -> Result<()> {
        let (id, address) = (self.field("participant_id")?.unwrap_or_default(), self.field("dsp_url")?);
        let provider = Counterparty { id, address: address.unwrap_or_default(), protocol: None };
        let is_silent = matches!(protocol, Protocol::Silent(_));
        let engine = engine.clone().with_timeout(if is_silent { TIMEOUT } else { CATALOG_TIMEOUT });
        let (url, id_setting) = (self.setting("dsp_url"), self.setting("participant_id"));
        match empty_catalog(&engine, &provider)? {
            Ok(catalog) if self.is_the_engines(catalog.provider_id(), &provider.id)? => {
                let message = format!("{} is the address of the engine's own connector", provider.address);
                self.found.fault(url, message, "give the address of the system under test");
            }
            Ok(catalog) => {
                self.found.ok(url, format!("the engine's connector reads the catalog of {}", provider.address));
                self.compare_id(&provider.id, catalog.provider_id());
            }
            Err(_) if is_silent => self.report_silence(protocol),
            Err(Refusal { message, .. }) if is_refused_identity(&message) => self.found.fault(
                id_setting,
                format!("the connector refuses a catalog request made out to `{}` as unauthorized", provider.id),
                "give the id that it has as `edc.participant.id`; if that is it, check the engine's wallet",
            ),
            Err(Refusal { message, .. }) if message.contains("dispatcher") => self.found.fault(
                setting(ENGINE, "version"),
                format!("the engine's connector does not speak {}: {message}", engine.release().name()),
                "bind a connector of that release, or correct `version`",
            ),
            Err(Refusal { message, .. }) => self.found.fault(
                url,
                format!("the engine's connector gets no catalog: {}", without_pointer(&message)),
                "give the address at which the engine's connector reaches it, with its path, such as /api/v1/dsp",
            ),
        }
        Ok(())
    }

    fn is_the_engines(&self, stated: Option<&str>, bound: &str) -> Result<bool> {
        let engine_id = binding::field(ENGINE, "participant_id")?;
        Ok(self.binding == SUT && stated.is_some_and(|stated| stated != bound && engine_id.as_deref() == Some(stated)))
    }

    fn compare_id(&mut self, bound: &str, stated: Option<&str>) {
        let setting = self.setting("participant_id");
        match stated {
            Some(stated) if stated == bound => self.found.ok(setting, format!("the connector calls itself {stated}")),
            Some(stated) => {
                let message = format!("the connector calls itself {stated}, and not `{bound}`");
                self.found.fault(setting, message, format!("write {stated}"));
            }
            None => self.found.unchecked(setting, "its catalog names no participant", "compare the id yourself"),
        }
    }

    /// With no DSP address, a connector states its id only as a party to its agreements.
    fn id_in_agreements(&mut self, engine: &Connector) -> Result<()> {
        const REMEDY: &str = "bind the engine's `dsp_url`, so that it can be asked for its own catalog";
        let (id, setting) = (self.field("participant_id")?.unwrap_or_default(), self.setting("participant_id"));
        let rows = engine.first_rows(Collection::Agreements, 20)?.unwrap_or_default();
        let parties = rows.iter().flat_map(|row| ["consumerId", "providerId"].map(|it| Vocabulary::EDC.text(row, it)));
        // A saturn connector has agreements under its BPN as well as under its DID.
        let is_did = |id: &str| id.starts_with("did:");
        let alike: Vec<&str> = parties.flatten().filter(|party| is_did(party) == is_did(&id)).collect();
        match alike.first() {
            None => self.found.unchecked(setting, "the connector has not stated its id", REMEDY),
            Some(_) if binding::field(SUT, "participant_id")?.as_ref() == Some(&id) => {
                self.found.unchecked(setting, "it is the id of the system under test as well", REMEDY);
            }
            Some(_) if alike.contains(&&*id) => self.found.ok(setting, format!("its agreements name {id}")),
            Some(_) => {
                let parties = alike[..alike.len().min(2)].join(" and ");
                let message = format!("none of its agreements names `{id}`; one is between {parties}");
                self.found.fault(setting, message, "give the id that it has as `edc.participant.id`");
            }
        }
        Ok(())
    }
}

fn empty_catalog(engine: &Connector, provider: &Counterparty) -> Answer<Catalog> {
    engine.request_catalog(provider, &[Criterion::asset_id("testlab:doctor")])
}

/// Whether the provider's error, which the consumer passes on as text, is a 401 or a 403.
fn is_refused_identity(message: &str) -> bool {
    ["Unauthorized", "\"401\"", "\"403\""].iter().any(|sign| message.contains(sign))
}

/// A usual path on the same origin at which a management API answers.
fn better_url(connector: &Connector) -> Result<Option<String>> {
    for path in USUAL_PATHS {
        let url = format!("{}{path}", origin_of(connector.url()));
        if url != connector.url() && connector.clone().with_url(&url).first_rows(Collection::Assets, 1)?.is_ok() {
            return Ok(Some(url));
        }
    }
    Ok(None)
}
