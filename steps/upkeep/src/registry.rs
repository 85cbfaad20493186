//! Tries a registry's binding.

use testlab_dataspace::{Answer, Refusal, binding, url};
use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use crate::finding::{Findings, TIMEOUT, origin_of, setting};

/// Asks a registry for one twin, and its submodel server for any answer.
#[derive(Deserialize, JsonSchema)]
pub struct TryRegistry {
    /// `engine.dtr` or `sut.dtr`.
    binding: String,
}

impl Step for TryRegistry {
    const ID: &str = "upkeep/try_registry";
    type Output = Findings;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http]).reads(&["infrastructure.engine.dtr.*", "infrastructure.sut.dtr.*"])
    }

    fn run(self) -> Result<Findings> {
        let mut found = Findings::default();
        try_base_url(&binding::required(&self.binding, "base_url")?, setting(&self.binding, "base_url"), &mut found)?;
        if let Some(server) = binding::field(&self.binding, "submodel_base_url")? {
            let setting = setting(&self.binding, "submodel_base_url");
            match Refusal::send(&Request::get(&server).timeout(TIMEOUT).follow_redirects(false).discard_body())? {
                Ok(_) => found.ok(setting, format!("a server answers at {server}")),
                Err(refusal) => found.unreachable(setting, &refusal.message),
            }
        }
        Ok(found)
    }
}

fn try_base_url(base_url: &str, setting: String, found: &mut Findings) -> Result<()> {
    let api = url::registry_api(base_url);
    let reply = match list_twins(&api)? {
        Ok(reply) => reply,
        Err(refusal) => {
            found.unreachable(setting, &refusal.message);
            return Ok(());
        }
    };
    let answer = if reply.status == 200 { Refusal::of_body(&reply, "a list") } else { Refusal::of_status(&reply) };
    if is_listing(&reply) {
        found.ok(setting, format!("a registry lists its twins at {api}"));
    } else if matches!(reply.status, 400 | 401 | 403) {
        let remedy = "a registry may want a partner's header or a token; if this one does not, check the URL";
        found.unchecked(setting, answer.message, remedy);
    } else {
        let origin = origin_of(base_url);
        let is_at_origin = list_twins(&url::registry_api(origin))?.is_ok_and(|reply| is_listing(&reply));
        let remedy = match is_at_origin {
            true => format!("write {origin}"),
            false => "give the URL to which /api/v3/shell-descriptors is added".to_owned(),
        };
        found.fault(setting, format!("no registry is there: {}", answer.message), remedy);
    }
    Ok(())
}

fn list_twins(api: &str) -> Answer<Reply> {
    Refusal::send(&Request::get(url::join(api, "shell-descriptors")).query("limit", "1").timeout(TIMEOUT))
}

fn is_listing(reply: &Reply) -> bool {
    let is_page = |body: Value| body.is_array() || body["result"].is_array() || body["paging_metadata"].is_object();
    reply.status == 200 && reply.json().is_ok_and(is_page)
}
