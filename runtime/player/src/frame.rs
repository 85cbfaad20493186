//! One execution of one step: where it is, what it can see, and what it has gathered so far.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use testlab_compiler::plan::{Step, Test};
use testlab_contract::{CheckMode, Failure, Origin, Phase};
use testlab_events::{Activity, Event, Location, Round, StepRef};
use testlab_language::{Allowance, Overlay, Store};
use testlab_network::Cookies;
use testlab_recording::Strand;

use crate::blame::{End, History};
use crate::calls::Calls;
use crate::coverage::Naming;
use crate::expansions::Share;
use crate::gathered::Gathered;
use crate::lane::Lane;
use crate::places::{describe, describe_top_level, strand_name};
use crate::run::Context;
use crate::selection::Selected;

pub(crate) struct Frame {
    pub lane: Arc<Lane>,
    pub about: Arc<StepRef>,
    pub scope: Scope,
    /// How many steps and wrappers enclose it.
    pub depth: u64,
    pub cookies: Cookies,
    pub calls: Mutex<Calls>,
    pub gathered: Mutex<Gathered>,
    /// What its parameters have expanded to.
    pub expanded: Share,
    place: Place,
}

/// The names that a step reads and publishes.
#[derive(Clone)]
pub(crate) struct Scope {
    pub store: Arc<Mutex<Store>>,
    pub overlay: Overlay,
    /// The step is answering one call to a mock, and `store` is a private copy.
    pub answering: bool,
    pub strand: Strand,
    history: Arc<Mutex<History>>,
}

/// A step's position in the plan. A frame holds indices because guests outlive any borrow of the plan.
#[derive(Clone)]
struct Place {
    test: usize,
    top_level: usize,
    /// The list and the position in it, at each level of nesting.
    nested: Vec<(usize, usize)>,
}

impl Scope {
    pub fn of_test(lane: &Lane, strand: Strand) -> Self {
        let (overlay, history) = Default::default();
        Self { store: Arc::clone(&lane.store), overlay, answering: false, strand, history }
    }
}

impl Frame {
    pub fn top_level(lane: &Arc<Lane>, test: &Selected, phase: Phase, index: usize, scope: Scope) -> Arc<Self> {
        let about = Arc::new(describe_top_level(&lane.context.program.plan, test, phase, index));
        let step = &lane.context.program.plan.tests[test.position].phase(phase)[index];
        let scope = Scope { strand: scope.strand.at(|_| strand_name(phase.as_str(), step)), ..scope };
        Self::new(lane, about, scope, 0, Place { test: test.position, top_level: index, nested: Vec::new() })
    }

    /// The frame of a step that is written under this one.
    pub fn nested(&self, list: usize, index: usize, overlay: Overlay, depth: u64) -> Option<Arc<Self>> {
        let steps = self.step().nested.get(list)?;
        let step = steps.steps.get(index)?;
        let about = StepRef::nested(&self.about, &steps.parameter, index, step.id.as_deref(), &step.uses);
        let mut place = self.place.clone();
        place.nested.push((list, index));
        Some(Self::new(
            &self.lane,
            Arc::new(describe(self.test(), step, about)),
            Scope { overlay, strand: self.scope.strand.at(|outer| strand_name(outer, step)), ..self.scope.clone() },
            depth,
            place,
        ))
    }

    /// The frame in which this step answers one call to its mock.
    pub fn answering(&self, request: Value, strand: Strand) -> Arc<Self> {
        let scope = Scope {
            store: Arc::new(Mutex::new(self.lane.store.lock().clone())),
            overlay: self.scope.overlay.with_request(request),
            answering: true,
            strand,
            history: Arc::default(),
        };
        Self::new(&self.lane, Arc::clone(&self.about), scope, self.depth, self.place.clone())
    }

    fn new(lane: &Arc<Lane>, about: Arc<StepRef>, scope: Scope, depth: u64, place: Place) -> Arc<Self> {
        let (cookies, calls, gathered) = Default::default();
        let expanded = lane.context.expansions.share();
        Arc::new(Self { lane: Arc::clone(lane), about, scope, depth, cookies, calls, gathered, expanded, place })
    }

    pub fn context(&self) -> &Context {
        &self.lane.context
    }

    pub fn check_mode(&self) -> CheckMode {
        self.context().program.plan.checks
    }

    /// A failure in teardown leaves a test's own criteria alone, unless the step has checks of them.
    pub fn naming(&self) -> Naming<'_> {
        let every_step_counts = self.about.phase != Phase::Teardown;
        Naming { plan: &self.context().program.plan, test: self.test(), every_step_counts }
    }

    /// Where it is written, with that line.
    pub fn quoted_source(&self) -> Option<Location> {
        self.about.source.clone().map(|source| self.test().source_map.quoted(source))
    }

    pub fn round(&self) -> Option<Round> {
        self.scope.overlay.round().map(|(item, index)| Round { index, item: item.clone() })
    }

    pub fn test(&self) -> &Test {
        &self.context().program.plan.tests[self.place.test]
    }

    pub fn step(&self) -> &Step {
        let top_level = &self.test().phase(self.about.phase)[self.place.top_level];
        self.place.nested.iter().fold(top_level, |step, &(list, index)| &step.nested[list].steps[index])
    }

    /// Whether a pause or a stop of the run reaches it.
    pub fn is_interruptible(&self) -> bool {
        self.about.phase != Phase::Teardown && !self.scope.answering
    }

    /// For a value that is soon dropped.
    pub fn resolve(&self, written: &Value) -> Result<Value, Failure> {
        self.resolve_into(written, &self.context().expansions.share())
    }

    /// For a value that lives as long as `share`.
    pub fn resolve_into(&self, written: &Value, share: &Share) -> Result<Value, Failure> {
        let (store, mut allowance) = (self.scope.store.lock(), Allowance::default());
        let resolved = allowance.resolve(written, &self.scope.overlay.over(&store));
        let resolved = resolved.map_err(|error| self.scope.history.lock().blame(error, self.test(), &store))?;
        share.grow(Allowance::default().bytes_left - allowance.bytes_left)?;
        Ok(resolved)
    }

    /// Whether its `if`, if it has one, holds.
    pub fn is_wanted(&self) -> bool {
        self.step().condition.as_ref().is_none_or(|condition| {
            let (store, history) = (self.scope.store.lock(), self.scope.history.lock());
            condition.holds(&*store, |id| history.outcome(self.about.phase, id))
        })
    }

    pub fn note_end(&self, end: End) {
        if let Some(id) = &self.about.id {
            self.scope.history.lock().note_end(self.about.phase, id, end);
        }
    }

    /// Notes that the test's setup or execution goes no further than this step.
    pub fn note_stop(&self, origin: Origin) {
        self.scope.history.lock().note_stop(self.about.phase, self.place.top_level, origin);
    }

    pub fn record(&self, activity: Activity) {
        self.context().recorder.emit(Event::Activity { step: Arc::clone(&self.about), activity });
    }
}
