//! What verifying finds. Its JSON is documented in docs/evidence.md, and members are only ever added.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use testlab_events::{Caveat, Verdict};

/// `None` stands for what could not be learnt. Nothing here is only the signer's word but `claimed_status`,
/// `started_at`, `participant`, `player` and the fingerprints in `origins`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The signature fits the statement, and the statement fits every entry.
    pub intact: Option<bool>,
    pub signer: SignerFinding,
    pub kit: KitFinding,
    /// The replay's.
    pub status: Option<Verdict>,
    pub claimed_status: Option<Verdict>,
    pub caveats: Option<Vec<Caveat>>,
    pub reproduced: Option<bool>,
    pub tests: Option<Vec<TestFinding>>,
    pub inputs: Option<Map<String, Value>>,
    pub bindings: Option<Map<String, Value>>,
    pub origins: Option<Vec<OriginFinding>>,
    pub attested: Option<Vec<AttestedCheck>>,
    pub started_at: Option<Timestamp>,
    pub participant: Option<String>,
    /// The release that made the evidence.
    pub player: Option<String>,
    /// Why the evidence is rejected.
    pub problems: Vec<String>,
    /// Why evidence that is sound is no proof of a clean pass.
    pub reservations: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SignerFinding {
    pub fingerprint: Option<String>,
    /// It is the signer that was asked for.
    pub trusted: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct KitFinding {
    pub id: Option<String>,
    pub digest: Option<String>,
    /// It is the kit that was asked for.
    pub trusted: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestFinding {
    pub id: String,
    /// The replay's.
    pub status: Verdict,
    pub reproduced: bool,
    /// Where its replay first differs.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OriginFinding {
    pub origin: String,
    /// The SHA-256 of each certificate that was shown there, in hex.
    pub tls_fingerprints: Vec<String>,
}

/// A check of a token's signature, whose outcome was taken from the recording.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AttestedCheck {
    pub test: String,
    pub step: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It proves a clean pass of the kit that was asked for, on the word of the signer that was asked for.
    Accepted,
    /// It is intact and reproduced, with reservations.
    Sound,
    Rejected,
}

impl Verification {
    pub fn standing(&self) -> Standing {
        match (self.reproduced, self.problems.as_slice(), self.reservations.as_slice()) {
            (Some(true), [], []) => Standing::Accepted,
            (Some(true), [], _) => Standing::Sound,
            _ => Standing::Rejected,
        }
    }
}
