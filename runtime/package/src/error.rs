use std::io;
use std::path::{Path, PathBuf};

/// Why a package or key was refused, or could not be made. Text from a package is shown escaped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("the archive is damaged, cut short or no package at all ({0}); get a fresh copy from its author")]
    Archive(String),
    #[error("the path {name:?} is not allowed in a package: {reason}")]
    UnsafePath { name: String, reason: &'static str },
    #[error("the archive holds {0:?} more than once; compile the package again")]
    RepeatedEntry(String),
    #[error("the package unpacks to more than {0} bytes; raise the setting limits.package_bytes if that is expected")]
    TooLarge(u64),
    #[error("the package has more than {0} entries; raise the setting limits.package_entries if that is expected")]
    TooManyEntries(u64),
    #[error("the package lacks {0:?}; compile it again from complete sources")]
    Missing(String),
    #[error("{file} is malformed: {}", problem.escape_debug())]
    Malformed { file: &'static str, problem: String },
    #[error("the checksum does not match: the package was changed after it was compiled; get a fresh copy")]
    Checksum,
    #[error("the record of the component {id:?} {problem}; compile the package again")]
    ComponentRecord { id: String, problem: &'static str },

    #[error("the package has no signature, and {0} demands one; ask its author for a signed package")]
    Unsigned(&'static str),
    #[error(
        "the package's signer {0:?} is not trusted; pass the author's signing.pub with --compiler-pub, or put it in \
         the folder that the setting trust_store_dir names"
    )]
    UnknownSigner(String),
    #[error(
        "the signature does not verify with {}: the package was changed after it was signed, or another key signed it",
        .0.display()
    )]
    Signature(PathBuf),

    #[error(
        "the package is encrypted{}; pass the folder of your keys with --player-keys (or the setting keys_dir) and \
         the author's signing.pub with --compiler-pub",
        .0.as_ref().map(|path| format!(", and there is no {}", path.display())).unwrap_or_default()
    )]
    NoPlayerKeys(Option<PathBuf>),
    #[error(
        "the package is not encrypted for the keys in {} (fingerprint {fingerprint}); use the keys that it was made \
         for, or send your encryption.pub and encryption_pq.pub to its author",
        folder.display()
    )]
    NotAPlayer { folder: PathBuf, fingerprint: String },
    #[error(
        "the content key of the player {0} is not wrapped with ML-KEM, which the setting require_pq_encryption \
         demands; compile the package with that player's encryption_pq.pub beside its encryption.pub"
    )]
    NotPostQuantum(String),
    #[error("the package uses the algorithm {0:?}, which this release does not know; upgrade testlab")]
    UnknownAlgorithm(String),
    #[error("{0} does not decrypt with your keys; ask the author to compile the package again")]
    Decryption(&'static str),
    #[error("cannot use the key {}: {problem}", path.display())]
    Key { path: PathBuf, problem: String },
    #[error("a cryptographic operation failed: {0}")]
    Crypto(String),

    #[error("{} {problem}", path.display())]
    UnsafeFile { path: PathBuf, problem: &'static str },
    #[error("SOURCE_DATE_EPOCH is {0:?}; set it to whole seconds since 1970, or unset it")]
    SourceDateEpoch(String),
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn archive(cause: impl ToString) -> Self {
        Self::Archive(cause.to_string().escape_debug().to_string())
    }

    pub(crate) fn malformed(file: &'static str, problem: impl ToString) -> Self {
        Self::Malformed { file, problem: problem.to_string() }
    }

    pub(crate) fn crypto(cause: impl ToString) -> Self {
        Self::Crypto(cause.to_string())
    }
}
