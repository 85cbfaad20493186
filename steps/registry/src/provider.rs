//! Steps that call a registry directly, as its owner does.

use testlab_dataspace::Refusal;
use testlab_sdk::prelude::*;
use testlab_sdk::rules;

use crate::criteria::Criteria;
use crate::registry::{Descriptor, Registry, SHELLS, Shells, shell_path};

pub fn provider_contract(contract: Contract) -> Contract {
    contract.needs(&[Need::Http]).reads(&["infrastructure.sut.dtr.base_url", "infrastructure.engine.dtr.base_url"])
}

#[derive(Deserialize, JsonSchema)]
pub struct RegistryChoice {
    /// The business partner for whom the call is made, sent as `Edc-Bpn`.
    bpn: Option<String>,
    /// The name of a registry under `env.services`, to use in place of the bound one.
    service: Option<Service<class::Dtr>>,
}

impl RegistryChoice {
    fn resolve(&self) -> Result<Registry> {
        let registry =
            self.service.as_ref().map_or_else(Registry::bound, |service| Ok(Registry::of_service(service)))?;
        Ok(registry.on_behalf_of(self.bpn.as_deref()))
    }

    pub fn create_shell(&self, descriptor: Value) -> Result<Outcome<Descriptor>> {
        self.create(SHELLS, descriptor)
    }

    pub fn create_submodel(&self, shell_id: &str, descriptor: Value) -> Result<Outcome<Descriptor>> {
        self.create(&format!("{}/submodel-descriptors", shell_path(shell_id)?), descriptor)
    }

    fn create(&self, path: &str, mut descriptor: Value) -> Result<Outcome<Descriptor>> {
        drop_nulls(&mut descriptor);
        let registry = self.resolve()?;
        let reply = registry.send(&registry.request("POST", path).json(&descriptor))?;
        let refused = |refusal| registry.blame(refusal, "register the descriptor");
        if !reply.is_success() {
            return Err(refused(Refusal::of_status(&reply)));
        }
        let created: Map<_, _> = reply.json().map_err(|_| refused(Refusal::of_body(&reply, "a JSON object")))?;
        Ok(Outcome::new(created.into()).status(201))
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(members) => {
            members.retain(|_, inner| !inner.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

/// Registers a twin and outputs the registry's copy. Any refusal fails the step.
#[derive(Deserialize, JsonSchema)]
pub struct CreateShellDescriptor {
    /// The shell descriptor, sent as written less its null members.
    shell_descriptor: Map<String, Value>,
    #[serde(flatten)]
    registry: RegistryChoice,
}

impl Step for CreateShellDescriptor {
    const ID: &str = "digital-twin-registry/provider/create_shell_descriptor";
    type Output = Outcome<Descriptor>;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        self.registry.create_shell(self.shell_descriptor.into())
    }
}

/// Adds a submodel descriptor to a twin and outputs the registry's copy. Any refusal fails the step.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSubmodelDescriptor {
    /// The twin's id.
    aas_identifier: String,
    /// The submodel descriptor, sent as written less its null members.
    submodel_descriptor: Map<String, Value>,
    #[serde(flatten)]
    registry: RegistryChoice,
}

impl Step for CreateSubmodelDescriptor {
    const ID: &str = "digital-twin-registry/provider/create_submodel_descriptor";
    type Output = Outcome<Descriptor>;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        self.registry.create_submodel(&self.aas_identifier, self.submodel_descriptor.into())
    }
}

/// Reads a twin from the registry. A refusal passes, with the registry's error as the output, so check `status_code`.
#[derive(Deserialize, JsonSchema)]
pub struct GetShellDescriptor {
    /// The twin's id.
    aas_identifier: String,
    #[serde(flatten)]
    registry: RegistryChoice,
}

impl Step for GetShellDescriptor {
    const ID: &str = "digital-twin-registry/provider/get_shell_descriptor";
    type Output = Descriptor;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Descriptor> {
        let registry = self.registry.resolve()?;
        let reply = registry.send(&registry.request("GET", &shell_path(&self.aas_identifier)?))?;
        rules::empty_output_for(reply.status)?;
        match reply.json::<Map<_, _>>() {
            Ok(document) => Ok(document.into()),
            Err(_) if !reply.is_success() => Ok(Descriptor::default()),
            Err(_) => Err(registry.blame(Refusal::of_body(&reply, "a JSON object"), "read the twin")),
        }
    }
}

/// Deletes a twin from the registry. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteShellDescriptor {
    /// The twin's id.
    aas_identifier: String,
    #[serde(flatten)]
    registry: RegistryChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    /// 204 if the twin was deleted, else the status of the refusal.
    status_code: u16,
}

impl Step for DeleteShellDescriptor {
    const ID: &str = "digital-twin-registry/provider/delete_shell_descriptor";
    type Output = Deleted;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Deleted> {
        let registry = self.registry.resolve()?;
        let reply = registry.send(&registry.request("DELETE", &shell_path(&self.aas_identifier)?))?;
        Ok(Deleted { status_code: if reply.is_success() { 204 } else { reply.status } })
    }
}

/// Finds twins in the registry by their identifiers, and reads each. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct LookupShells {
    #[serde(flatten)]
    criteria: Criteria,
    #[serde(flatten)]
    registry: RegistryChoice,
}

impl Step for LookupShells {
    const ID: &str = "digital-twin-registry/provider/lookup_shells";
    type Output = Outcome<Shells>;

    fn contract(contract: Contract) -> Contract {
        provider_contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        self.registry.resolve()?.lookup(self.criteria)
    }
}
