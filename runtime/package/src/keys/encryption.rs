//! A player's keys: a classical pair, X25519 or RSA, and an ML-KEM-768 pair.

use std::path::Path;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeySize, PrivateDecryptingKey, PublicEncryptingKey};
use ml_kem::{DecapsulationKey768, EncapsulationKey768};
use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
use pkcs8::der::{Decode, Encode};
use pkcs8::{
    AlgorithmIdentifierRef, DecodePrivateKey, DecodePublicKey, Document, EncodePrivateKey, EncodePublicKey,
    ObjectIdentifier, PrivateKeyInfoRef, SecretDocument, SubjectPublicKeyInfoRef,
};
use serde::Serialize;
use x25519_dalek::StaticSecret;
use zeroize::Zeroizing;

use super::{PrivateKey, PublicKey};
use crate::cipher::{random, secret};
use crate::{Error, Result};

const X25519: AlgorithmIdentifierRef =
    AlgorithmIdentifierRef { oid: ObjectIdentifier::new_unwrap("1.3.101.110"), parameters: None };

/// The algorithm of an identity's `encryption` pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyKind {
    X25519,
    /// The only kind that the Python implementation can use.
    Rsa,
}

/// Both kinds are wiped when dropped.
pub enum DecryptionKey {
    X25519(StaticSecret),
    Rsa(PrivateDecryptingKey),
}

impl DecryptionKey {
    pub fn generate(kind: KeyKind) -> Result<Self> {
        match kind {
            KeyKind::X25519 => Ok(Self::X25519(StaticSecret::from(*random()?))),
            KeyKind::Rsa => PrivateDecryptingKey::generate(KeySize::Rsa4096).map(Self::Rsa).map_err(Error::crypto),
        }
    }
}

impl PrivateKey for DecryptionKey {
    type Public = EncryptionKey;
    const STEM: &str = "encryption";
    const EXPECTED: &str = "an X25519 or RSA private key (encryption.pem)";

    fn from_der(der: &[u8]) -> Option<Self> {
        let info = PrivateKeyInfoRef::from_der(der).ok()?;
        if info.algorithm != X25519 {
            return PrivateDecryptingKey::from_pkcs8(der).ok().map(Self::Rsa);
        }
        let scalar = <&OctetStringRef>::from_der(info.private_key.as_bytes()).ok()?;
        Some(Self::X25519(StaticSecret::from(*secret(scalar.as_bytes())?)))
    }

    fn to_der(&self) -> Result<SecretDocument> {
        let x25519 = |key: &StaticSecret| {
            let scalar = Zeroizing::new(OctetStringRef::new(key.as_bytes())?.to_der()?);
            SecretDocument::encode_msg(&PrivateKeyInfoRef::new(X25519, OctetStringRef::new(&scalar)?))
        };
        match self {
            Self::X25519(key) => x25519(key),
            Self::Rsa(key) => SecretDocument::try_from(key.as_der().map_err(Error::crypto)?.as_ref()),
        }
        .map_err(Error::crypto)
    }

    fn public(&self) -> EncryptionKey {
        match self {
            Self::X25519(key) => EncryptionKey::X25519(key.into()),
            Self::Rsa(key) => EncryptionKey::Rsa(key.public_key()),
        }
    }
}

pub enum EncryptionKey {
    X25519(x25519_dalek::PublicKey),
    Rsa(PublicEncryptingKey),
}

impl EncryptionKey {
    pub fn kind(&self) -> KeyKind {
        match self {
            Self::X25519(_) => KeyKind::X25519,
            Self::Rsa(_) => KeyKind::Rsa,
        }
    }
}

impl PublicKey for EncryptionKey {
    const EXPECTED: &str = "an X25519 or RSA public key (encryption.pub)";

    fn from_der(der: &[u8]) -> Option<Self> {
        let info = SubjectPublicKeyInfoRef::from_der(der).ok()?;
        if info.algorithm != X25519 {
            return PublicEncryptingKey::from_der(der).ok().map(Self::Rsa);
        }
        let point: [u8; 32] = info.subject_public_key.as_bytes()?.try_into().ok()?;
        Some(Self::X25519(point.into()))
    }

    fn to_der(&self) -> Result<Document> {
        match self {
            Self::X25519(key) => BitStringRef::from_bytes(key.as_bytes()).and_then(|subject_public_key| {
                Document::encode_msg(&SubjectPublicKeyInfoRef { algorithm: X25519, subject_public_key })
            }),
            Self::Rsa(key) => Document::try_from(key.as_der().map_err(Error::crypto)?.as_ref()),
        }
        .map_err(Error::crypto)
    }
}

/// It is wiped when dropped.
pub struct KemKey(pub DecapsulationKey768);

impl KemKey {
    pub fn generate() -> Result<Self> {
        Ok(Self(DecapsulationKey768::from_seed((*random::<64>()?).into())))
    }
}

impl PrivateKey for KemKey {
    type Public = KemPublicKey;
    const STEM: &str = "encryption_pq";
    const EXPECTED: &str = "an ML-KEM-768 private key (encryption_pq.pem)";

    fn from_der(der: &[u8]) -> Option<Self> {
        DecapsulationKey768::from_pkcs8_der(der).ok().map(Self)
    }

    fn to_der(&self) -> Result<SecretDocument> {
        self.0.to_pkcs8_der().map_err(Error::crypto)
    }

    fn public(&self) -> KemPublicKey {
        KemPublicKey(self.0.encapsulation_key().clone())
    }
}

pub struct KemPublicKey(pub EncapsulationKey768);

impl PublicKey for KemPublicKey {
    const EXPECTED: &str = "an ML-KEM-768 public key (encryption_pq.pub)";

    fn from_der(der: &[u8]) -> Option<Self> {
        EncapsulationKey768::from_public_key_der(der).ok().map(Self)
    }

    fn to_der(&self) -> Result<Document> {
        self.0.to_public_key_der().map_err(Error::crypto)
    }
}

/// The public keys of a player for whom a package is encrypted.
pub struct Recipient {
    pub(crate) key: EncryptionKey,
    pub(crate) kem: Option<KemPublicKey>,
}

impl Recipient {
    /// Reads `STEM.pub`, and `STEM_pq.pub` if it lies beside it.
    pub fn load(path: &Path) -> Result<Self> {
        let key = EncryptionKey::load(path)?;
        let mut kem_name = path.file_stem().unwrap_or_default().to_owned();
        kem_name.push("_pq.pub");
        let kem_path = path.with_file_name(kem_name);
        // A broken symbolic link is an error, not a silent fallback to classical encryption.
        let kem = kem_path.symlink_metadata().is_ok().then(|| KemPublicKey::load(&kem_path)).transpose()?;
        Ok(Self { key, kem })
    }

    pub fn is_post_quantum(&self) -> bool {
        self.kem.is_some()
    }
}
