//! `.tck` packages: building, signing, encrypting and opening them, and the keys that this takes.
//!
//! A package is opened wholly in memory, and nothing in it is read as a TCK before it is verified.
//! `docs/package-format.md` specifies the bytes.

mod archive;
mod build;
mod cipher;
mod contents;
mod description;
mod disk;
mod entries;
mod error;
mod index;
mod keys;
mod manifest;
mod open;
mod seal;
mod sources;
mod stream;
mod trust;
mod wrap;

pub use archive::visit_zip;
pub use build::{Built, Protection, build, build_time};
pub use contents::{ComponentRecord, Contents, Files, INDEX, kit_digest};
pub use description::{Description, Player, Signer};
pub use error::Error;
pub use keys::{Identity, KeyKind, KeygenOutcome, Recipient, SigningKey, VerifyingKey, keygen};
pub use open::{Access, Package, describe, is_encrypted, open, read, read_opened};
pub use seal::digest;
pub use sources::gather;
pub use stream::{Decrypting, Encrypting, StreamKey};
pub use trust::signer_name;

type Result<T> = std::result::Result<T, Error>;
