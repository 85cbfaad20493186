//! Authenticated encryption in the one layout that packages use: nonce, ciphertext, tag.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use zeroize::Zeroizing;

use crate::{Error, Result};

const NONCE_BYTES: usize = 12;

/// A symmetric key or shared secret, wiped when dropped.
pub type Secret = Zeroizing<[u8; 32]>;

pub fn random<const N: usize>() -> Result<Zeroizing<[u8; N]>> {
    let mut bytes = Zeroizing::new([0; N]);
    getrandom::fill(bytes.as_mut()).map_err(Error::crypto)?;
    Ok(bytes)
}

/// `None` unless there are exactly 32 bytes.
pub fn secret(bytes: &[u8]) -> Option<Secret> {
    bytes.try_into().ok().map(Zeroizing::new)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cipher {
    ChaCha20Poly1305,
    /// For players with RSA keys, which may run the Python implementation.
    Aes256Gcm,
}

impl Cipher {
    pub fn name(self) -> &'static str {
        match self {
            Cipher::ChaCha20Poly1305 => "ChaCha20-Poly1305",
            Cipher::Aes256Gcm => "AES-256-GCM",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let known = [Cipher::ChaCha20Poly1305, Cipher::Aes256Gcm].into_iter().find(|cipher| cipher.name() == name);
        known.ok_or_else(|| Error::UnknownAlgorithm(name.to_owned()))
    }

    pub fn encrypt(self, key: &Secret, message: &[u8], aad: &[u8]) -> Result<Vec<u8>> {
        let nonce = *random::<NONCE_BYTES>()?;
        let sealed = match self {
            Cipher::ChaCha20Poly1305 => {
                chacha(key).encrypt(&nonce.into(), Payload { msg: message, aad }).map_err(Error::crypto)?
            }
            Cipher::Aes256Gcm => {
                let mut buffer = Zeroizing::new(Vec::with_capacity(message.len() + AES_256_GCM.tag_len()));
                buffer.extend_from_slice(message);
                let nonce = Nonce::assume_unique_for_key(nonce);
                aes(key)?.seal_in_place_append_tag(nonce, Aad::from(aad), &mut *buffer).map_err(Error::crypto)?;
                std::mem::take(&mut *buffer)
            }
        };
        Ok([&nonce, sealed.as_slice()].concat())
    }

    /// `None` if the key, the associated data or any byte is wrong.
    pub fn decrypt(self, key: &Secret, sealed: &[u8], aad: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        let (&nonce, sealed) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        match self {
            Cipher::ChaCha20Poly1305 => {
                chacha(key).decrypt(&nonce.into(), Payload { msg: sealed, aad }).ok().map(Zeroizing::new)
            }
            Cipher::Aes256Gcm => {
                let mut buffer = Zeroizing::new(sealed.to_vec());
                let nonce = Nonce::assume_unique_for_key(nonce);
                let length = aes(key).ok()?.open_in_place(nonce, Aad::from(aad), &mut buffer).ok()?.len();
                buffer.truncate(length);
                Some(buffer)
            }
        }
    }
}

fn chacha(key: &[u8; 32]) -> ChaCha20Poly1305 {
    ChaCha20Poly1305::new(key.into())
}

fn aes(key: &[u8; 32]) -> Result<LessSafeKey> {
    UnboundKey::new(&AES_256_GCM, key).map(LessSafeKey::new).map_err(Error::crypto)
}
