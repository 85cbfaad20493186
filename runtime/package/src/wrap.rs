//! Wrapping a package's content key for one player, and unwrapping it.

use std::path::Path;

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hkdf::{HKDF_SHA256, Salt};
use aws_lc_rs::rsa::{
    OAEP_SHA256_MGF1SHA256, OaepPrivateDecryptingKey, OaepPublicEncryptingKey, PrivateDecryptingKey,
    PublicEncryptingKey,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use ml_kem::{Decapsulate, Encapsulate};
use serde::{Deserialize, Serialize};
use x25519_dalek::StaticSecret;
use zeroize::Zeroizing;

use crate::cipher::{Cipher, Secret, random, secret};
use crate::entries::MANIFEST;
use crate::keys::{DecryptionKey, EncryptionKey, KemKey, KemPublicKey, KeyKind, PrivateKey, PublicKey, Recipient};
use crate::{Error, Result};

const RSA: &str = "RSA-OAEP-SHA256";
const RSA_HYBRID: &str = "hybrid:RSA-OAEP-SHA256+ML-KEM-768";
const X25519: &str = "X25519";
const X25519_HYBRID: &str = "hybrid:X25519+ML-KEM-768";
const RSA_DOMAIN: &[u8] = b"tractusx-testlab/tck-key-wrap/v2\0";
const X25519_DOMAIN: &[u8] = b"testlab/tck-key-wrap/x25519/v1\0";

const UNDECRYPTABLE: Error = Error::Decryption("the content key");

/// One entry of `security.authorized_players`. The binary fields are base64.
#[derive(Default, Serialize, Deserialize)]
pub struct Wrap {
    pub player_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    alg: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encrypted_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rsa_ciphertext: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ephemeral_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kem_key_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kem_ciphertext: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrapped_key: Option<String>,
}

impl Wrap {
    pub fn new(content_key: &Secret, player: &Recipient) -> Result<Self> {
        let mut wrap = Self { player_id: player.key.fingerprint()?, ..Self::default() };
        let (alg, mut derivation) = match (&player.key, &player.kem) {
            (EncryptionKey::Rsa(key), None) => {
                return Ok(Self { encrypted_key: encode(&rsa_encrypt(key, content_key)?), ..wrap });
            }
            (EncryptionKey::Rsa(key), Some(_)) => (RSA_HYBRID, wrap.share_by_rsa(key)?),
            (EncryptionKey::X25519(key), None) => (X25519, wrap.share_by_x25519(key)?),
            (EncryptionKey::X25519(key), Some(_)) => (X25519_HYBRID, wrap.share_by_x25519(key)?),
        };
        if let Some(kem) = &player.kem {
            wrap.share_by_kem(kem, &mut derivation)?;
        }
        let wrapped = derivation.cipher.encrypt(&derivation.key()?, content_key.as_ref(), alg.as_bytes())?;
        Ok(Self { alg: Some(alg.to_owned()), wrapped_key: encode(&wrapped), ..wrap })
    }

    pub fn algorithm(&self) -> &str {
        self.alg.as_deref().unwrap_or(RSA)
    }

    pub fn is_post_quantum(&self) -> bool {
        matches!(self.algorithm(), RSA_HYBRID | X25519_HYBRID)
    }

    /// The content key. `key` is the one that `player_id` names, and `identity` its folder.
    pub fn content_key(&self, key: &DecryptionKey, identity: &Path) -> Result<Secret> {
        let mut derivation = match (self.algorithm(), key) {
            (RSA, DecryptionKey::Rsa(key)) => return rsa_decrypt(key, &decode(&self.encrypted_key, "encrypted_key")?),
            (RSA_HYBRID, DecryptionKey::Rsa(key)) => {
                let ciphertext = decode(&self.rsa_ciphertext, "rsa_ciphertext")?;
                Derivation::rsa(&rsa_decrypt(key, &ciphertext)?, &ciphertext)
            }
            (X25519 | X25519_HYBRID, DecryptionKey::X25519(key)) => {
                let ephemeral = *secret(&decode(&self.ephemeral_key, "ephemeral_key")?).ok_or(UNDECRYPTABLE)?;
                let ephemeral = ephemeral.into();
                Derivation::x25519(&key.diffie_hellman(&ephemeral), &ephemeral, &key.into()).ok_or(UNDECRYPTABLE)?
            }
            (RSA | RSA_HYBRID | X25519 | X25519_HYBRID, _) => return Err(UNDECRYPTABLE),
            (other, _) => return Err(Error::UnknownAlgorithm(other.to_owned())),
        };
        if self.is_post_quantum() {
            self.recover_by_kem(identity, &mut derivation)?;
        }
        let wrapped = decode(&self.wrapped_key, "wrapped_key")?;
        let content_key = derivation.cipher.decrypt(&derivation.key()?, &wrapped, self.algorithm().as_bytes());
        content_key.and_then(|bytes| secret(&bytes)).ok_or(UNDECRYPTABLE)
    }

    fn share_by_rsa(&mut self, key: &PublicEncryptingKey) -> Result<Derivation> {
        let shared = random()?;
        let ciphertext = rsa_encrypt(key, &shared)?;
        self.rsa_ciphertext = encode(&ciphertext);
        Ok(Derivation::rsa(&shared, &ciphertext))
    }

    fn share_by_x25519(&mut self, key: &x25519_dalek::PublicKey) -> Result<Derivation> {
        let ephemeral = StaticSecret::from(*random()?);
        let public = x25519_dalek::PublicKey::from(&ephemeral);
        self.ephemeral_key = encode(public.as_bytes());
        Derivation::x25519(&ephemeral.diffie_hellman(key), &public, key).ok_or_else(|| {
            Error::crypto(format!("the X25519 key {} is a weak one; ask that player for a new key", self.player_id))
        })
    }

    fn share_by_kem(&mut self, key: &KemPublicKey, derivation: &mut Derivation) -> Result<()> {
        let (ciphertext, shared) = key.0.encapsulate();
        let key_id = key.fingerprint()?;
        derivation.add_kem(&Zeroizing::new(shared.into()), &ciphertext, &key_id);
        self.kem_key_id = Some(key_id);
        self.kem_ciphertext = encode(&ciphertext);
        Ok(())
    }

    fn recover_by_kem(&self, identity: &Path, derivation: &mut Derivation) -> Result<()> {
        let key = KemKey::load_from(identity)?;
        let key_id = key.public().fingerprint()?;
        if self.kem_key_id.as_ref() != Some(&key_id) {
            let problem = "the package was encrypted for another ML-KEM key; restore that one, or send your \
                           encryption_pq.pub to the package's author";
            return Err(Error::Key { path: KemKey::path(identity), problem: problem.to_owned() });
        }
        let ciphertext = decode(&self.kem_ciphertext, "kem_ciphertext")?;
        let shared = key.0.decapsulate_slice(&ciphertext).map_err(|_| UNDECRYPTABLE)?;
        derivation.add_kem(&Zeroizing::new(shared.into()), &ciphertext, &key_id);
        Ok(())
    }
}

/// The payload's cipher: one that every player's implementation has.
pub fn payload_cipher(players: &[Recipient]) -> Cipher {
    let any_rsa = players.iter().any(|player| player.key.kind() == KeyKind::Rsa);
    if any_rsa { Cipher::Aes256Gcm } else { Cipher::ChaCha20Poly1305 }
}

/// The secrets from which the wrapping key is derived, and the public values to which it is bound.
struct Derivation {
    secrets: Zeroizing<Vec<u8>>,
    info: Vec<u8>,
    cipher: Cipher,
}

impl Derivation {
    fn new(shared: &[u8; 32], info: &[&[u8]], cipher: Cipher) -> Self {
        // Reserve room for the second secret, because reallocating would leave an unwiped copy of the first.
        let mut secrets = Zeroizing::new(Vec::with_capacity(2 * shared.len()));
        secrets.extend_from_slice(shared);
        Self { secrets, info: info.concat(), cipher }
    }

    fn rsa(shared: &Secret, ciphertext: &[u8]) -> Self {
        Self::new(shared, &[RSA_DOMAIN, digest(&SHA256, ciphertext).as_ref()], Cipher::Aes256Gcm)
    }

    /// `None` if a key of low order made the secret predictable.
    fn x25519(
        shared: &x25519_dalek::SharedSecret,
        ephemeral: &x25519_dalek::PublicKey,
        player: &x25519_dalek::PublicKey,
    ) -> Option<Self> {
        let info = [X25519_DOMAIN, ephemeral.as_bytes(), player.as_bytes()];
        shared.was_contributory().then(|| Self::new(shared.as_bytes(), &info, Cipher::ChaCha20Poly1305))
    }

    fn add_kem(&mut self, shared: &Secret, ciphertext: &[u8], key_id: &str) {
        self.secrets.extend_from_slice(shared.as_ref());
        self.info.extend_from_slice(digest(&SHA256, ciphertext).as_ref());
        self.info.extend_from_slice(key_id.as_bytes());
    }

    fn key(&self) -> Result<Secret> {
        let mut key = Secret::default();
        let extracted = Salt::none(HKDF_SHA256).extract(&self.secrets);
        extracted.expand(&[&self.info], HKDF_SHA256).and_then(|okm| okm.fill(key.as_mut())).map_err(Error::crypto)?;
        Ok(key)
    }
}

fn rsa_encrypt(key: &PublicEncryptingKey, message: &Secret) -> Result<Vec<u8>> {
    let key = OaepPublicEncryptingKey::new(key.clone()).map_err(Error::crypto)?;
    let mut buffer = vec![0; key.ciphertext_size()];
    Ok(key.encrypt(&OAEP_SHA256_MGF1SHA256, message.as_ref(), &mut buffer, None).map_err(Error::crypto)?.to_vec())
}

fn rsa_decrypt(key: &PrivateDecryptingKey, ciphertext: &[u8]) -> Result<Secret> {
    let key = OaepPrivateDecryptingKey::new(key.clone()).map_err(Error::crypto)?;
    let mut buffer = Zeroizing::new(vec![0; key.min_output_size()]);
    let message = key.decrypt(&OAEP_SHA256_MGF1SHA256, ciphertext, &mut buffer, None);
    message.ok().and_then(|message| secret(message)).ok_or(UNDECRYPTABLE)
}

fn encode(bytes: &[u8]) -> Option<String> {
    Some(BASE64_STANDARD.encode(bytes))
}

fn decode(field: &Option<String>, name: &str) -> Result<Vec<u8>> {
    let bytes = field.as_ref().and_then(|text| BASE64_STANDARD.decode(text).ok());
    bytes.ok_or_else(|| Error::malformed(MANIFEST, format!("the {name} of your entry is missing or is not base64")))
}
