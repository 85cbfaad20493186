//! Whom the client trusts, and what it shows of itself.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use testlab_contract::Failure;
use testlab_settings::Settings;

type Certificates = Vec<CertificateDer<'static>>;

/// The contents of the settings `ca_file`, `client_cert` and `client_key`.
pub(super) struct Tls {
    /// Trusted beside the system's own.
    roots: Certificates,
    identity: Option<(Certificates, PrivateKeyDer<'static>)>,
}

impl Tls {
    pub fn load(settings: &Settings) -> Result<Self, Failure> {
        let identity = match (&settings.client_cert, &settings.client_key) {
            (Some(chain), key) => Some((certificates("client_cert", chain)?, private_key(chain, key.as_deref())?)),
            (None, Some(key)) => return Err(unusable("client_key", key, "`client_cert` must be set too")),
            (None, None) => None,
        };
        let roots = settings.ca_file.as_deref().map(|file| certificates("ca_file", file)).transpose()?;
        Ok(Self { roots: roots.unwrap_or_default(), identity })
    }

    pub fn has_identity(&self) -> bool {
        self.identity.is_some()
    }

    pub fn config(&self, shows_identity: bool) -> Result<ClientConfig, Error> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let usual = rustls_platform_verifier::Verifier::new_with_extra_roots(self.roots.clone(), provider.clone())?;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier { usual, named: self.roots.clone() }));
        let mut config = match self.identity.as_ref().filter(|_| shows_identity) {
            Some((chain, key)) => builder.with_client_auth_cert(chain.clone(), key.clone_key())?,
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".to_vec(), b"h2".to_vec()];
        Ok(config)
    }
}

/// Also takes a server's own certificate from `ca_file` if it calls itself an authority, as `openssl req -x509` makes it.
#[derive(Debug)]
struct Verifier {
    usual: rustls_platform_verifier::Verifier,
    named: Certificates,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.usual.verify_server_cert(shown, intermediates, name, ocsp, now) {
            // The certificate's dates are checked before this error is given, and its name after.
            Err(error) if is_authority_as_server(&error) && self.named.iter().any(|named| named == shown) => {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, shown, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, shown, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

fn is_authority_as_server(error: &Error) -> bool {
    matches!(error, Error::InvalidCertificate(CertificateError::Other(other))
        if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity))
}

/// What to do about a failed handshake.
pub(super) fn remedy(error: &Error) -> Option<&'static str> {
    use AlertDescription::{CertificateRequired, HandshakeFailure, InsufficientSecurity, ProtocolVersion};
    use CertificateError::{BadSignature, NotValidForName, NotValidForNameContext, UnknownIssuer};
    const UNTRUSTED: &str = "To trust the server, put its certificate or its authority's in the setting `ca_file`";
    Some(match error {
        Error::InvalidCertificate(UnknownIssuer | BadSignature) => UNTRUSTED,
        _ if is_authority_as_server(error) => UNTRUSTED,
        Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            "The certificate must list the host under `subjectAltName`; its common name does not count"
        }
        Error::AlertReceived(CertificateRequired) => "The server wants the setting `client_cert`",
        Error::AlertReceived(HandshakeFailure | InsufficientSecurity | ProtocolVersion)
        | Error::PeerIncompatible(_) => OLD_SUITES,
        _ => return None,
    })
}

pub(super) const OLD_SUITES: &str = "The server must offer TLS 1.3, or TLS 1.2 with ECDHE and AES-GCM or ChaCha20; \
     if it has only CBC suites, enable one of those. It may also want the setting `client_cert`";

fn certificates(setting: &str, path: &Path) -> Result<Certificates, Failure> {
    let found = CertificateDer::pem_slice_iter(&read(setting, path)?).collect::<Result<Vec<_>, _>>();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| unusable(setting, path, "it must hold certificates in PEM form"))
}

fn private_key(chain: &Path, key: Option<&Path>) -> Result<PrivateKeyDer<'static>, Failure> {
    let (setting, path) = key.map_or(("client_cert", chain), |key| ("client_key", key));
    PrivateKeyDer::from_pem_slice(&read(setting, path)?).map_err(|_| {
        unusable(setting, path, "an unencrypted private key in PEM form must be in `client_key`, or else `client_cert`")
    })
}

fn read(setting: &str, path: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| unusable(setting, path, error))
}

fn unusable(setting: &str, path: &Path, reason: impl Display) -> Failure {
    Failure::infrastructure(format!("the setting `{setting}` ({}) cannot be used: {reason}", path.display()))
}
