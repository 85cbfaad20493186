//! The evidence of a run: one signed file, from which its verdict can be computed again.
//!
//! This crate writes and opens that file, and takes the secrets out of what goes into it. `docs/evidence-format.md`
//! specifies the bytes. The library's `evidence` module runs the replays.

mod conceal;
mod envelope;
mod error;
mod open;
mod scratch;
mod setup;
mod statement;
mod write;

pub use conceal::{Concealer, DrawingStep};
pub use error::Error;
pub use open::{Opened, is_evidence};
pub use scratch::Scratch;
pub use setup::{Mocks, RecordedSettings, Setup};
pub use statement::{Claims, Outcome};
pub use write::{Contents, Destination, Kit, Unsigned};

const ATTESTATION: &str = "attestation.json";
const SETUP: &str = "run.json";
const TRACE: &str = "trace.jsonl";
const RECORDING: &str = "recording.jsonl";
const PACKAGE: &str = "kit.tck";
const POSTED_TEST: &str = "test.yaml";
/// The two entries of encrypted evidence.
const READERS: &str = "encryption.json";
const PAYLOAD: &str = "evidence.enc";

const FORMAT: &str = "testlab-evidence/1";

type Result<T> = std::result::Result<T, Error>;
