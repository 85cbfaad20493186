//! What a run was started with, as far as its verdict can depend on it.

use std::num::NonZeroUsize;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use testlab_contract::json_size;
use testlab_events::Signer;
use testlab_settings::{Inputs, NetworkMode, Plugin, Settings, Side};

use crate::{Error, Result, SETUP};

const MOST_PARSED_BYTES: u64 = 512 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub run_id: String,
    pub inputs: Inputs,
    pub inputs_are_remote: bool,
    /// The name and the origins of the participant to whom the run was confined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub participant: Option<(String, Vec<String>)>,
    pub only: Vec<String>,
    pub jobs: NonZeroUsize,
    pub exact: bool,
    /// Of the package that ran.
    pub kit_signer: Option<Signer>,
    pub mocks: Option<Mocks>,
    /// The digests of the built-in components that the run used, and of the plugins that it enabled.
    pub built_in: IndexMap<String, String>,
    pub installed: IndexMap<String, String>,
    pub settings: RecordedSettings,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Mocks {
    pub port: u16,
    pub key: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedSettings {
    network: Option<NetworkMode>,
    pub(crate) allow: Vec<String>,
    pub(crate) deny: Vec<String>,
    default_timeout_s: f64,
    pub(crate) mock_public_url: Option<String>,
    credential_release: Vec<Side>,
    binding_overrides: Vec<Side>,
    /// As in a settings file.
    pub(crate) infrastructure: Value,
    pub(crate) plugins: IndexMap<String, Plugin>,
    /// Only for naming those that the reader has set otherwise.
    limits: IndexMap<String, Value>,
}

impl RecordedSettings {
    /// They hold the bindings' keys until they are concealed.
    pub fn of(settings: &Settings, is_enabled: impl Fn(&str) -> bool) -> Self {
        let mut infrastructure = json!({});
        for binding in settings.infrastructure.iter() {
            let (id, key) = (binding.id(), binding.api_key().map(|key| ("api_key", key.expose())));
            for (field, value) in id.fields().iter().filter_map(|it| Some((*it, binding.field(it)?))).chain(key) {
                infrastructure[id.side.as_str()][id.capability.as_str()][field] = value.into();
            }
        }
        let discovery = settings.infrastructure.discovery();
        for (field, value) in
            discovery.fields().chain(discovery.client_secret().map(|it| ("client_secret", it.expose())))
        {
            infrastructure["engine"]["discovery"][field] = value.into();
        }
        let plugins = settings.plugins.iter().filter(|(name, _)| is_enabled(name));
        Self {
            network: settings.network,
            allow: settings.allow.clone(),
            deny: settings.deny.clone(),
            default_timeout_s: settings.default_timeout_s,
            mock_public_url: settings.mock_public_url.clone(),
            credential_release: settings.credential_release.clone(),
            binding_overrides: settings.binding_overrides.clone(),
            infrastructure,
            plugins: plugins.map(|(name, plugin)| (name.clone(), plugin.clone())).collect(),
            limits: limits_of(settings),
        }
    }

    /// The `reader`'s settings with these in their places. Its limits stay, and no TLS file is read.
    pub fn over(&self, reader: &Settings) -> Settings {
        let own = self.clone();
        Settings {
            network: own.network,
            allow: own.allow,
            deny: own.deny,
            default_timeout_s: own.default_timeout_s,
            mock_public_url: own.mock_public_url,
            credential_release: own.credential_release,
            binding_overrides: own.binding_overrides,
            infrastructure: serde_json::from_value(own.infrastructure).unwrap_or_default(),
            plugins: own.plugins,
            ca_file: None,
            client_cert: None,
            client_key: None,
            ..reader.clone()
        }
    }

    /// A sentence for each limit that the `reader` has set otherwise.
    pub fn other_limits(&self, reader: &Settings) -> Vec<String> {
        let differing = |(name, ours): (String, Value)| {
            let its = self.limits.get(&name).filter(|its| **its != ours && name != "run_s" && its.is_number())?;
            Some(format!("the run had limits.{name} = {its}, and this replay has {ours}"))
        };
        limits_of(reader).into_iter().filter_map(differing).collect()
    }
}

fn limits_of(settings: &Settings) -> IndexMap<String, Value> {
    json!(settings.limits).as_object().into_iter().flatten().map(|(name, it)| (name.clone(), it.clone())).collect()
}

impl Setup {
    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        if json_size::exceeds(json, MOST_PARSED_BYTES) {
            return Err(Error::damaged(SETUP, "it is too large"));
        }
        let setup: Self = serde_json::from_slice(json).map_err(|cause| Error::damaged(SETUP, cause))?;
        // A replay names its files after it.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if !(1..=64).contains(&setup.run_id.len())
            || !setup.run_id.bytes().all(is_plain)
            || setup.run_id.starts_with('.')
        {
            return Err(Error::damaged(SETUP, "its run id is not a short word"));
        }
        Ok(setup)
    }
}
