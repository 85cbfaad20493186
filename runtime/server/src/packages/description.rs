//! What a client needs to know of a package before it starts a job.

use serde::Serialize;
use serde_json::Value;
use testlab::Tck;
use testlab::compiler::plan::{self, Allow};
use testlab::contract::Phase;
use testlab::events::CheckpointEntry;
use testlab::mask::is_secret_name;
use testlab::package::{ComponentRecord, Signer};
use testlab::settings::{BindingId, Bindings, Inputs, NetworkMode, Requirements, Settings, Side};
use utoipa::ToSchema;

use super::Package;
use crate::Error;

/// A package and what is in it.
#[derive(Serialize, ToSchema)]
pub(crate) struct Description<'a> {
    #[serde(flatten)]
    package: &'a Package,
    /// Why it cannot be opened, or is not valid.
    error: Option<String>,
    /// `{fingerprint, verified}`; null for an unsigned package.
    #[schema(value_type = Option<Object>)]
    signer: Option<&'a Signer>,
    tck: Option<Contents<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Contents<'a> {
    id: &'a str,
    name: &'a str,
    version: &'a str,
    description: Option<&'a str>,
    /// `open` or `strict`, on this server.
    #[schema(value_type = String)]
    network: NetworkMode,
    tests: Vec<Test<'a>>,
    inputs: Vec<Input<'a>>,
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
}

impl<'a> Description<'a> {
    pub fn new(package: &'a Package, opened: &'a Result<Tck, Error>, settings: &Settings) -> Self {
        let tck = opened.as_ref().ok();
        Self {
            package,
            error: opened.as_ref().err().map(Error::to_string),
            signer: tck.and_then(|tck| tck.package()?.description.signer.as_ref()),
            tck: tck.map(|tck| contents(tck, settings)),
        }
    }
}

fn contents<'a>(tck: &'a Tck, settings: &Settings) -> Contents<'a> {
    let plan = tck.plan();
    let usual_network = if plan.components.is_empty() { NetworkMode::Open } else { NetworkMode::Strict };
    Contents {
        id: &plan.id,
        name: &plan.metadata.name,
        version: &plan.metadata.version,
        description: plan.metadata.description.as_deref(),
        network: settings.network.unwrap_or(usual_network),
        tests: plan.tests.iter().map(test).collect(),
        inputs: tck.inputs().map(input).collect(),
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
    let secret = variable.secret || is_secret_name(&variable.id);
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

fn bindings(requirements: &Requirements, settings: &Settings) -> Vec<Binding> {
    let configured = Bindings::resolve(settings, &Inputs::new(), &Requirements::default()).unwrap_or_default();
    let stated = |id: BindingId| {
        let required =
            requirements.bindings.iter().filter(|stated| stated.binding == id).map(|it| it.required).max()?;
        Some(Binding { binding: id.to_string(), required, bound: configured.get(id).is_some() })
    };
    BindingId::ALL.into_iter().filter_map(stated).collect()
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
    })
}
