use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use testlab_contract::Limits;
use url::{Host, Url};

use crate::{Error, Infrastructure, Secret, Side};

/// The operator's settings. `docs/settings.md` describes each.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default = "Settings::homeless")]
pub struct Settings {
    pub keys_dir: PathBuf,
    pub trust_store_dir: PathBuf,
    pub storage_dir: PathBuf,
    pub plugins_dir: PathBuf,
    pub logs_dir: Defaulted<PathBuf>,
    pub data_dir: Defaulted<PathBuf>,
    pub require_pq_encryption: bool,
    pub require_signature: bool,
    pub default_timeout_s: f64,
    pub server_port: Defaulted<u16>,
    /// With no trailing slash.
    pub mock_public_url: Option<String>,
    pub mock_bind: Option<IpAddr>,
    pub server_mode: Option<ServerMode>,
    pub api_token: Option<Secret>,
    pub allowed_hosts: Vec<String>,
    pub max_upload_bytes: u64,
    pub max_concurrent_jobs: usize,
    pub max_queued_jobs: usize,
    /// How many finished jobs a server keeps.
    pub job_retention: usize,
    /// Unset, it depends on whether the TCK ships components.
    pub network: Option<NetworkMode>,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub ca_file: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
    pub plugins: IndexMap<String, Plugin>,
    pub limits: Limits,
    pub credential_release: Vec<Side>,
    pub binding_overrides: Vec<Side>,
    /// From the file and the environment; [`crate::Bindings`] adds a run's inputs.
    pub infrastructure: Infrastructure,
    /// Accepted so that existing settings files load, and not used.
    pub vault: Option<Vault>,
    /// Accepted and not used, like `vault`.
    pub library_path: Option<PathBuf>,
    /// The settings file that was read.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// The names of the `TESTLAB_*` variables that are set.
    #[serde(skip)]
    pub environment_names: Vec<String>,
}

/// A setting whose default depends on the command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Defaulted<T> {
    pub value: T,
    /// The operator chose the value.
    #[serde(skip)]
    pub explicit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerMode {
    /// `serve` offers mocks only.
    Mock,
    /// The mock server of `run` offers the whole API too.
    Full,
}

/// How the command line shows a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConsoleForm {
    /// Brief on a terminal, and full in a pipe.
    #[default]
    Auto,
    Brief,
    Full,
}

impl FromStr for ConsoleForm {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        Self::deserialize(serde_json::Value::from(word)).map_err(|_| Error::new("write auto, brief or full".to_owned()))
    }
}

/// Which addresses the steps of a run may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NetworkMode {
    Open,
    Strict,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plugin {
    pub allow: PluginAllow,
}

/// What an installed plugin is granted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginAllow {
    pub http: Vec<String>,
    pub variables: Vec<String>,
    pub mocks: bool,
    pub operator: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Vault {
    pub vault_url: String,
    pub vault_token: Secret,
    pub vault_secret_path: String,
}

impl Settings {
    /// The defaults, with `~` for the home folder.
    fn homeless() -> Self {
        Self {
            keys_dir: "~/.testlab/keys".into(),
            trust_store_dir: "~/.testlab/trusted_compilers".into(),
            storage_dir: "~/.testlab/packages".into(),
            plugins_dir: "~/.testlab/plugins".into(),
            logs_dir: Defaulted { value: "~/.testlab/logs".into(), explicit: false },
            data_dir: Defaulted { value: "~/.testlab/data".into(), explicit: false },
            require_pq_encryption: false,
            require_signature: false,
            default_timeout_s: 600.0,
            server_port: Defaulted { value: 8100, explicit: false },
            mock_public_url: None,
            mock_bind: None,
            server_mode: None,
            api_token: None,
            allowed_hosts: Vec::new(),
            max_upload_bytes: 50 << 20,
            max_concurrent_jobs: 256,
            max_queued_jobs: 1000,
            job_retention: 1000,
            network: None,
            allow: Vec::new(),
            deny: Vec::new(),
            ca_file: None,
            client_cert: None,
            client_key: None,
            plugins: IndexMap::new(),
            limits: Limits::default(),
            credential_release: Side::ALL.to_vec(),
            binding_overrides: Side::ALL.to_vec(),
            infrastructure: Infrastructure::default(),
            vault: None,
            library_path: None,
            file: None,
            environment_names: Vec::new(),
        }
    }

    /// Replaces the leading `~` of every path.
    pub(crate) fn under_home(mut self, home: &Path) -> Self {
        let folders = [&mut self.keys_dir, &mut self.trust_store_dir, &mut self.storage_dir, &mut self.plugins_dir];
        let records = [&mut self.logs_dir.value, &mut self.data_dir.value];
        let files = [&mut self.ca_file, &mut self.client_cert, &mut self.client_key];
        for path in folders.into_iter().chain(records).chain(files.into_iter().flatten()) {
            if let Ok(rest) = path.strip_prefix("~") {
                *path = home.join(rest);
            }
        }
        self
    }

    /// Where the mock server listens: on loopback, unless the operator chose an address or published the mocks.
    pub fn mock_bind_address(&self) -> IpAddr {
        let public_url = self.mock_public_url.as_deref().and_then(|url| Url::parse(url).ok());
        let is_published = public_url.as_ref().and_then(Url::host).is_some_and(|host| match host {
            Host::Domain(name) => name != "localhost",
            Host::Ipv4(address) => !address.is_loopback(),
            Host::Ipv6(address) => !address.is_loopback(),
        });
        self.mock_bind.unwrap_or(if is_published { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }.into())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::homeless().under_home(&std::env::home_dir().unwrap_or_default())
    }
}

impl<T> Defaulted<T> {
    /// The value, if the operator chose it.
    pub fn explicit(&self) -> Option<&T> {
        self.explicit.then_some(&self.value)
    }

    pub fn set(&mut self, value: T) {
        *self = Self { value, explicit: true };
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Defaulted<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self { value, explicit: true })
    }
}

impl FromStr for NetworkMode {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let known = [Self::Open, Self::Strict].into_iter().find(|mode| mode.to_string() == word);
        known.ok_or_else(|| Error::new("the network is `open` or `strict`"))
    }
}

impl fmt::Display for NetworkMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Open => "open",
            Self::Strict => "strict",
        })
    }
}
