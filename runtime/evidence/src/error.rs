use std::io;
use std::path::PathBuf;

use testlab_package as package;

const FRESH_COPY: &str = "ask for the file as the run wrote it";

/// Why evidence cannot be written or opened. The text names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot write the evidence {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot read the evidence: {0}")]
    Unreadable(io::Error),
    #[error("cannot unpack the evidence: {0}; set TMPDIR to a folder that is writable and has room")]
    NoRoom(io::Error),
    #[error("this is no evidence, but {0}; give the file that `testlab run --evidence` wrote")]
    Foreign(&'static str),
    #[error("the evidence is damaged or cut short ({0}); {FRESH_COPY}")]
    Damaged(String),
    #[error("the evidence was altered: {0}; {FRESH_COPY}")]
    Altered(String),
    #[error("the evidence has more than {0}; raise the setting limits.{1} if that is expected")]
    TooLarge(String, &'static str),
    #[error("the evidence has the format {0:?}, which this release does not know; upgrade testlab")]
    UnknownFormat(String),
    #[error("the evidence is encrypted, {0}")]
    Encrypted(String),
    #[error(transparent)]
    Key(package::Error),
}

impl Error {
    /// Whether it shows that the file is not as a run wrote it.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Foreign(_) | Self::Damaged(_) | Self::Altered(_))
    }

    pub(crate) fn damaged(entry: &str, cause: impl ToString) -> Self {
        Self::Damaged(testlab_mask::truncate(&format!("{entry}: {}", cause.to_string()), 300).into_owned())
    }
}

impl From<package::Error> for Error {
    fn from(error: package::Error) -> Self {
        const REMEDY: &str = "pass the folder of the reader's keys with --player-keys (or the setting keys_dir)";
        match error {
            package::Error::Archive(cause) => Self::Damaged(cause),
            package::Error::Malformed { file, problem } => Self::damaged(file, problem),
            package::Error::Decryption(what) => Self::Damaged(format!("{what} does not decrypt")),
            package::Error::TooLarge(bytes) => Self::TooLarge(format!("{bytes} bytes"), "package_bytes"),
            package::Error::TooManyEntries(count) => Self::TooLarge(format!("{count} entries"), "package_entries"),
            package::Error::NoPlayerKeys(_) => Self::Encrypted(format!("and there is no key to open it; {REMEDY}")),
            package::Error::NotAPlayer { folder, .. } => {
                Self::Encrypted(format!("and not for the keys in {}; {REMEDY}", folder.display()))
            }
            other => Self::Key(other),
        }
    }
}
