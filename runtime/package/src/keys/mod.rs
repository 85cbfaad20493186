//! An identity is a folder of three key pairs: `signing`, `encryption` and `encryption_pq`.

mod encryption;
mod identity;
mod pem;
mod signing;

pub use encryption::{DecryptionKey, EncryptionKey, KemKey, KemPublicKey, KeyKind, Recipient};
pub use identity::{Identity, KeygenOutcome, keygen};
pub use pem::{PrivateKey, PublicKey};
pub use signing::{SigningKey, VerifyingKey};
