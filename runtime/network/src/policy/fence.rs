//! The last word on what a run for a server's participant reaches, whatever else would grant it.

use serde_json::json;
use testlab_contract::Failure;

use super::Target;
use crate::OriginPattern;
use crate::origin::Origin;

/// The origins that the administrator has listed for one participant.
#[derive(Clone, Debug)]
pub struct Fence {
    participant: String,
    pub(super) origins: Vec<OriginPattern>,
}

impl Fence {
    /// Fails if an item is no origin.
    pub fn new(participant: &str, origins: &[String]) -> Result<Self, Failure> {
        let parse = |text: &String| {
            OriginPattern::parse(text.trim()).map_err(|reason| {
                let example = "`https://edc.example.com:8443` or `https://*.example.com`";
                Failure::infrastructure(format!("an address cannot be listed, as {reason}; write it like {example}"))
            })
        };
        Ok(Self { participant: participant.to_owned(), origins: origins.iter().map(parse).collect::<Result<_, _>>()? })
    }

    /// Each as `SCHEME://HOST:PORT`.
    pub fn origins(&self) -> impl Iterator<Item = String> {
        self.origins.iter().map(ToString::to_string)
    }

    /// Passes what is no URL, as no request can go there.
    pub fn permit_url(&self, url: &str) -> Result<(), Failure> {
        Origin::parse(url).map_or(Ok(()), |origin| self.permit(&origin))
    }

    pub(crate) fn permit(&self, origin: &Origin) -> Result<(), Failure> {
        if self.origins.iter().any(|own| own.covers(origin)) {
            return Ok(());
        }
        let (name, target) = (&self.participant, Target::from(origin));
        let message = format!(
            "{origin} is not listed for the participant {name}. The server's administrator can list it with \
             `testlab users allow {name} {}`",
            target.quoted()
        );
        Err(Failure::denied(message).with_context(json!({"target": target.to_string()})))
    }
}
