//! What `inspect` says about a package. Serialized, it is the `--json` output.

use std::collections::BTreeMap;

use anyhow::anyhow;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use testlab::compiler::plan::{self, Allow, Plan};
use testlab::contract::{Extension, Phase};
use testlab::events::CheckpointEntry;
use testlab::mask::MASK;
use testlab::package::{Contents, Description};
use testlab::settings::{Requirements, Side};

#[derive(Serialize)]
pub struct Findings<'a> {
    pub package: Package<'a>,
    pub inspection: Tck<'a>,
    pub components: Vec<Component<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<IndexMap<&'a str, Variable<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub infrastructure: Option<Infrastructure<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoints: Option<Vec<&'a CheckpointEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extracted: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct Package<'a> {
    #[serde(flatten)]
    pub description: &'a Description,
    pub kit_digest: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Tck<'a> {
    pub name: &'a str,
    pub total_steps: usize,
    pub total_validations: usize,
    pub tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
pub struct Test<'a> {
    pub name: &'a str,
    pub test_id: &'a str,
    pub skippable: bool,
    pub on_demand: bool,
    pub steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
pub struct Step<'a> {
    pub step_name: &'a str,
    pub uses: &'a str,
    pub phase: String,
    pub validation_count: usize,
}

#[derive(Serialize)]
pub struct Component<'a> {
    pub id: &'a str,
    pub source: &'a str,
    pub digest: &'a str,
    pub size_bytes: usize,
    /// Read from the binary, unlike the contract, which is only what the author declares.
    pub imports: Vec<String>,
    pub allow: &'a Allow,
    pub contract: &'a Extension,
}

#[derive(Serialize)]
pub struct Variable<'a> {
    pub r#type: &'static str,
    pub source: &'static str,
    pub scope: Option<&'static str>,
    pub default: Option<Value>,
    pub description: Option<&'a str>,
    pub secret: bool,
}

/// By side, then by capability.
pub type Infrastructure<'a> = BTreeMap<&'static str, BTreeMap<&'static str, Requirement<'a>>>;

#[derive(Serialize)]
pub struct Requirement<'a> {
    pub required: bool,
    pub standard: Option<Standard<'a>>,
}

#[derive(Serialize)]
pub struct Standard<'a> {
    pub id: &'a str,
    pub version: Option<&'a str>,
}

pub fn tck(plan: &Plan) -> Tck<'_> {
    let tests: Vec<Test> = plan.tests.iter().map(test).collect();
    let steps = || tests.iter().flat_map(|test| &test.steps);
    Tck {
        name: &plan.metadata.name,
        total_steps: steps().count(),
        total_validations: steps().map(|step| step.validation_count).sum(),
        tests,
    }
}

fn test(test: &plan::Test) -> Test<'_> {
    Test {
        name: &test.metadata.name,
        test_id: &test.file,
        skippable: test.skippable,
        on_demand: test.on_demand(),
        steps: test.steps().map(step).collect(),
    }
}

fn step((phase, step): (Phase, &plan::Step)) -> Step<'_> {
    Step {
        step_name: step.name.as_ref().unwrap_or(&step.uses),
        uses: &step.uses,
        phase: phase.as_str().to_uppercase(),
        validation_count: step.check_count(),
    }
}

/// Describes the shipped components. `allow` comes from the plan, because that is what a run uses.
pub fn components<'a>(plan: &'a Plan, contents: &'a Contents) -> anyhow::Result<Vec<Component<'a>>> {
    let mut components = Vec::new();
    for record in &contents.components {
        let unusable = |cause: &str| anyhow!("the component {:?} is unusable: {}", record.source, cause.escape_debug());
        let planned = plan.components.iter().find(|planned| planned.id == record.id);
        let binary = contents.binary(record)?;
        components.push(Component {
            id: &record.id,
            source: &record.source,
            digest: &record.digest,
            size_bytes: binary.len(),
            imports: testlab::sandbox::imports(binary).map_err(|cause| unusable(&cause))?,
            allow: &planned.ok_or_else(|| unusable("its entry under `components` is malformed"))?.allow,
            contract: &record.contract,
        });
    }
    Ok(components)
}

pub fn variables(plan: &Plan) -> IndexMap<&str, Variable<'_>> {
    plan.variables.iter().map(|declared| (declared.id.as_str(), variable(declared))).collect()
}

fn variable(variable: &plan::Variable) -> Variable<'_> {
    Variable {
        r#type: variable.value_type.as_str(),
        source: variable.source.as_str(),
        scope: variable.scope.map(Side::as_str),
        default: variable.value.as_ref().map(|value| if variable.secret { MASK.into() } else { value.clone() }),
        description: variable.description.as_deref(),
        secret: variable.secret,
    }
}

pub fn infrastructure(requirements: &Requirements) -> Infrastructure<'_> {
    let mut sides = Infrastructure::from(Side::ALL.map(|side| (side.as_str(), BTreeMap::new())));
    for written in &requirements.bindings {
        let capabilities = sides.entry(written.binding.side.as_str()).or_default();
        let unasked = Requirement { required: false, standard: None };
        let merged = capabilities.entry(written.binding.capability.as_str()).or_insert(unasked);
        merged.required |= written.required;
        let standard = written.standard.as_ref().map(|it| Standard { id: &it.id, version: it.version.as_deref() });
        merged.standard = merged.standard.take().or(standard);
    }
    sides
}

/// `skipped` names tests by file or by id.
pub fn checkpoints<'a>(plan: &'a Plan, skipped: &[String]) -> Vec<&'a CheckpointEntry> {
    let runs = |test: &&plan::Test| !skipped.iter().any(|name| [&*test.file, &*test.id].contains(&name.trim()));
    plan.tests.iter().filter(runs).flat_map(|test| &test.checkpoints).collect()
}
