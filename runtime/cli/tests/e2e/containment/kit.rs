use std::net::TcpListener;
use std::sync::Once;

use serde_json::{Value, json};
use testlab_test_guests::probe;

use crate::harness::{Outcome, Project, Service};

pub const DENIED: &str = "CAPABILITY_DENIED";
pub const EXCEEDED: &str = "LIMIT_EXCEEDED";
pub const FAULT: &str = "COMPONENT_FAULT";

pub const ENGINE_KEY: &str = "engine-key/7Qx+2m9Z";

/// A TCK and the operator's settings for it, as JSON.
pub struct Kit {
    manifest: Value,
    settings: Value,
    tests: Vec<(String, Value)>,
    files: Vec<(String, Vec<u8>)>,
}

impl Kit {
    /// Ships no component.
    pub fn plain() -> Self {
        Self { manifest: json!({}), settings: json!({}), tests: Vec::new(), files: Vec::new() }
    }

    /// Ships the probe, with this `allow`.
    pub fn shipping(allow: Value) -> Self {
        static COMPILED: Once = Once::new();
        COMPILED.call_once(|| drop(Self::plain().component("probe", probe(), json!({})).validate()));
        Self::plain().component("probe", probe(), allow)
    }

    /// Ships the probe, which may call this registry.
    pub fn granting(registry: &Service) -> Self {
        Self::shipping(json!({"http": ["sut.dtr"]})).sut_registry(registry)
    }

    pub fn component(mut self, id: &str, bytes: &[u8], allow: Value) -> Self {
        push(&mut self.manifest["components"], json!({"id": id, "source": format!("{id}.wasm"), "allow": allow}));
        self.file(&format!("components/{id}.wasm"), bytes)
    }

    pub fn installed(self, name: &str, bytes: &[u8]) -> Self {
        self.file(&format!("home/.testlab/plugins/{name}.wasm"), bytes)
    }

    pub fn file(mut self, path: &str, bytes: &[u8]) -> Self {
        self.files.push((path.to_owned(), bytes.to_vec()));
        self
    }

    /// Sets a dotted path of the manifest.
    pub fn manifest(mut self, path: &str, value: Value) -> Self {
        *place(&mut self.manifest, path) = value;
        self
    }

    /// Sets a dotted path of the settings.
    pub fn setting(mut self, path: &str, value: impl Into<Value>) -> Self {
        *place(&mut self.settings, path) = value.into();
        self
    }

    /// Declares a text that the operator may supply, with the TCK's own value for when they do not.
    pub fn input(mut self, id: &str, fallback: &str) -> Self {
        let with = json!({"source": "input", "scope": "sut", "value": fallback});
        let returns = json!({"value": {"type": "string"}});
        let variable = json!({"id": id, "uses": "variable/type/string", "with": with, "returns": returns});
        push(&mut self.manifest["env"]["variables"], variable);
        self
    }

    pub fn sut_registry(self, registry: &Service) -> Self {
        self.setting("infrastructure.sut.dtr.base_url", &*registry.url)
    }

    /// Binds the engine's connector, whose management API is under `/management`.
    pub fn engine_connector(self, connector: &Service) -> Self {
        let url = format!("{}/management", connector.url);
        let binding = json!({"management_url": url, "participant_id": "engine", "api_key": ENGINE_KEY});
        self.setting("infrastructure.engine.connector", binding)
    }

    pub fn mocks_on_a_free_port(self) -> Self {
        self.setting("server_port", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port())
    }

    pub fn test(mut self, id: &str, phases: Value) -> Self {
        self.tests.push((id.to_owned(), phases));
        self
    }

    /// Adds a step in a test of its own, so that its failure stops no other.
    pub fn step(self, id: &str, uses: &str, with: Value) -> Self {
        self.test(id, json!({"execution": [step(id, uses, with)]}))
    }

    pub fn project(&self) -> Project {
        let tests: Vec<_> = self.tests.iter().map(|(id, phases)| (id.as_str(), yaml(phases))).collect();
        let tests: Vec<_> = tests.iter().map(|(id, phases)| (*id, phases.as_str())).collect();
        let project = Project::with_tests(&yaml(&self.manifest), &tests);
        project.write("testlab.config.yaml", self.settings.to_string());
        for (path, bytes) in &self.files {
            project.write(path, bytes);
        }
        project
    }

    /// Runs it with `--yes`.
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.project().run(arguments)
    }

    pub fn validate(&self) -> Outcome {
        self.project().testlab(&["validate", "index.yaml"])
    }
}

pub fn step(id: &str, uses: &str, with: Value) -> Value {
    json!({"id": id, "uses": uses, "with": with})
}

/// A step that publishes these names.
pub fn returning(mut step: Value, names: &[&str]) -> Value {
    step["returns"] = names.iter().map(|name| (*name, json!({"type": "string"}))).collect();
    step
}

pub fn checking(mut step: Value, input: &str, expected: impl Into<Value>) -> Value {
    let with = json!({"input": input, "operator": "equals", "value": expected.into()});
    push(&mut step["validate"], json!({"uses": "validate/assert", "with": with}));
    step
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = json!([item]),
    }
}

fn place<'a>(root: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(root, |value, key| &mut value[key])
}

fn yaml(members: &Value) -> String {
    members.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n")).collect()
}

impl Service {
    /// `127.0.0.1:PORT`
    pub(super) fn authority(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// The same listener under another spelling of its host.
    pub(super) fn spelled(&self, host: &str) -> String {
        self.url.replace("127.0.0.1", host)
    }

    #[track_caller]
    pub(super) fn saw(&self, requests: &[&str]) {
        assert_eq!(self.requests(), requests);
    }

    #[track_caller]
    pub(super) fn saw_nothing(&self) {
        self.saw(&[]);
    }
}

impl Outcome {
    #[track_caller]
    pub(super) fn passes(&self, id: &str) -> &Self {
        let passed = self.verdicts().iter().any(|verdict| verdict.ends_with(&format!("/{id} passed")));
        assert!(passed, "{id} did not pass:\n{}", self.console());
        self
    }

    /// The step ended in an error with this code, whose message has this text.
    #[track_caller]
    pub(super) fn fails(&self, id: &str, code: &str, text: &str) -> &Self {
        let error = &self.step(id)["errors"][0];
        assert_eq!(error["code"], code, "{id}:\n{}", self.console());
        assert!(error["message"].as_str().unwrap().contains(text), "{id}: no {text:?} in {error}");
        self
    }

    #[track_caller]
    pub(super) fn output(&self, id: &str) -> &Value {
        &self.passes(id).step(id)["outputs"]
    }

    /// What the probe saw, which no mask has touched.
    #[track_caller]
    pub(super) fn seen_by(&self, id: &str) -> String {
        self.output(id)["reversed"].as_str().unwrap().chars().rev().collect()
    }

    /// The run was refused before its first step.
    #[track_caller]
    pub(super) fn is_refused(&self, code: i32) -> &Self {
        assert_eq!(self.verdicts(), [""; 0], "{}", self.console());
        self.exits(code)
    }
}
