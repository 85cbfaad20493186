use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use crate::{Answer, Refusal, Release, binding, relay, url};

pub(crate) const ENGINE: &str = "engine.connector";
pub(crate) const SUT: &str = "sut.connector";

/// Declares what a built-in step needs in order to use the bound connectors.
pub fn management_contract(contract: Contract) -> Contract {
    contract
        .needs(&[Need::Http, Need::Management])
        .reads(&["infrastructure.engine.connector.*", "infrastructure.sut.connector.*"])
}

/// A kind of resource in the management API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// What a provider has.
    Assets,
    /// The terms that it may ask for.
    Policies,
    /// Which assets it offers under which terms.
    ContractDefinitions,
    /// Agreements under way.
    Negotiations,
    /// Signed agreements.
    Agreements,
    /// Transfer processes.
    Transfers,
    /// Endpoint data references: a consumer's access to a data plane.
    Edrs,
}

impl Collection {
    /// The path below the management URL.
    pub fn path(self) -> &'static str {
        match self {
            Self::Assets => "/v3/assets",
            Self::Policies => "/v3/policydefinitions",
            Self::ContractDefinitions => "/v3/contractdefinitions",
            Self::Negotiations => "/v3/contractnegotiations",
            Self::Agreements => "/v3/contractagreements",
            Self::Transfers => "/v3/transferprocesses",
            Self::Edrs => "/v3/edrs",
        }
    }

    /// The path of the resource `id`.
    pub fn item(self, id: &str) -> Result<String> {
        Ok(format!("{}/{}", self.path(), url::segment(id)?))
    }
}

/// The parameters with which a test picks one of its `env.services` in place of a binding. Flatten it into a step.
#[derive(Deserialize, JsonSchema)]
pub struct ConnectorChoice {
    /// The name of a connector under `env.services`, to use in place of the bound one.
    service: Option<Service<class::Connector>>,
    /// The same as `service`.
    connector_service: Option<Service<class::Connector>>,
}

impl ConnectorChoice {
    /// The chosen service, else the connector that `bound` gives, such as [`Connector::engine`].
    pub fn or(&self, bound: fn() -> Result<Connector>) -> Result<Connector> {
        match (&self.service, &self.connector_service) {
            (Some(one), Some(other)) if one.name != other.name => Err(Failure::authoring(format!(
                "`service` is `{}` but `connector_service` is `{}`; give only one",
                one.name, other.name
            ))),
            (Some(service), _) | (None, Some(service)) => Connector::of_service(service),
            (None, None) => bound(),
        }
    }
}

/// A client of one connector's management API. It follows no redirect, and holds its key only as a handle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Connector {
    url: String,
    key_header: Option<(String, String)>,
    service: Option<String>,
    release: Release,
    owner: Origin,
    #[serde(skip)]
    timeout: Option<Seconds>,
}

impl Connector {
    /// The player's own connector, which acts as the consumer.
    pub fn engine() -> Result<Self> {
        Self::bound(ENGINE, Origin::Infrastructure)
    }

    /// The connector of the system under test.
    pub fn sut() -> Result<Self> {
        Self::bound(SUT, Origin::Sut)
    }

    /// Where offers are made: the engine's connector if its binding has a `name`, else that of the system under test.
    pub fn provider() -> Result<Self> {
        if binding::field(ENGINE, "name")?.is_some() { Self::engine() } else { Self::sut() }
    }

    /// A connector that the TCK declares. The host adds its credentials.
    pub fn of_service(service: &Service<class::Connector>) -> Result<Self> {
        let url = service.management_url.as_ref().unwrap_or(&service.base_url);
        // A query or fragment would swallow the paths that are appended, so calls could go anywhere in the API.
        if url.contains(['?', '#']) {
            let name = &service.name;
            return Err(Failure::authoring(format!("the URL of service `{name}` has a query or fragment; remove it")));
        }
        Ok(Self {
            url: without_api_version(url),
            key_header: None,
            service: Some(service.name.clone()),
            release: release(service.dataspace_version.as_deref(), Origin::Authoring)?,
            owner: Origin::Sut,
            timeout: None,
        })
    }

    fn bound(name: &str, owner: Origin) -> Result<Self> {
        let url = without_api_version(&binding::required(name, "management_url")?);
        let header = binding::field(name, "api_key_header")?.unwrap_or_else(|| "x-api-key".to_owned());
        let key_header = binding::field(name, "api_key")?.map(|key| (header, key));
        let release = release(binding::field(name, "version")?.as_deref(), Origin::Infrastructure)?;
        Ok(Self { url, key_header, service: None, release, owner, timeout: None })
    }

    /// The same connector and key at another management URL.
    pub fn with_url(self, url: &str) -> Self {
        Self { url: without_api_version(url), ..self }
    }

    /// Bounds each call by `timeout` in place of the run's default.
    pub fn with_timeout(self, timeout: Seconds) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// The management URL, without a version.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The release that it speaks.
    pub fn release(&self) -> Release {
        self.release
    }

    /// Who is at fault when this connector refuses to manage its own resources.
    pub fn owner(&self) -> Origin {
        self.owner
    }

    pub(crate) fn binding(&self) -> Option<&'static str> {
        self.service.is_none().then_some(if self.owner == Origin::Sut { SUT } else { ENGINE })
    }

    /// Calls `path` below the management URL. A reply of any status is an answer.
    pub fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Answer<Reply> {
        let mut request = Request::new(method, format!("{}{path}", self.url))
            .header("Content-Type", "application/json")
            .headers(self.key_header.clone())
            .timeout(self.timeout)
            .follow_redirects(false);
        if let Some(service) = &self.service {
            request = request.service(service);
        }
        if let Some(body) = body {
            relay::permit_contexts(body)?;
            request = request.json(body);
        }
        Refusal::send(&request)
    }

    /// The JSON object that `path` holds.
    pub fn get(&self, path: &str) -> Answer<Value> {
        Ok(self.send("GET", path, None)?.and_then(|reply| document(&reply)))
    }

    /// The JSON object with which `path` answers `body`.
    pub fn post(&self, path: &str, body: &Value) -> Answer<Value> {
        Ok(self.send("POST", path, Some(body))?.and_then(|reply| document(&reply)))
    }

    /// Creates a resource, and gives the status: 200, or 409 if one with its id exists.
    pub fn create(&self, collection: Collection, body: &Value) -> Result<u16> {
        if let Some(address) = body.get("dataAddress") {
            relay::permit_data_address(address, &body["@context"])?;
        }
        let created = self.send("POST", collection.path(), Some(body))?.and_then(|reply| match reply.status {
            200 | 409 => Ok(reply.status),
            _ => Err(Refusal::of_status(&reply)),
        });
        created.map_err(|refusal| self.refused_to(&format!("create {}", body["@id"]), refusal))
    }

    /// Deletes a resource, and gives the status, whichever it is.
    pub fn delete(&self, collection: Collection, id: &str) -> Result<u16> {
        let reply = self.send("DELETE", &collection.item(id)?, None)?;
        reply.map(|reply| reply.status).map_err(|refusal| refusal.blame(self.owner, &format!("delete \"{id}\"")))
    }

    /// Starts a negotiation or a transfer, and gives its id.
    pub(crate) fn start(&self, collection: Collection, body: &Value) -> Answer<String> {
        Ok(self.send("POST", collection.path(), Some(body))?.and_then(|reply| {
            let id = crate::jsonld::id(&document(&reply)?).map(str::to_owned);
            id.ok_or_else(|| Refusal::of_body(&reply, "an `@id`"))
        }))
    }
}

/// The JSON object in a reply of status 200. Expanded JSON-LD has it in a list of one.
pub(crate) fn document(reply: &Reply) -> Result<Value, Refusal> {
    if reply.status != 200 {
        return Err(Refusal::of_status(reply));
    }
    match reply.json() {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(Value::Array(mut items)) if items.len() == 1 && items[0].get("@type").is_some() => Ok(items.remove(0)),
        _ => Err(Refusal::of_body(reply, "a JSON object")),
    }
}

fn without_api_version(url: &str) -> String {
    let url = url.trim_end_matches('/');
    url.strip_suffix("/v3").unwrap_or(url).to_owned()
}

fn release(name: Option<&str>, origin: Origin) -> Result<Release> {
    let Some(name) = name else { return Ok(Release::default()) };
    Release::named(name)
        .ok_or_else(|| Failure::new(origin, format!("`{name}` is no dataspace release; use `saturn` or `jupiter`")))
}
