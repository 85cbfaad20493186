//! A native stand-in for the host, so that `cargo test` can drive steps, wrappers, keys and reports.
//!
//! Nothing is sent and no time passes: replies are scripted, and the clock moves only when a step sleeps.

mod binding;
pub(crate) mod imports;
mod messages;
mod records;
mod script;
mod world;

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;
use testlab_contract::code;
pub use world::Sealed;
use world::World;

use crate::{Contract, Failure, Finding, Key, Report, Result, Step, Wrapper, export, json, schema};

/// A test host. It serves the SDK's calls on the thread that made it, until another test host is made on that thread.
pub struct TestHost(Rc<RefCell<World>>);

impl TestHost {
    #[expect(clippy::new_without_default, reason = "making one replaces the thread's host")]
    pub fn new() -> Self {
        Self(World::install())
    }

    /// Runs a step with `with` as a test would write it, references resolved, and gives its output.
    ///
    /// As the host does, it refuses unknown parameters, fills in defaults, and denies a call that the step's contract
    /// does not declare. It neither converts values nor checks their ranges. A service is written as its object.
    pub fn run<S: Step>(&self, with: Value) -> Result<Value> {
        let contract = Contract::of::<S>();
        let mut params = binding::bind(&contract.params, with)?;
        binding::hold_back(&contract, &mut params, &mut self.0.borrow_mut().late);
        self.0.borrow_mut().begin(binding::Grant::of(&contract, &params));
        let outcome = export::run::<S>(&json::encode(&params));

        let mut world = self.0.borrow_mut();
        world.grant = None;
        let outcome = outcome?;
        (world.outcome_call, world.outcome_status) = (outcome.call, outcome.status);
        match outcome.value {
            Some(output) => json::decode(&output, "The output"),
            None => world
                .replies
                .iter()
                .find(|reply| Some(reply.call) == outcome.call)
                .map(|reply| reply.value())
                .ok_or_else(|| {
                    Failure::authoring("The output is the body of a call that was not made")
                        .with_code(code::COMPONENT_FAULT)
                }),
        }
    }

    /// Runs a wrapper, whose step is the closure given to [`on_proceed`](Self::on_proceed).
    pub fn around<W: Wrapper>(&self, with: Value) -> Result<()> {
        let params = binding::bind(&schema::of_input::<W>().schema, with)?;
        let before = self.proceeds();
        export::around::<W>(&json::encode(&params))?;
        if self.proceeds() == before {
            return Err(Failure::authoring("The wrapper never called `proceed`").with_code(code::COMPONENT_FAULT));
        }
        Ok(())
    }

    /// Judges one use of a key, in a TCK with this `metadata`.
    pub fn check<K: Key>(&self, value: Value, metadata: Value) -> Vec<Finding> {
        export::check::<K>(&value.to_string(), &metadata.to_string())
    }

    /// Renders a run's JSON report.
    pub fn report<R: Report>(&self, run: Value) -> Result<Vec<u8>> {
        export::render::<R>(&run.to_string())
    }
}
