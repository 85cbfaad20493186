//! Compiles a TCK that a test writes as JSON, and plays it.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use testlab_compiler::{Catalog, Options, compile, read_manifest};
use testlab_contract::{Failure, Limits};
use testlab_events::{Activity, Caveat, Control, Entry, Listener, Record, RunResult, StepResult};
use testlab_network::Transport;
use testlab_player::{Extension, Platform, Program, Run, RunOptions};
use testlab_sandbox::{Config, Sandbox, Source, Trust};
use testlab_settings::Settings;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::network::{Network, SUT};

/// Shared, so that each component is loaded once for all tests.
static BUILT_INS: LazyLock<(Catalog, Vec<Extension>)> = LazyLock::new(|| {
    let cache_dir = Some(testlab_test_guests::cache_home().join("testlab"));
    let sandbox = Sandbox::new(Config { cache_dir, ..Config::default() });
    let mut catalog = Catalog::default();
    let extensions = testlab_builtins::ALL.iter().map(|built_in| {
        let index = catalog.add_built_in(built_in.name, built_in.gated, built_in.step_ids, || built_in.contract());
        let (file, trust) = (built_in.name.to_owned(), Trust::BuiltIn { digest: built_in.digest });
        let component = sandbox.component(Source { file, bytes: built_in.component.into(), trust, cacheable: true });
        Extension { entry: Arc::clone(&catalog.entries()[index]), component, allow: Default::default() }
    });
    let extensions = extensions.collect();
    (catalog, extensions)
});

pub struct Kit {
    pub manifest: Value,
    /// As `run --exact`.
    pub exact: bool,
    pub settings: Settings,
    pub options: RunOptions,
    pub network: Arc<Network>,
    tests: Vec<Value>,
}

impl Kit {
    /// One test, with these steps under `execution`.
    pub fn of_steps(steps: impl IntoIterator<Item = Value>) -> Self {
        Self::of_tests([json!({"execution": Value::from_iter(steps)})])
    }

    /// Each test is an object of phases. Their ids are `t0`, `t1` and so on.
    pub fn of_tests(tests: impl IntoIterator<Item = Value>) -> Self {
        let (settings, options, network) = Default::default();
        Self {
            manifest: json!({"extensions": ["labs"]}),
            exact: false,
            settings,
            options,
            network,
            tests: Vec::from_iter(tests),
        }
    }

    pub async fn play(&self) -> Played {
        self.start().finish().await
    }

    pub fn start(&self) -> Playing {
        let transport = Transport::scripted(&self.settings, Arc::clone(&self.network) as _).unwrap();
        let platform = Platform { settings: Arc::new(self.settings.clone()), transport };
        let run = Run::new(&platform, &Arc::new(self.compile()), self.options.clone()).unwrap();
        let (sender, entries) = watch::channel(Vec::new());
        Playing { run: tokio::spawn(run.play(vec![Box::new(Keeper(sender))])), entries }
    }

    fn compile(&self) -> Program {
        let document = |body: &Value, kind, id: &str| {
            let mut document = json!({"kind": kind, "syntax": "v1-alpha", "id": id, "namespace": "kit"});
            document["metadata"] = json!({"name": id, "version": "1"});
            document.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
            Arc::<[u8]>::from(document.to_string().into_bytes())
        };
        let (mut files, mut manifest) = (BTreeMap::new(), self.manifest.clone());
        manifest["tests"] =
            (0..self.tests.len()).map(|index| json!({"id": format!("t{index}.yaml"), "skippable": true})).collect();
        files.insert("index.yaml".to_owned(), document(&manifest, "tck", "kit"));
        for (index, test) in self.tests.iter().enumerate() {
            files.insert(format!("tests/t{index}.yaml"), document(test, "test", &format!("t{index}")));
        }
        let (catalog, extensions) = &*BUILT_INS;
        let options = Options { side_by_side: self.options.jobs.get() > 1, ..Options::default() };
        let mut manifest = read_manifest(&files, "index.yaml", &Limits::default());
        if self.exact {
            manifest.require_exact_checks();
        }
        let (plan, diagnostics) = compile(manifest, &files, catalog, &options, &mut |_, _, _| Ok(Vec::new()));
        Program { plan: plan.unwrap_or_else(|| panic!("{diagnostics:#?}")), extensions: extensions.clone() }
    }
}

struct Keeper(watch::Sender<Vec<Entry>>);

impl Listener for Keeper {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.0.send_modify(|entries| entries.push(record.entry.clone()));
        Ok(())
    }

    fn wants_details(&self) -> bool {
        true
    }
}

pub struct Playing {
    run: JoinHandle<Arc<RunResult>>,
    entries: watch::Receiver<Vec<Entry>>,
}

impl Playing {
    pub async fn until_held(&mut self) {
        let is_held = |entry: &Entry| matches!(entry, Entry::Control { control: Control::Held(_), .. });
        self.entries.wait_for(|entries| entries.iter().any(is_held)).await.unwrap();
    }

    pub async fn finish(self) -> Played {
        Played { result: self.run.await.unwrap(), entries: self.entries.borrow().clone() }
    }
}

pub struct Played {
    pub result: Arc<RunResult>,
    pub entries: Vec<Entry>,
}

impl Played {
    /// `ID VERDICT` for each top-level step and each test, in the record's order.
    pub fn verdicts(&self) -> Vec<String> {
        let ends = self.entries.iter().filter_map(|entry| match entry {
            Entry::StepFinished { result, .. } => Some((result.step.step_id(), result.verdict)),
            Entry::TestFinished(result) => Some((&*result.test.id, result.verdict)),
            _ => None,
        });
        ends.map(|(id, verdict)| format!("{id} {}", verdict.as_str())).collect()
    }

    pub fn step(&self, id: &str) -> &StepResult {
        self.result.tests.iter().flat_map(|test| &test.steps).find(|result| result.step.step_id() == id).unwrap()
    }

    pub fn failure(&self, id: &str) -> &Failure {
        self.step(id).failure.as_ref().unwrap_or_else(|| panic!("no failure in {:#?}", self.step(id)))
    }

    /// `KIND NAME NAME…` for each caveat.
    pub fn caveats(&self) -> Vec<String> {
        let line =
            |caveat: &Caveat| format!("{} {}", caveat.kind.as_str(), caveat.names.join(" ")).trim_end().to_owned();
        self.result.caveats.iter().map(line).collect()
    }

    /// What was asked for in each denial.
    pub fn denials(&self) -> Vec<&str> {
        let denials = self.entries.iter().filter_map(|entry| match entry {
            Entry::Activity { activity: Activity::Denied { target, .. }, .. } => Some(&**target),
            _ => None,
        });
        denials.collect()
    }
}

/// A step that requests `/ID` and expects status 200.
pub fn get(id: &str) -> Value {
    let step = json!({"id": id, "uses": "http/http_request", "with": {"url": format!("{SUT}/{id}")}});
    with(step, "validate", json!([equals("status_code", 200)]))
}

pub fn equals(input: &str, value: impl Into<Value>) -> Value {
    json!({"uses": "validate/assert", "with": {"input": input, "operator": "equals", "value": value.into()}})
}

pub fn input(id: &str, kind: &str) -> Value {
    let with = json!({"source": "input", "scope": "sut"});
    json!({"id": id, "uses": format!("variable/type/{kind}"), "with": with, "returns": {"value": {"type": kind}}})
}

pub fn for_each(id: &str, items: Value, steps: impl IntoIterator<Item = Value>) -> Value {
    json!({"id": id, "uses": "labs/flow/for_each", "with": {"items": items, "steps": Value::from_iter(steps)}})
}

/// `step`, with a member set at a dotted path.
pub fn with(mut step: Value, path: &str, value: impl Into<Value>) -> Value {
    *path.split('.').fold(&mut step, |parent, name| &mut parent[name]) = value.into();
    step
}
