//! Evidence: a signed file with all that a run learnt of the world, from which its verdict can be computed again.
//!
//! ```no_run
//! use testlab::evidence::{EvidenceOptions, VerifyOptions};
//! use testlab::report::Trace;
//! use testlab::{Lab, LoadOptions, RunOptions, settings::Settings};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let lab = Lab::new(Settings::default())?;
//! let tck = lab.load("parts.tck".as_ref(), &LoadOptions::default())?;
//! let (run, evidence) = tck.prepare_with_evidence(RunOptions::default(), &EvidenceOptions::new("run.evidence"))?;
//! let trace = Trace::create("data".as_ref(), &run.info().run_id, lab.settings().limits.run_trace_bytes)?;
//! let trace_file = trace.path().to_owned();
//! let result = run.play(vec![Box::new(trace)]).await;
//! evidence.write(&result, &trace_file)?;
//!
//! let mut options = VerifyOptions::default();
//! options.signer_pub = Some("operator/signing.pub".into());
//! options.kit = Some("parts.tck".into());
//! println!("{:?}", lab.verify("run.evidence".as_ref(), &options).standing());
//! # Ok(())
//! # }
//! ```
//!
//! Writing, opening and verifying evidence block, as loading a TCK does.

mod closing;
mod kit;
mod mutation;
mod opened;
mod pending;
mod rehearsal;
mod verification;
mod verify;

pub use self::closing::Written;
pub(crate) use self::kit::KitSource;
pub use self::mutation::{Acceptances, MutationOptions};
pub use self::opened::{Evidence, Replayable};
pub use self::pending::{EvidenceOptions, PendingEvidence};
pub use self::verification::{
    AttestedCheck, KitFinding, OriginFinding, SignerFinding, Standing, TestFinding, Verification,
};
pub use self::verify::VerifyOptions;
pub use testlab_evidence::{Error, is_evidence};
