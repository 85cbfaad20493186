//! Digital signatures, which the host checks.

use serde::Serialize;

use crate::{Result, host, json};

/// Whether `signature` signs `message`. `algorithm` is a JWS name such as `ES256`, and `key` a public JSON Web Key.
pub fn verify(algorithm: &str, key: &impl Serialize, message: &[u8], signature: &[u8]) -> Result<bool> {
    host::verify_signature(algorithm, &json::encode(key), message, signature)
}
