//! The in-toto statement: which entries there are, and what the run is said to have found.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use testlab_contract::json_size;
use testlab_events::{CaveatKind, RunResult, Verdict};
use testlab_mask::could_mask;

use crate::{ATTESTATION, Error, FORMAT, Result};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "https://in-toto.io/attestation/test-result/v0.1";
const MOST_PARSED_BYTES: u64 = 64 << 20;

/// The SHA-256 of each entry, in hex, by its name.
pub(crate) type Digests = BTreeMap<String, String>;

/// What the signer states.
#[derive(Clone, Debug)]
pub struct Claims {
    pub kit_id: String,
    pub kit_digest: String,
    pub outcome: Outcome,
    pub started_at: Timestamp,
    /// The release that made the evidence.
    pub player: String,
    pub participant: Option<String>,
}

/// The part of the claims that a replay computes again.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Verdict,
    run_id: String,
    caveats: Vec<CaveatKind>,
    passed: Vec<String>,
    failed: Vec<String>,
}

impl Outcome {
    pub fn of(result: &RunResult) -> Self {
        let tests = |verdicts: &[Verdict]| {
            result.tests.iter().filter(|it| verdicts.contains(&it.verdict)).map(|it| it.test.id.clone()).collect()
        };
        Self {
            status: result.verdict,
            run_id: result.run.run_id.clone(),
            caveats: result.caveats.iter().map(|it| it.kind).filter(|kind| *kind != CaveatKind::Replay).collect(),
            passed: tests(&[Verdict::Passed]),
            failed: tests(&[Verdict::Failed, Verdict::Cancelled]),
        }
    }

    /// What this claims and a `replay` does not bear out.
    pub fn difference(&self, replay: &Self) -> Option<String> {
        let agree = |ours: &[String], its: &[String]| {
            ours.len() == its.len() && ours.iter().zip(its).all(|(ours, its)| could_mask(ours, its))
        };
        if self.status != replay.status {
            return Some(format!(
                "the statement says {}, and the replay {}",
                self.status.as_str(),
                replay.status.as_str()
            ));
        }
        let parts = [
            ("run id", self.run_id == replay.run_id),
            ("caveats", self.caveats == replay.caveats),
            ("tests", agree(&self.passed, &replay.passed) && agree(&self.failed, &replay.failed)),
        ];
        parts
            .into_iter()
            .find(|(_, agrees)| !agrees)
            .map(|(part, _)| format!("the statement and the replay differ in their {part}"))
    }

    /// A reader that knows only the predicate must not take a pass with caveats for a clean one.
    fn result(&self) -> &'static str {
        match self.status {
            Verdict::Passed if self.caveats.is_empty() => "PASSED",
            Verdict::Passed => "WARNED",
            _ => "FAILED",
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    subject: Vec<Resource>,
    predicate_type: String,
    predicate: Predicate,
}

#[derive(Serialize, Deserialize)]
struct Resource {
    name: String,
    digest: Digest,
}

#[derive(Serialize, Deserialize)]
struct Digest {
    sha256: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Predicate {
    result: String,
    configuration: [Resource; 1],
    passed_tests: Vec<String>,
    failed_tests: Vec<String>,
    testlab: Details,
}

#[derive(Serialize, Deserialize)]
struct Details {
    format: String,
    player: String,
    run_id: String,
    started_at: Timestamp,
    status: Verdict,
    caveats: Vec<CaveatKind>,
    participant: Option<String>,
    /// The signer's public key, as PEM.
    signer: Option<String>,
}

impl Statement {
    pub fn new(claims: Claims, entries: Digests, signer: Option<String>) -> Self {
        let resource = |(name, sha256)| Resource { name, digest: Digest { sha256 } };
        let Claims { kit_id, kit_digest, outcome, started_at, player, participant } = claims;
        let result = outcome.result().to_owned();
        let Outcome { status, run_id, caveats, passed, failed } = outcome;
        let format = FORMAT.to_owned();
        Self {
            kind: STATEMENT_TYPE.to_owned(),
            subject: entries.into_iter().map(resource).collect(),
            predicate_type: PREDICATE_TYPE.to_owned(),
            predicate: Predicate {
                result,
                configuration: [resource((kit_id, kit_digest))],
                passed_tests: passed,
                failed_tests: failed,
                testlab: Details { format, player, run_id, started_at, status, caveats, participant, signer },
            },
        }
    }

    pub fn parse(json: &[u8]) -> Result<Self> {
        if json_size::exceeds(json, MOST_PARSED_BYTES) {
            return Err(Error::damaged(ATTESTATION, "its statement is too large"));
        }
        let malformed = |cause| Error::damaged(ATTESTATION, cause);
        let loose: Value = serde_json::from_slice(json).map_err(malformed)?;
        match loose["predicate"]["testlab"]["format"].as_str() {
            _ if [&loose["_type"], &loose["predicateType"]] != [&json!(STATEMENT_TYPE), &json!(PREDICATE_TYPE)] => {
                Err(Error::Foreign("an attestation of another kind"))
            }
            None => Err(Error::Foreign("another tool's attestation")),
            Some(FORMAT) => serde_json::from_slice(json).map_err(malformed),
            Some(later) => Err(Error::UnknownFormat(testlab_mask::truncate(later, 100).into_owned())),
        }
    }

    pub fn signer(&self) -> Option<&str> {
        self.predicate.testlab.signer.as_deref()
    }

    /// The claims, if the statement lists exactly these `entries` and does not contradict itself.
    pub fn about(self, mut entries: Digests) -> Result<Claims> {
        let altered = |name: &str, how: &str| Error::Altered(format!("{:?} {how}", testlab_mask::truncate(name, 100)));
        for Resource { name, digest } in &self.subject {
            match entries.remove(name) {
                Some(found) if found == digest.sha256 => {}
                Some(_) => return Err(altered(name, "is not what the statement lists")),
                None => return Err(altered(name, "is missing")),
            }
        }
        if let Some(name) = entries.keys().next() {
            return Err(altered(name, "was added"));
        }
        let Predicate { result, configuration: [kit], passed_tests: passed, failed_tests: failed, testlab } =
            self.predicate;
        let Details { player, run_id, started_at, status, caveats, participant, .. } = testlab;
        let outcome = Outcome { status, run_id, caveats, passed, failed };
        if result != outcome.result() {
            return Err(altered("result", "does not follow from the statement's status and caveats"));
        }
        Ok(Claims { kit_id: kit.name, kit_digest: kit.digest.sha256, outcome, started_at, player, participant })
    }
}
