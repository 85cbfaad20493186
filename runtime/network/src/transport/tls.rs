use std::fmt::Display;
use std::path::Path;

use reqwest::{Certificate, Identity};
use testlab_contract::Failure;
use testlab_settings::Settings;

/// The contents of the settings `ca_file`, `client_cert` and `client_key`.
pub(super) struct Tls {
    /// Trusted beside the system's own.
    pub roots: Vec<Certificate>,
    pub identity: Option<Identity>,
}

impl Tls {
    pub fn load(settings: &Settings) -> Result<Self, Failure> {
        let identity = match (&settings.client_cert, &settings.client_key) {
            (Some(certificate), key) => Some(identity(certificate, key.as_deref())?),
            (None, Some(key)) => return Err(unusable("client_key", key, "`client_cert` must be set too")),
            (None, None) => None,
        };
        Ok(Self { roots: settings.ca_file.as_deref().map(roots).transpose()?.unwrap_or_default(), identity })
    }
}

fn roots(path: &Path) -> Result<Vec<Certificate>, Failure> {
    let roots = Certificate::from_pem_bundle(&read("ca_file", path)?).ok().filter(|roots| !roots.is_empty());
    roots.ok_or_else(|| unusable("ca_file", path, "it must hold certificates in PEM form"))
}

fn identity(certificate: &Path, key: Option<&Path>) -> Result<Identity, Failure> {
    let mut pem = read("client_cert", certificate)?;
    if let Some(key) = key {
        pem.push(b'\n');
        pem.extend(read("client_key", key)?);
    }
    Identity::from_pem(&pem).map_err(|_| {
        let need = "it must hold a certificate in PEM form, and it or `client_key` an unencrypted private key";
        unusable("client_cert", certificate, need)
    })
}

fn read(setting: &str, path: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| unusable(setting, path, error))
}

fn unusable(setting: &str, path: &Path, reason: impl Display) -> Failure {
    Failure::infrastructure(format!("the setting `{setting}` ({}) cannot be used: {reason}", path.display()))
}
