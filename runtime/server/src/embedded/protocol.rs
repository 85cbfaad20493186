//! The lines that the Python module and `testlab embed` exchange. They ship together, so this is no public format.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use testlab::compiler::Diagnostic;
use testlab::compiler::plan::{Test, Variable, VariableSource};
use testlab::events::{Caveat, Verdict};
use testlab::mask::is_secret_name;
use testlab::settings::{Configuration, Discovery, Inputs};
use testlab::{InputFault, Tck};

/// The first line in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Order {
    pub command: Task,
    pub settings_file: Option<PathBuf>,
    pub overrides: Option<Map<String, Value>>,
    pub path: Option<PathBuf>,
    pub player_keys: Option<PathBuf>,
    pub compiler_pub: Option<PathBuf>,
    pub exact: Option<bool>,
    pub inputs: Option<Inputs>,
    pub run_id: Option<String>,
    pub only: Option<Vec<String>>,
    pub jobs: Option<std::num::NonZeroUsize>,
    pub evidence: Option<WantedEvidence>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Task {
    Settings,
    Describe,
    Run,
    Session,
}

#[derive(Deserialize)]
pub(super) struct WantedEvidence {
    pub file: PathBuf,
    pub readers: Option<Vec<PathBuf>>,
    pub participant: Option<String>,
}

/// A later line in. Its reply repeats `id`.
#[derive(Deserialize)]
pub(super) struct Request {
    pub id: Option<u64>,
    #[serde(flatten)]
    pub command: Command,
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub(super) enum Command {
    Cancel,
    Pause,
    Resume,
    Select { value: String, step_id: Option<String>, since: Option<Timestamp> },
    RunAll,
    RunScheduled,
    RunTest { test: String },
    Close,
}

/// A line out.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Line<'a> {
    Settings {
        settings: Value,
        /// Otherwise a TCK may choose the port of its mocks.
        server_port_is_set: bool,
    },
    Loaded {
        tck: Value,
        warnings: &'a [Diagnostic],
    },
    Event {
        event: &'a str,
        data: &'a RawValue,
    },
    Opened {},
    Reply {
        id: Option<u64>,
        error: Option<String>,
        tests: Vec<usize>,
    },
    Result(Box<Outcome<'a>>),
    Error(Fault),
}

#[derive(Serialize)]
pub(super) struct Outcome<'a> {
    pub status: Verdict,
    pub error: Option<&'a str>,
    pub caveats: &'a [Caveat],
    pub result: Box<RawValue>,
    pub run_id: &'a str,
    pub trace: String,
    pub transcript: String,
    pub evidence: Option<Value>,
    pub evidence_error: Option<String>,
}

/// Why there is no result.
#[derive(Serialize)]
pub(super) struct Fault {
    kind: &'static str,
    message: String,
    diagnostics: Vec<Diagnostic>,
    faults: Vec<Value>,
}

impl Fault {
    pub fn new(kind: &'static str, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), diagnostics: Vec::new(), faults: Vec::new() }
    }

    /// `None` unless an input is to blame.
    pub fn of_inputs(found: Vec<InputFault>) -> Option<Self> {
        found.iter().find(|fault| fault.input.is_some())?;
        let faults = found.iter().map(|fault| json!({"input": fault.input, "problem": fault.problem})).collect();
        Some(Self { faults, ..Self::new("inputs", InputFault::refuse(found).err()?) })
    }
}

impl From<testlab::Error> for Fault {
    fn from(error: testlab::Error) -> Self {
        match &error {
            testlab::Error::Invalid(found) => Self { diagnostics: found.clone(), ..Self::new("invalid", &error) },
            testlab::Error::Package(_) => Self::new("package", error),
            testlab::Error::Evidence(_) => Self::new("evidence", error),
            _ => Self::new("refused", error),
        }
    }
}

impl<'a> Line<'a> {
    /// With the credentials, since the parent sends its settings back with each order.
    pub fn settings(Configuration { settings, .. }: &Configuration) -> Self {
        // Only a path that is not UTF-8 has no JSON form.
        let mut all = serde_json::to_value(settings).unwrap_or_default();
        let keys = settings.infrastructure.iter().map(|binding| (binding.id().variable("api_key"), binding.api_key()));
        let others = [
            ("api_token".to_owned(), settings.api_token.as_ref()),
            ("vault.vault_token".to_owned(), settings.vault.as_ref().map(|vault| &vault.vault_token)),
            (Discovery::variable("client_secret"), settings.infrastructure.discovery().client_secret()),
        ];
        for (name, secret) in keys.chain(others) {
            if let Some((place, secret)) = all.pointer_mut(&format!("/{}", name.replace('.', "/"))).zip(secret) {
                *place = secret.expose().into();
            }
        }
        Self::Settings { settings: all, server_port_is_set: settings.server_port.explicit }
    }

    pub fn loaded(tck: &'a Tck) -> Self {
        let plan = tck.plan();
        let bindings = plan.requirements.bindings.iter();
        let bindings =
            bindings.map(|stated| json!({"binding": stated.binding.to_string(), "required": stated.required}));
        let described = json!({
            "id": plan.id,
            "name": plan.metadata.name,
            "version": plan.metadata.version,
            "description": plan.metadata.description,
            "digest": plan.provenance.digest,
            "dataspace_version": plan.requirements.release,
            "tests": plan.tests.iter().map(test).collect::<Value>(),
            "variables": plan.variables.iter().map(variable).collect::<Value>(),
            "infrastructure": bindings.collect::<Value>(),
        });
        Self::Loaded { tck: described, warnings: tck.warnings() }
    }
}

fn test(test: &Test) -> Value {
    json!({
        "file": test.file,
        "id": test.id,
        "name": test.metadata.name,
        "description": test.metadata.description,
        "skippable": test.skippable,
        "on_demand": test.on_demand(),
        "is_preconditions": test.is_preconditions,
        "dataspace_version": test.dataspace_version,
        "steps": test.steps().count(),
    })
}

fn variable(variable: &Variable) -> Value {
    let secret = variable.secret || is_secret_name(&variable.id);
    json!({
        "id": variable.id,
        "type": variable.value_type.as_str(),
        "source": variable.source.as_str(),
        "scope": variable.scope,
        "required": variable.source == VariableSource::Input && variable.value.is_none(),
        "secret": secret,
        "default": variable.value.as_ref().filter(|_| !secret),
        "description": variable.description,
        "placeholder": variable.placeholder,
        "instructions": variable.instructions,
    })
}
