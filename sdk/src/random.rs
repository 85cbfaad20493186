//! Random values, fit for secrets.

use crate::host;

pub fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    bytes.copy_from_slice(&host::random(N));
    bytes
}

/// A version 4 UUID in lower case.
pub fn uuid() -> String {
    uuid::Builder::from_random_bytes(bytes()).into_uuid().to_string()
}
