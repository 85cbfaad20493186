use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use testlab_contract::annotation::{CHECK, MAKES_CHECKS, OMISSIONS, Omission};
use testlab_contract::{self as contract, Caution, Checkpoint, MockRole, Need, Phase, VariableUse};

use crate::{Output, Result, schema};

/// A step. The type's fields are the parameters under `with`, and its doc comment is the step's summary.
///
/// Unknown parameters are refused. The host fills in a default that is given as
/// `#[schemars(extend("default" = 3))]`.
pub trait Step: DeserializeOwned + JsonSchema {
    /// What a test writes under `uses`. It starts with the extension's name and a slash.
    const ID: &str;

    type Output: Output;

    /// Adds what the types cannot say.
    fn contract(contract: Contract) -> Contract {
        contract
    }

    fn run(self) -> Result<Self::Output>;
}

/// A step's contract in the making.
#[must_use]
pub struct Contract(contract::Step);

impl Contract {
    /// The imports that the step uses.
    pub fn needs(mut self, needs: &[Need]) -> Self {
        add_new(&mut self.0.needs, needs);
        self
    }

    /// The variables that the step reads. A name that ends in `*` matches every name with that prefix.
    pub fn reads(mut self, variables: &[&str]) -> Self {
        add_new(&mut self.0.reads, variables);
        self
    }

    /// The variables that the step writes besides its output. Built-in steps only.
    pub fn writes(mut self, variables: &[&str]) -> Self {
        add_new(&mut self.0.writes, variables);
        self.needs(&[Need::Store])
    }

    /// Limits the step to these dataspace releases.
    pub fn releases(mut self, releases: &[&str]) -> Self {
        add_new(&mut self.0.releases, releases);
        self
    }

    /// Limits the step to these phases.
    pub fn phases(self, phases: &[Phase]) -> Self {
        Self(contract::Step { phases: phases.to_vec(), ..self.0 })
    }

    /// A person or the system under test must act at this step.
    pub fn checkpoint(self, checkpoint: Checkpoint) -> Self {
        Self(contract::Step { checkpoint: Some(checkpoint), ..self.0 })
    }

    /// The step offers something that the extension's [`Pausing`](crate::Pausing) withdraws and restores.
    pub fn pausable(self) -> Self {
        Self(contract::Step { pausable: true, ..self.0 })
    }

    /// The step opens a mock or waits on one. `--jobs` refuses tests that would get in each other's way by it.
    pub fn mock_role(self, role: MockRole) -> Self {
        Self(contract::Step { mock_role: Some(role), ..self.0 }).needs(&[Need::Mocks])
    }

    /// The step always opens a mock that needs no key, which the operator is told before the run.
    pub fn opens_public_mock(self) -> Self {
        Self(contract::Step { opens_public_mock: true, ..self.0 })
    }

    /// A compile warning about a surprising use.
    pub fn caution(mut self, caution: Caution) -> Self {
        self.0.cautions.push(caution);
        self
    }

    /// A compile warning about something that a test has left out.
    pub fn omission(mut self, omission: Omission) -> Self {
        self.0.params[OMISSIONS] = serde_json::json!([self.0.omissions(), vec![omission]].concat());
        self
    }

    /// A test may also list the step under `validate`. It then gets what it is to judge as its parameter `input`, and
    /// the check passes unless the step fails or records a hard [`Check`](crate::trace::Check) that fails.
    pub fn usable_as_check(mut self) -> Self {
        self.0.params[CHECK] = true.into();
        self
    }

    /// The step records checks of its own, so a test that has no others still checks something.
    pub fn makes_checks(mut self) -> Self {
        self.0.params[MAKES_CHECKS] = true.into();
        self
    }

    /// The finished contract of a step.
    pub fn of<S: Step>() -> contract::Step {
        let params = schema::of_input::<S>();
        let output = schema::of_output::<<S::Output as Output>::Value>();
        let stores = params.marks.values().any(|parameter| parameter.variable == Some(VariableUse::Write));
        let derived = contract::Step {
            id: S::ID.to_owned(),
            summary: params.summary,
            phases: Phase::all(),
            params: params.schema,
            output: output.schema,
            output_is_reply_body: S::Output::IS_REPLY_BODY,
            parameters: params.marks,
            needs: stores.then_some(Need::Store).into_iter().collect(),
            secret_outputs: output.marks.into_iter().filter(|(_, mark)| mark.secret).map(|(name, _)| name).collect(),
            ..contract::Step::default()
        };
        S::contract(Self(derived)).0
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: &[impl Copy + Into<T>]) {
    for item in items.iter().map(|&item| item.into()) {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
