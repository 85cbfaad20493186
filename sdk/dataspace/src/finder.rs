//! The dataspace's Discovery Finder, which says where the other discovery services are.

use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use crate::jsonld::listed;
use crate::{Refusal, binding};

const BINDING: &str = "engine.discovery";

/// For built-in steps only, since the host gives no other the token of `engine.discovery`.
#[derive(Clone, Debug)]
pub struct Finder {
    url: String,
    /// The token goes only to the finder that the operator bound, and to the services that it names.
    is_bound: bool,
    timeout: Option<Seconds>,
}

impl Finder {
    /// The finder at `url`, or the bound one if that is empty.
    pub fn at(url: &str, timeout: Option<Seconds>) -> Result<Self> {
        let url = if url.is_empty() { binding::required(BINDING, "finder_url")? } else { url.to_owned() };
        Ok(Self { is_bound: binding::field(BINDING, "finder_url")?.as_ref() == Some(&url), url, timeout })
    }

    /// The address of the discovery service for keys of the type `kind`, such as `bpn`.
    pub fn service_for(&self, kind: &str) -> Result<String> {
        let (reply, found) = self.ask(&self.url, &json!({"types": [kind]}))?;
        let entry = listed(&found["endpoints"]).iter().find(|entry| entry["type"] == kind);
        let address = entry.and_then(|entry| entry["endpointAddress"].as_str()).filter(|address| !address.is_empty());
        let address = address.ok_or_else(|| {
            Failure::infrastructure(format!(
                "the Discovery Finder at {} knows no service of the type `{kind}`",
                self.url
            ))
        })?;
        credentials::dataplane(address, reply.call)?;
        Ok(address.to_owned())
    }

    /// The connector endpoints that the discovery service at `url` has for `bpn`.
    pub fn endpoints_of(&self, bpn: &str, url: &str) -> Result<Vec<String>> {
        let (_, found) = self.ask(url, &json!([bpn]))?;
        let own = listed(&found).iter().filter(|entry| entry["bpn"] == bpn);
        let endpoints = own.flat_map(|entry| listed(&entry["connectorEndpoint"])).filter_map(Value::as_str);
        Ok(endpoints.filter(|endpoint| !endpoint.is_empty()).map(str::to_owned).collect())
    }

    fn ask(&self, url: &str, body: &Value) -> Result<(Reply, Value)> {
        let request = Request::post(url).json(body).follow_redirects(false).timeout(self.timeout);
        let answer = Refusal::send(&if self.is_bound { request.service(BINDING) } else { request })?;
        let document = |reply: Reply| match reply.json() {
            _ if reply.status != 200 => Err(Refusal::of_status(&reply)),
            Ok(document) => Ok((reply, document)),
            Err(_) => Err(Refusal::of_body(&reply, "JSON")),
        };
        answer.and_then(document).map_err(|refusal| refusal.blame(Origin::Infrastructure, "ask the discovery service"))
    }
}
