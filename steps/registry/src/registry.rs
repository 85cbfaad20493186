//! A client of one twin registry, reached directly or through a data plane.

use testlab_dataspace::dataplane::{DataPlane, RequestOptions};
use testlab_dataspace::{Answer, Refusal, binding, url};
use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;
use testlab_sdk::rules;

use crate::criteria::{Criteria, base64url};

const MOST_PAGES: usize = 100;
pub const SHELLS: &str = "shell-descriptors";

pub struct Registry {
    /// A request for the API's root, with all that each call carries.
    root: Request,
    /// A service's own URL for lookups.
    lookup_url: Option<String>,
    /// Who is at fault when it misbehaves.
    owner: Origin,
}

/// A shell or submodel descriptor, with `idShort` under the name that checks use.
#[derive(Default, Serialize, JsonSchema)]
pub struct Descriptor {
    /// The descriptor's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    /// Its `idShort`.
    #[serde(skip_serializing_if = "Option::is_none")]
    id_short: Option<Value>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl From<Map<String, Value>> for Descriptor {
    fn from(mut rest: Map<String, Value>) -> Self {
        let renamed = rest.shift_remove("id_short");
        Self { id: rest.shift_remove("id"), id_short: rest.shift_remove("idShort").or(renamed), rest }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Shells {
    /// The ids of the twins.
    pub shell_ids: Vec<String>,
    /// The descriptors of those that could be read.
    pub shell_descriptors: Vec<Map<String, Value>>,
}

/// One reply of a listing. A refusal, or a reply of another shape, is an empty page.
#[derive(Default)]
pub struct Page {
    pub entries: Vec<Value>,
    pub cursor: Option<String>,
}

impl Page {
    pub fn of(reply: &Reply) -> Result<Self> {
        rules::empty_output_for(reply.status)?;
        Ok(match reply.json() {
            _ if reply.status != 200 => Self::default(),
            Ok(Value::Array(entries)) => Self { entries, cursor: None },
            Ok(mut page @ Value::Object(_)) => Self {
                cursor: page["paging_metadata"]["cursor"].as_str().filter(|text| !text.is_empty()).map(str::to_owned),
                entries: page["result"].as_array_mut().map(std::mem::take).unwrap_or_default(),
            },
            _ => Self::default(),
        })
    }
}

/// The descriptor in a reply of status 200.
pub fn descriptor_in(reply: &Reply) -> Option<Map<String, Value>> {
    reply.json().ok().filter(|_| reply.status == 200)
}

pub fn shell_path(id: &str) -> Result<String> {
    if id.is_empty() {
        return Err(Failure::authoring("`aas_identifier` is empty; give the id of a twin"));
    }
    Ok(format!("{SHELLS}/{}", base64url(id)))
}

impl Registry {
    /// The bound registry: that of the system under test if there is one, else the engine's.
    pub fn bound() -> Result<Self> {
        let (base_url, owner) =
            match (binding::field("sut.dtr", "base_url")?, binding::field("engine.dtr", "base_url")?) {
                (None, Some(base_url)) => (base_url, Origin::Infrastructure),
                _ => (binding::required("sut.dtr", "base_url")?, Origin::Sut),
            };
        Ok(Self { root: Request::get(url::registry_api(&base_url)), lookup_url: None, owner })
    }

    pub fn of_service(service: &Service<class::Dtr>) -> Self {
        let base_url = service.base_url.trim_end_matches('/');
        let root = url::registry_api(base_url);
        let lookup_url = service.lookup_path.as_ref().map(|path| url::join(base_url, path));
        Self { root: Request::get(root).service(&service.name), lookup_url, owner: Origin::Sut }
    }

    pub fn behind(plane: &DataPlane) -> Self {
        Self { root: plane.request("GET", "").follow_redirects(false), lookup_url: None, owner: Origin::Sut }
    }

    pub fn with_options(self, options: &RequestOptions) -> Self {
        Self { root: options.apply(self.root), ..self }
    }

    pub fn on_behalf_of(self, bpn: Option<&str>) -> Self {
        Self { root: self.root.headers(bpn.filter(|bpn| !bpn.is_empty()).map(|bpn| ("Edc-Bpn", bpn))), ..self }
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        Request { method: method.to_owned(), url: url::join(&self.root.url, path), ..self.root.clone() }
    }

    /// Any status is a reply; the lack of one fails the step.
    pub fn send(&self, request: &Request) -> Result<Reply> {
        Refusal::send(request)?.map_err(|refusal| self.blame(refusal, "reach the registry"))
    }

    pub fn blame(&self, refusal: Refusal, task: &str) -> Failure {
        refusal.blame(self.owner, task)
    }

    /// Finds twins with `GET /lookup/shells`. Checks see its first call, not the pages and reads that follow.
    pub fn lookup(&self, criteria: Criteria) -> Result<Outcome<Shells>> {
        let mut request = self.request("GET", "lookup/shells");
        if let Some(lookup_url) = &self.lookup_url {
            request.url.clone_from(lookup_url);
        }
        // Registries do not read a list in a single `assetIds`.
        for criterion in criteria.encoded()? {
            request = request.query("assetIds", &criterion);
        }
        let reply = self.send(&request)?;
        Ok(Outcome::new(self.read_shells(&self.all_pages(&request, Page::of(&reply)?)?)?).call(reply.call))
    }

    /// The entries of `first` and of the pages after it. A later page that is refused fails the step, since a part of
    /// the list could pass for the whole.
    fn all_pages(&self, request: &Request, first: Page) -> Result<Vec<Value>> {
        let Page { mut entries, mut cursor } = first;
        for _ in 0..MOST_PAGES {
            let Some(next) = cursor else { return Ok(entries) };
            let reply = self.send(&request.clone().query("cursor", &next))?;
            if reply.status != 200 {
                return Err(self.blame(Refusal::of_status(&reply), "read the next page of a lookup"));
            }
            let page = Page::of(&reply)?;
            // Some registries hand out the same page for ever.
            let repeats = !page.entries.is_empty() && entries.ends_with(&page.entries);
            if repeats || page.entries.is_empty() && page.cursor.as_ref() == Some(&next) {
                return Ok(entries);
            }
            entries.extend(page.entries);
            cursor = page.cursor;
        }
        Err(Failure::new(self.owner, format!("the registry's lookup has not ended after {MOST_PAGES} pages")))
    }

    /// Reads the twins whose ids a lookup gave.
    pub fn read_shells(&self, entries: &[Value]) -> Result<Shells> {
        let ids = entries.iter().filter_map(Value::as_str).filter(|id| !id.is_empty());
        let mut shells = Shells { shell_ids: ids.map(str::to_owned).collect(), shell_descriptors: Vec::new() };
        for id in &shells.shell_ids {
            let reply = self.read_shell(id)?.ok();
            if reply.as_ref().is_none_or(|reply| reply.status >= 500) {
                let answer =
                    reply.as_ref().map_or("gave no reply".to_owned(), |reply| format!("answered {}", reply.status));
                rules::unsound(&format!("the registry {answer} for the twin {id}, so `shell_descriptors` lacks it"))?;
            }
            shells.shell_descriptors.extend(reply.as_ref().and_then(descriptor_in));
        }
        Ok(shells)
    }

    fn read_shell(&self, id: &str) -> Answer<Reply> {
        Refusal::send(&self.request("GET", &shell_path(id)?))
    }
}
