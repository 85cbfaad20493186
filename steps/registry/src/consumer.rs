//! Steps that read a partner's registry through its data plane. They pass on any reply.

use testlab_dataspace::dataplane::{DataPlaneChoice, RequestOptions};
use testlab_sdk::http::Request;
use testlab_sdk::prelude::*;
use testlab_sdk::rules;

use crate::criteria::Criteria;
use crate::registry::{Descriptor, Page, Registry, SHELLS, Shells, descriptor_in, shell_path};

#[derive(Deserialize, JsonSchema)]
struct Partner {
    #[serde(flatten)]
    plane: DataPlaneChoice,
    #[serde(flatten)]
    options: RequestOptions,
    /// The name of a registry under `env.services`, to call in place of a data plane.
    service: Option<Service<class::Dtr>>,
}

impl Partner {
    fn registry(self) -> Result<Registry> {
        let registry = match &self.service {
            Some(service) => Registry::of_service(service),
            None => Registry::behind(&self.plane.resolve()?),
        };
        Ok(registry.with_options(&self.options))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// The most twins that the page may have. By default, the registry decides.
    #[schemars(range(min = 1))]
    limit: Option<u64>,
    /// The `cursor` of the page before.
    cursor: Option<String>,
}

impl Paging {
    fn apply(self, request: Request) -> Request {
        let parameters = [("limit", self.limit.map(|limit| limit.to_string())), ("cursor", self.cursor)];
        parameters.into_iter().fold(request, |request, (name, value)| match value {
            Some(value) if !value.is_empty() => request.query(name, &value),
            _ => request,
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ShellPage {
    #[serde(flatten)]
    shells: Shells,
    /// Leads to the next page; null on the last.
    cursor: Option<String>,
}

/// Reads one twin from a partner's registry. If it cannot be read the output is empty, so check `status_code`.
#[derive(Deserialize, JsonSchema)]
pub struct GetShellDescriptor {
    /// The twin's id.
    aas_identifier: String,
    #[serde(flatten)]
    partner: Partner,
}

impl Step for GetShellDescriptor {
    const ID: &str = "digital-twin-registry/consumer/dataplane/get_shell_descriptor";
    type Output = Descriptor;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Descriptor> {
        let registry = self.partner.registry()?;
        let reply = registry.send(&registry.request("GET", &shell_path(&self.aas_identifier)?))?;
        rules::empty_output_for(reply.status)?;
        Ok(descriptor_in(&reply).unwrap_or_default().into())
    }
}

/// Reads one page of the twins in a partner's registry. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct GetShellDescriptors {
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    partner: Partner,
}

impl Step for GetShellDescriptors {
    const ID: &str = "digital-twin-registry/consumer/dataplane/get_shell_descriptors";
    type Output = ShellPage;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<ShellPage> {
        let registry = self.partner.registry()?;
        let Page { entries, cursor } = Page::of(&registry.send(&self.paging.apply(registry.request("GET", SHELLS)))?)?;
        let shell_ids = entries.iter().filter_map(|entry| entry["id"].as_str()).map(str::to_owned).collect();
        let objects = entries.into_iter().filter_map(|mut entry| entry.as_object_mut().map(std::mem::take));
        Ok(ShellPage { shells: Shells { shell_ids, shell_descriptors: objects.collect() }, cursor })
    }
}

/// Finds twins in a partner's registry by their identifiers, and reads each. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct LookupShell {
    #[serde(flatten)]
    criteria: Criteria,
    #[serde(flatten)]
    partner: Partner,
}

impl Step for LookupShell {
    const ID: &str = "digital-twin-registry/consumer/dataplane/lookup_shell";
    type Output = Outcome<Shells>;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Self::Output> {
        self.partner.registry()?.lookup(self.criteria)
    }
}

/// Finds one page of twins in a partner's registry with `POST /lookup/shellsByAssetLink`, and reads each. Any status
/// passes.
#[derive(Deserialize, JsonSchema)]
pub struct LookupShellsByAssetLink {
    #[serde(flatten)]
    criteria: Criteria,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    partner: Partner,
}

impl Step for LookupShellsByAssetLink {
    const ID: &str = "digital-twin-registry/consumer/dataplane/lookup_shells_by_asset_link";
    type Output = Outcome<ShellPage>;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Self::Output> {
        let registry = self.partner.registry()?;
        let request = registry.request("POST", "lookup/shellsByAssetLink").json(&self.criteria.documents());
        let reply = registry.send(&self.paging.apply(request))?;
        let Page { entries, cursor } = Page::of(&reply)?;
        Ok(Outcome::new(ShellPage { shells: registry.read_shells(&entries)?, cursor }).call(reply.call))
    }
}
