//! All that a test host was told, and all that it saw.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use testlab_contract::{CheckMode, Need, Phase};

use super::binding::Grant;
use crate::Result;
use crate::http::{Reply, Request};
use crate::mocks::{ExpectedCall, InboundCall, Route};
use crate::operator::Question;
use crate::schemas::{Schema, Verdict};
use crate::trace::{Check, Level};
use crate::wrapped::StepResult;

/// A credential that a step sealed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed {
    pub handle: String,
    pub name: String,
    pub value: String,
    pub url: String,
}

/// A test's closure. It is in an `Rc` so that it can run while the world is not borrowed, and so may call the SDK.
pub(super) type Closure<F> = Option<Rc<RefCell<F>>>;

type OnRequest = dyn FnMut(&Request) -> Result<Reply>;
type OnNested = dyn FnMut(&str, u32, Option<Value>) -> Result<Value>;
type OnHolds = dyn FnMut(&Value, Option<&str>, &str, &Value) -> Result<bool>;
type OnExtract = dyn FnMut(&Value, &str) -> Result<Value>;
type OnValidate = dyn FnMut(Schema<'_>, &Value) -> Result<Verdict>;
type OnVerify = dyn FnMut(&str, &Value, &[u8], &[u8]) -> Result<bool>;

#[derive(Default)]
pub(super) struct World {
    pub check_mode: CheckMode,
    pub status_is_checked: bool,
    pub phase: Option<Phase>,
    /// Set while a step runs. Code that a test calls directly may do anything.
    pub grant: Option<Grant>,
    pub variables: HashMap<String, String>,
    pub state: HashMap<String, String>,
    pub late: HashMap<String, String>,
    /// The operations of each, as JSON.
    pub apis: HashMap<String, String>,
    pub schemas: HashMap<String, Vec<u8>>,
    pub testdata: HashMap<String, Vec<u8>>,
    pub elapsed: Duration,
    pub random_draws: u64,

    pub queued_replies: VecDeque<Result<Reply>>,
    pub queued_calls: VecDeque<InboundCall>,
    pub queued_choices: VecDeque<usize>,
    pub on_request: Closure<OnRequest>,
    pub on_nested: Closure<OnNested>,
    pub on_proceed: Closure<dyn FnMut() -> Result<StepResult>>,
    pub on_holds: Closure<OnHolds>,
    pub on_extract: Closure<OnExtract>,
    pub on_validate: Closure<OnValidate>,
    pub on_verify: Closure<OnVerify>,

    /// The number of calls, and their replies, of the current step.
    pub calls: u32,
    pub replies: Vec<Reply>,
    pub outcome_call: Option<u32>,
    pub outcome_status: Option<u16>,
    pub proceeds: usize,
    pub requests: Vec<Request>,
    pub routes: Vec<Route>,
    pub waits: Vec<ExpectedCall>,
    pub questions: Vec<Question>,
    pub logs: Vec<(Level, String)>,
    pub events: Vec<(String, Value)>,
    pub checks: Vec<Check>,
    pub doubts: Vec<String>,
    pub sealed: Vec<Sealed>,
    pub dataplanes: Vec<String>,
    pub relays: Vec<String>,
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<RefCell<World>>>> = const { RefCell::new(None) };
}

impl World {
    pub fn install() -> Rc<RefCell<Self>> {
        let world = Rc::<RefCell<Self>>::default();
        CURRENT.set(Some(world.clone()));
        world
    }

    pub fn with<T>(action: impl FnOnce(&mut Self) -> T) -> T {
        let world = CURRENT.with_borrow(Clone::clone).expect("outside a component, call `TestHost::new()` first");
        action(&mut world.borrow_mut())
    }

    /// Like `with`, if the running step declares the need.
    pub fn needing<T>(need: Need, action: impl FnOnce(&mut Self) -> T) -> Result<T> {
        Self::with(|world| {
            world.grant.as_ref().map_or(Ok(()), |grant| grant.require(need))?;
            Ok(action(world))
        })
    }

    pub fn begin(&mut self, grant: Grant) {
        self.grant = Some(grant);
        self.calls = 0;
        self.replies.clear();
        (self.outcome_call, self.outcome_status) = (None, None);
    }
}
