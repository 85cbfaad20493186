//! Judges evidence, from the cheapest check to the dearest. A wrong signer or kit ends it before any code runs.

use std::path::{Path, PathBuf};

use serde_json::Value;
use testlab_events::{CaveatKind, Verdict};
use testlab_evidence::Kit;
use testlab_mask::{MASK, could_mask, truncate};
use testlab_package::{Access, VerifyingKey, is_encrypted};

use super::kit::ReadKit;
use super::rehearsal::Rehearsed;
use super::{AttestedCheck, Evidence, OriginFinding, Verification};
use crate::{Error, Lab, LoadOptions};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// What the verifier asks of evidence. Start from `VerifyOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The `signing.pub` of whoever must have signed it.
    pub signer_pub: Option<PathBuf>,
    /// The verifier's own copy of the kit, which is then the one that is replayed.
    pub kit: Option<PathBuf>,
    pub kit_digest: Option<String>,
    /// The caveats that do not keep a pass from being accepted.
    pub accept: Vec<CaveatKind>,
    /// Inputs and fields of bindings, each with the value that it must have had.
    pub expect: Vec<(String, String)>,
    /// The keys for encrypted evidence and packages.
    pub load: LoadOptions,
}

impl Lab {
    /// Checks the signature and the digests, replays the run, and compares. It opens no socket.
    pub fn verify(&self, evidence: &Path, options: &VerifyOptions) -> Verification {
        let mut found = Verification::default();
        if let Err(error) = self.examine(evidence, options, &mut found) {
            if matches!(&error, Error::Evidence(error) if error.is_damage()) {
                found.intact = Some(false);
            }
            found.problems.insert(0, error.to_string());
        }
        found
    }

    fn examine(&self, path: &Path, options: &VerifyOptions, found: &mut Verification) -> Result<(), Error> {
        // The verifier's own mistakes come first, so that they are not taken for the evidence's.
        let wanted = options.signer_pub.as_deref().map(wanted_signer).transpose()?;
        let own_kit = options.kit.as_deref().map(|kit| ReadKit::at(self, kit, &options.load)).transpose()?;
        let evidence = self.open_evidence(path, &options.load)?;
        let claims = evidence.opened.claims.clone();
        (found.intact, found.claimed_status) = (Some(true), Some(claims.outcome.status));
        (found.kit.id, found.kit.digest) = (Some(claims.kit_id.clone()), Some(claims.kit_digest));
        (found.started_at, found.participant) = (Some(claims.started_at), claims.participant);
        (found.player, found.signer.fingerprint) = (Some(claims.player), evidence.opened.signer.clone());

        found.signer.trusted = is_signed_by(&evidence, wanted)?;
        let kit = self.kit_as_asked(&evidence, own_kit, options)?;
        found.kit.trusted = options.kit.is_some() || options.kit_digest.is_some();

        let rehearsed = evidence.compile(kit)?.rehearse()?;
        let of_the_id = || Some("the statement gives the kit another id than it has".to_owned());
        let difference = rehearsed.difference(&claims.outcome);
        let difference =
            difference.or_else(|| of_the_id().filter(|_| !could_mask(&claims.kit_id, &rehearsed.result.run.tck_id)));
        found.reproduced = Some(difference.is_none());
        if let Some(difference) = difference {
            found.problems.push(format!("the run is not reproduced: {difference}"));
            found.problems.extend(evidence.opened.contents.setup.settings.other_limits(self.settings()));
            found.problems.extend(other_release(&evidence, &rehearsed));
        }
        found.take(&rehearsed);
        let unexpected: Vec<_> =
            options.expect.iter().filter_map(|(name, value)| found.unexpected(name, value)).collect();
        found.problems.extend(unexpected);
        found.reservations = found.reservations(&options.accept);
        Ok(())
    }

    fn kit_as_asked(
        &self,
        evidence: &Evidence,
        own: Option<ReadKit>,
        options: &VerifyOptions,
    ) -> Result<ReadKit, Error> {
        let claimed = &evidence.opened.claims.kit_digest;
        let demand = |digest: &str, whose: &str| match digest.eq_ignore_ascii_case(claimed) {
            true => Ok(()),
            false => Err(Error::Refused(format!(
                "the evidence is of another kit: its statement names the digest {}, and {whose} is {digest}",
                truncate(claimed, 64)
            ))),
        };
        options.kit_digest.iter().try_for_each(|digest| demand(digest, "the one that was asked for"))?;
        let kit = own.map_or_else(|| evidence.read_kit(None), Ok)?;
        demand(&kit.digest()?, if options.kit.is_some() { "that of your kit" } else { "that of the enclosed kit" })?;
        // A later reader may have only the enclosed kit, so it must be the same even if it is not the one that plays.
        let enclosed = &evidence.opened.contents.kit;
        if options.kit.is_some() && !matches!(enclosed, Kit::Package(bytes) if is_encrypted(bytes)) {
            let readable = Access { limits: self.settings().limits, ..Access::default() };
            demand(&ReadKit::enclosed(enclosed, &readable)?.digest()?, "that of the enclosed kit")?;
        }
        Ok(kit)
    }
}

/// The key's file and its fingerprint.
fn wanted_signer(path: &Path) -> Result<(&Path, String), Error> {
    Ok((path, VerifyingKey::read(&if path.is_dir() { path.join("signing.pub") } else { path.to_owned() })?.id()?))
}

/// False if no signer was asked for.
fn is_signed_by(evidence: &Evidence, wanted: Option<(&Path, String)>) -> Result<bool, Error> {
    let Some((path, wanted)) = wanted else { return Ok(false) };
    let path = path.display();
    match &evidence.opened.signer {
        Some(signer) if *signer == wanted => Ok(true),
        Some(signer) => Err(Error::Refused(format!("another signer: {signer} signed it, and {path} is {wanted}"))),
        None => Err(Error::Refused(format!(
            "the evidence is not signed, so {path} does not vouch for it; ask for a run with --player-keys"
        ))),
    }
}

fn other_release(evidence: &Evidence, rehearsed: &Rehearsed) -> Option<String> {
    let (theirs, built_in) = (truncate(&evidence.opened.claims.player, 40), &evidence.opened.contents.setup.built_in);
    let mut components = rehearsed.result.run.components.iter();
    let has_other_steps = components.any(|ours| built_in.get(&ours.name).is_some_and(|its| *its != ours.digest));
    (has_other_steps || theirs != RELEASE).then(|| {
        format!(
            "testlab {theirs} made the evidence, and this is testlab {RELEASE}{}; verify it with the release that made it",
            if has_other_steps { ", with other built-in steps" } else { "" }
        )
    })
}

impl Verification {
    fn take(&mut self, rehearsed: &Rehearsed) {
        let (result, notes) = (&rehearsed.result, rehearsed.notes.clone());
        if result.refused {
            return;
        }
        (self.status, self.tests) = (Some(result.verdict), Some(rehearsed.tests()));
        self.caveats = Some(result.caveats.iter().filter(|it| it.kind != CaveatKind::Replay).cloned().collect());
        (self.inputs, self.bindings) =
            result.identity.as_ref().map(|it| (it.inputs.clone(), it.bindings.clone())).unzip();
        let origins = notes.origins.into_iter().map(|(origin, certificates)| OriginFinding {
            origin: rehearsed.masker.url(&origin).into_owned(),
            tls_fingerprints: certificates.into_iter().collect(),
        });
        self.origins = Some(origins.collect());
        self.attested = Some(notes.attested.into_iter().map(|(test, step)| AttestedCheck { test, step }).collect());
    }

    /// `name` is an input, or a binding's field such as `sut.dtr.base_url`.
    fn unexpected(&self, name: &str, expected: &str) -> Option<String> {
        let (inputs, bindings) = self.inputs.as_ref().zip(self.bindings.as_ref())?;
        let field = name.trim_start_matches("infrastructure.").rsplit_once('.');
        let of_a_binding = field.and_then(|(binding, field)| bindings.get(binding)?.get(field));
        match of_a_binding.or_else(|| inputs.get(name.trim_start_matches("env."))) {
            None => Some(format!("the run had no input and no field of a binding that is called `{name}`")),
            Some(value) if value.to_string().contains(MASK) => {
                Some(format!("`{name}` is or holds a secret, so the evidence cannot show that it was as expected"))
            }
            Some(value)
                if value == expected
                    || (!value.is_string() && expected.parse::<Value>().is_ok_and(|it| it == *value)) =>
            {
                None
            }
            Some(value) => {
                Some(format!("another system: `{name}` was {}, not {expected:?}", truncate(&value.to_string(), 300)))
            }
        }
    }

    fn reservations(&self, accepted: &[CaveatKind]) -> Vec<String> {
        let failed = self.status.filter(|status| *status != Verdict::Passed);
        let kinds = self.caveats.iter().flatten().map(|caveat| caveat.kind).filter(|kind| !accepted.contains(kind));
        let caveats = kinds.map(|kind| format!("the run has the caveat `{0}`; --accept {0} accepts it", kind.as_str()));
        let unasked = [
            (self.signer.trusted, "no signer was asked for, so anyone may have made it; name one with --signer-pub"),
            (
                self.kit.trusted,
                "no kit was asked for, so it may be the operator's own; name one with --kit or --kit-digest",
            ),
        ];
        let is_untested = self.caveats.iter().flatten().any(|caveat| caveat.kind == CaveatKind::CouldNotTest);
        let untested = if is_untested { ", and could not test the system" } else { "" };
        (failed.map(|status| format!("the run did not pass: it is {}{untested}", status.as_str())).into_iter())
            .chain(caveats.filter(|_| failed.is_none()))
            .chain(unasked.into_iter().filter(|(is_trusted, _)| !is_trusted).map(|(_, text)| text.to_owned()))
            .collect()
    }
}
