use serde::Serialize;

/// What anyone can see of a package, without keys.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    /// `blake2b:` and 64 hex digits.
    pub checksum: String,
    pub encrypted: bool,
    /// The payload's cipher, if the package is encrypted.
    pub cipher: Option<String>,
    pub signer: Option<Signer>,
    /// Those who can decrypt the package.
    pub players: Vec<Player>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Signer {
    /// Of the signer's `signing.pub`.
    pub fingerprint: String,
    /// A trusted key verified the signature. Otherwise the fingerprint is only the package's claim.
    pub verified: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Player {
    /// Of the player's `encryption.pub`.
    pub fingerprint: String,
    /// The algorithm that wraps the content key for this player.
    pub key_wrap: String,
    pub post_quantum: bool,
}
