use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{MockRole, is_default};

/// All that the compiler and the player know of a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub id: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default = "Phase::all")]
    pub phases: Vec<Phase>,
    /// The dataspace releases that have the step; empty means all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub releases: Vec<String>,
    /// A JSON Schema of `with`, with no `$ref`.
    pub params: Value,
    /// A JSON Schema of the output, with no `$ref`.
    pub output: Value,
    /// The output is the reply's body, so `status_code` always means the HTTP status.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output_is_reply_body: bool,
    /// The parameters that need more than their schema says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: IndexMap<String, Parameter>,
    /// Variables that the step reads whatever its parameters are. A name that ends in `*` matches every name with that
    /// prefix.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reads: Vec<String>,
    /// Variables that the step writes besides its output.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: Vec<Need>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub checkpoint: Option<Checkpoint>,
    /// Top-level members of the output that are masked by value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret_outputs: Vec<String>,
    /// The step offers something that the `pausing` export withdraws and restores.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pausable: bool,
    /// The step opens a mock that needs no key, whatever its parameters are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub opens_public_mock: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cautions: Vec<Caution>,
    /// What the step does with mocks, if it needs them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mock_role: Option<MockRole>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Setup,
    Execution,
    Teardown,
}

impl Phase {
    pub const ALL: [Phase; 3] = [Phase::Setup, Phase::Execution, Phase::Teardown];

    pub fn all() -> Vec<Phase> {
        Self::ALL.to_vec()
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Phase::Setup => "setup",
            Phase::Execution => "execution",
            Phase::Teardown => "teardown",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parameter {
    /// Its value is masked in every record.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// The output is an encoding of this parameter, so it is masked whenever the parameter holds a secret.
    #[serde(skip_serializing_if = "is_default")]
    pub encoded_in_output: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub handle: Option<HandleUse>,
    /// It names a service of one of these classes. The step receives the service as an object: `name`, `class`,
    /// `base_url`, and by class `management_url`, `dsp_url`, `dataspace_version` or `lookup_path`.
    #[serde(skip_serializing_if = "is_default")]
    pub service: Vec<ServiceClass>,
    /// Its references are resolved only when the step asks.
    #[serde(skip_serializing_if = "is_default")]
    pub late: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub nested: Option<Nesting>,
    #[serde(skip_serializing_if = "is_default")]
    pub variable: Option<VariableUse>,
    /// The variable that the step reads when the parameter is left out.
    #[serde(skip_serializing_if = "is_default")]
    pub fallback: Option<String>,
    /// When true, the step opens a mock that needs no key.
    #[serde(skip_serializing_if = "is_default")]
    pub makes_mock_public: bool,
}

/// Where a parameter takes a credential handle. Anywhere else one is `CREDENTIAL_MISUSE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HandleUse {
    /// The whole value, for a token that a connector handed out.
    Token,
    /// The whole value of a member of an object of headers, for any handle.
    Headers,
    /// Any whole text at any depth, as in a data address.
    Document,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServiceClass {
    ConnectorService,
    Dtr,
    DiscoveryService,
    MockServer,
}

/// How a list of nested steps runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nesting {
    /// Once or not at all.
    Branch,
    /// Once for each item, with `each.item` and `each.index` in scope.
    Loop,
    /// Until it passes. Starting again at position 0 drops the checks of the attempt before.
    Retry,
    /// For each call to the step's mock, with `*.request` and `*.process` in scope here and in late parameters.
    Answer,
}

/// What a step does with the variable that a text parameter names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VariableUse {
    Read,
    Write,
}

/// An import that a step uses. A built-in step gets no others; any other component gets only what it is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Http,
    Mocks,
    Operator,
    /// The `credentials` import. Built-in steps only.
    Credentials,
    /// The `store` import. Built-in steps only.
    Store,
    /// The management APIs of the bound connectors, with their keys. Built-in steps only.
    Management,
}

/// Marks a step at which a person or the system under test must act.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub direction: Direction,
    pub kind: CheckpointKind,
    #[serde(default)]
    pub via: Option<Via>,
    #[serde(default)]
    pub timeout_parameter: Option<String>,
    #[serde(default)]
    pub action_parameter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Inbound,
    Outbound,
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckpointKind {
    Wait,
    Select,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Direct,
    Dataplane,
}

/// A compile warning about a surprising use of a step. It is given when every condition that is set holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caution {
    pub message: String,
    /// This parameter is written and not empty.
    #[serde(skip_serializing_if = "is_default")]
    pub written: Option<String>,
    /// A parameter's name and some text. The condition is that the parameter contains that text.
    #[serde(skip_serializing_if = "is_default")]
    pub containing: Option<(String, String)>,
    /// The step has no checks.
    #[serde(skip_serializing_if = "is_default")]
    pub unchecked: bool,
}
