//! What a client needs to know of a package before it starts a job.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use testlab::Tck;
use testlab::compiler::plan::{self, Allow, VariableSource};
use testlab::contract::Phase;
use testlab::events::CheckpointEntry;
use testlab::mask::is_secret_name;
use testlab::package::{ComponentRecord, Signer, signer_name};
use testlab::settings::{self, NetworkMode, Requirements, Settings, Side};
use utoipa::ToSchema;

use super::Package;

/// A package and what is in it.
#[derive(Serialize, ToSchema)]
pub(crate) struct Description<'a> {
    #[serde(flatten)]
    package: &'a Package,
    /// Null for an unsigned package.
    signer: Option<NamedSigner<'a>>,
    tck: Option<Contents<'a>>,
}

#[derive(Serialize, ToSchema)]
struct NamedSigner<'a> {
    fingerprint: &'a str,
    verified: bool,
    /// The name of its key's file in the server's trust store.
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Contents<'a> {
    id: &'a str,
    name: &'a str,
    version: &'a str,
    description: Option<&'a str>,
    /// `open` or `strict`, on this server and for this client.
    #[schema(value_type = String)]
    network: NetworkMode,
    tests: Vec<Test<'a>>,
    inputs: Vec<Input<'a>>,
    /// What the operator must set up in the system under test before the run.
    registrations: Vec<Registration<'a>>,
    infrastructure: Vec<Binding>,
    /// The steps at which a person or the system under test must act.
    #[schema(value_type = Vec<Object>)]
    checkpoints: Vec<&'a CheckpointEntry>,
    components: Vec<Component<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Test<'a> {
    id: &'a str,
    /// Its name in `skip_tests`.
    file: &'a str,
    name: &'a str,
    description: Option<&'a str>,
    skippable: bool,
    on_demand: bool,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Step<'a> {
    id: Option<&'a str>,
    name: Option<&'a str>,
    uses: &'a str,
    #[schema(value_type = String)]
    phase: Phase,
    checks: usize,
}

#[derive(Serialize, ToSchema)]
struct Input<'a> {
    id: &'a str,
    r#type: &'a str,
    description: Option<&'a str>,
    placeholder: Option<&'a str>,
    required: bool,
    secret: bool,
    /// Null for a secret.
    default: Option<&'a Value>,
    #[schema(value_type = Option<String>)]
    scope: Option<Side>,
}

#[derive(Serialize, ToSchema)]
struct Binding {
    /// Such as `sut.dtr`.
    binding: String,
    required: bool,
    /// The server's settings bind it.
    bound: bool,
    fields: Vec<BindingField>,
}

/// A run gives it as `infrastructure.BINDING.NAME`.
#[derive(Serialize, ToSchema)]
struct BindingField {
    name: &'static str,
    /// The binding cannot do without it.
    needed: bool,
    /// The server's settings give it.
    set: bool,
    secret: bool,
}

#[derive(Serialize, ToSchema)]
struct Registration<'a> {
    id: &'a str,
    instructions: Option<&'a str>,
    description: Option<&'a str>,
    /// Null for a secret.
    value: Option<&'a Value>,
}

/// A WebAssembly component that the package ships.
#[derive(Serialize, ToSchema)]
struct Component<'a> {
    id: &'a str,
    source: &'a str,
    digest: &'a str,
    size_bytes: usize,
    steps: Vec<&'a str>,
    /// Read from the binary; null if that is no component.
    imports: Option<Vec<String>>,
    /// What it asks for: `{http, variables, mocks, operator}`.
    #[schema(value_type = Object)]
    allow: &'a Allow,
    /// For each target in `allow.http` that has one, the address that the TCK has written there.
    addresses: BTreeMap<&'a str, &'a str>,
}

impl<'a> Description<'a> {
    pub fn new(package: &'a Package, tck: Option<&'a Tck>, settings: &Settings, for_participant: bool) -> Self {
        let named = |Signer { fingerprint, verified }: &'a Signer| NamedSigner {
            fingerprint,
            verified: *verified,
            // Anyone can claim a fingerprint.
            name: signer_name(&settings.trust_store_dir, fingerprint).filter(|_| *verified),
        };
        Self {
            package,
            signer: tck.and_then(|tck| tck.package()?.description.signer.as_ref()).map(named),
            tck: tck.map(|tck| contents(tck, settings, for_participant)),
        }
    }
}

fn contents<'a>(tck: &'a Tck, settings: &Settings, for_participant: bool) -> Contents<'a> {
    let plan = tck.plan();
    let usual_network = if plan.components.is_empty() { NetworkMode::Open } else { NetworkMode::Strict };
    Contents {
        id: &plan.id,
        name: &plan.metadata.name,
        version: &plan.metadata.version,
        description: plan.metadata.description.as_deref(),
        network: if for_participant { NetworkMode::Strict } else { settings.network.unwrap_or(usual_network) },
        tests: plan.tests.iter().map(test).collect(),
        inputs: tck.inputs().map(input).collect(),
        registrations: plan
            .variables
            .iter()
            .filter(|it| it.source == VariableSource::Register)
            .map(registration)
            .collect(),
        infrastructure: bindings(&plan.requirements, settings),
        checkpoints: plan.tests.iter().flat_map(|test| &test.checkpoints).collect(),
        components: plan.components.iter().filter_map(|shipped| component(shipped, tck)).collect(),
    }
}

fn test(test: &plan::Test) -> Test<'_> {
    let steps = test.steps().map(|(phase, step)| Step {
        id: step.id.as_deref(),
        name: step.name.as_deref(),
        uses: &step.uses,
        phase,
        checks: step.check_count(),
    });
    Test {
        id: &test.id,
        file: &test.file,
        name: &test.metadata.name,
        description: test.metadata.description.as_deref(),
        skippable: test.skippable,
        on_demand: test.on_demand(),
        steps: steps.collect(),
    }
}

fn input(variable: &plan::Variable) -> Input<'_> {
    let secret = is_secret(variable);
    Input {
        id: &variable.id,
        r#type: variable.value_type.as_str(),
        description: variable.description.as_deref(),
        placeholder: variable.placeholder.as_deref(),
        required: variable.value.is_none(),
        secret,
        default: variable.value.as_ref().filter(|_| !secret),
        scope: variable.scope,
    }
}

fn registration(variable: &plan::Variable) -> Registration<'_> {
    Registration {
        id: &variable.id,
        instructions: variable.instructions.as_deref(),
        description: variable.description.as_deref(),
        value: variable.value.as_ref().filter(|_| !is_secret(variable)),
    }
}

fn is_secret(variable: &plan::Variable) -> bool {
    variable.secret || is_secret_name(&variable.id)
}

fn bindings(requirements: &Requirements, settings: &Settings) -> Vec<Binding> {
    let stated = |configured: &settings::Binding| {
        let id = configured.id();
        let required =
            requirements.bindings.iter().filter(|stated| stated.binding == id).map(|it| it.required).max()?;
        let field = |name: &'static str| {
            let secret = name == "api_key";
            let set = if secret { configured.api_key().is_some() } else { configured.field(name).is_some() };
            BindingField { name, needed: id.needed_fields().contains(&name), set, secret }
        };
        let offered = id
            .fields()
            .iter()
            .copied()
            .filter(|name| name.ends_with("_url") || ["participant_id", "api_key"].contains(name));
        let mut fields: Vec<_> = offered.map(field).collect();
        fields.sort_by_key(|field| !field.needed);
        Some(Binding { binding: id.to_string(), required, bound: configured.is_bound(), fields })
    };
    settings.infrastructure.iter().filter_map(stated).collect()
}

/// What the TCK itself has written for the target `env.ID` or `services.NAME`.
fn address<'a>(plan: &'a plan::Plan, target: &str) -> Option<&'a str> {
    let variable = |id: &str| plan.variables.iter().find(|it| it.id == id && !is_secret(it))?.value.as_ref();
    let written = match target.split_once('.')? {
        ("env", id) => variable(id)?,
        ("services", name) => plan.services.iter().find(|service| service.name == name)?.with.get("base_url")?,
        _ => return None,
    };
    written.as_str()
}

/// A package that has loaded has a record and a binary for each of its components.
fn component<'a>(shipped: &'a plan::Component, tck: &'a Tck) -> Option<Component<'a>> {
    let contents = &tck.package()?.contents;
    let record: &ComponentRecord = contents.components.iter().find(|record| record.id == shipped.id)?;
    let binary = contents.binary(record).ok()?;
    Some(Component {
        id: &record.id,
        source: &record.source,
        digest: &record.digest,
        size_bytes: binary.len(),
        steps: record.contract.steps.iter().map(|step| step.id.as_str()).collect(),
        imports: testlab::sandbox::imports(binary).ok(),
        allow: &shipped.allow,
        addresses: shipped.allow.http.iter().filter_map(|it| Some((it.as_str(), address(tck.plan(), it)?))).collect(),
    })
}
