//! Ed25519, with which a compiler vouches for a package.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::pkcs8::KeypairBytes;
use ed25519_dalek::{Signature, Signer};
use pkcs8::{DecodePrivateKey, DecodePublicKey, Document, EncodePrivateKey, EncodePublicKey, SecretDocument};

use super::{PrivateKey, PublicKey};
use crate::cipher::random;
use crate::{Error, Result};

/// A compiler's private key. It is wiped when dropped.
pub struct SigningKey(ed25519_dalek::SigningKey);

impl SigningKey {
    /// Reads `signing.pem` in an identity's folder.
    pub fn load(identity: &Path) -> Result<Self> {
        Self::load_from(identity)
    }

    pub(crate) fn generate() -> Result<Self> {
        Ok(Self(ed25519_dalek::SigningKey::from_bytes(&*random()?)))
    }

    /// As [`load`](Self::load); `None` if the folder has no such key.
    pub fn find(identity: &Path) -> Result<Option<Self>> {
        Self::path(identity).symlink_metadata().is_ok().then(|| Self::load(identity)).transpose()
    }

    pub fn verifying_key(&self) -> VerifyingKey {
        self.public()
    }

    /// The signature in base64, as in a `signature.sig`.
    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        BASE64_STANDARD.encode(self.0.sign(message).to_bytes()).into_bytes()
    }
}

impl PrivateKey for SigningKey {
    type Public = VerifyingKey;
    const STEM: &str = "signing";
    const EXPECTED: &str = "an Ed25519 private key (signing.pem)";

    fn from_der(der: &[u8]) -> Option<Self> {
        ed25519_dalek::SigningKey::from_pkcs8_der(der).ok().map(Self)
    }

    fn to_der(&self) -> Result<SecretDocument> {
        // OpenSSL does not read the second version of PKCS#8, which adds the public key.
        KeypairBytes { secret_key: self.0.to_bytes(), public_key: None }.to_pkcs8_der().map_err(Error::crypto)
    }

    fn public(&self) -> VerifyingKey {
        VerifyingKey(self.0.verifying_key())
    }
}

pub struct VerifyingKey(ed25519_dalek::VerifyingKey);

impl VerifyingKey {
    /// Reads a `signing.pub`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::load(path)
    }

    pub fn parse(pem: &str) -> Option<Self> {
        ed25519_dalek::VerifyingKey::from_public_key_pem(pem).ok().map(Self)
    }

    pub fn pem(&self) -> Result<String> {
        self.to_pem()
    }

    /// The fingerprint by which packages and evidence name it.
    pub fn id(&self) -> Result<String> {
        self.fingerprint()
    }

    /// Whether `signature`, the content of a `signature.sig`, is this key's over `message`.
    pub fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        let bytes = BASE64_STANDARD.decode(signature.trim_ascii()).unwrap_or_default();
        Signature::from_slice(&bytes).is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

impl PublicKey for VerifyingKey {
    const EXPECTED: &str = "an Ed25519 public key (signing.pub)";

    fn from_der(der: &[u8]) -> Option<Self> {
        ed25519_dalek::VerifyingKey::from_public_key_der(der).ok().map(Self)
    }

    fn to_der(&self) -> Result<Document> {
        self.0.to_public_key_der().map_err(Error::crypto)
    }
}
