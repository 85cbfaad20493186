use std::collections::BTreeMap;
use std::sync::Arc;

use testlab_compiler::{Catalog, Diagnostic, KeyFinding, Options, Plan, Source, WrittenKey, compile, read_manifest};
use testlab_contract::{Extension, Limits};

pub type Files = BTreeMap<String, Arc<[u8]>>;

pub fn contract(name: &str) -> Option<Extension> {
    let all = testlab_yaml::parse_value(include_bytes!("contracts.yaml"), &Limits::default()).unwrap();
    all.get(name).map(|contract| serde_json::from_value(contract.clone()).unwrap())
}

pub fn built_ins() -> Catalog {
    let mut catalog = Catalog::default();
    for (name, gated) in [("core", false), ("extra", true)] {
        catalog.add(Source::BuiltIn { gated }, contract(name).unwrap()).unwrap();
    }
    catalog.mention_installed("dormant");
    catalog
}

/// Splits text at `-- PATH --` lines. A first line `#+` becomes the usual header, and a missing manifest is made up.
pub fn files(text: &str) -> Files {
    let mut texts: BTreeMap<String, String> = BTreeMap::new();
    let mut path = "";
    for line in text.lines() {
        if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            path = name;
        } else if !path.is_empty() {
            let line = if line == "#+" { header(path) } else { line.to_owned() };
            texts.entry(path.to_owned()).or_default().extend([&line, "\n"]);
        }
    }
    let tests: Vec<&str> = texts.keys().filter_map(|path| path.strip_prefix("tests/")).collect();
    let manifest = format!("{}\nenv: {{variables: {{base: http://sut}}}}\ntests: {tests:?}", header("index.yaml"));
    texts.entry("index.yaml".to_owned()).or_insert(manifest);
    texts.into_iter().map(|(path, text)| (path, text.into_bytes().into())).collect()
}

fn header(path: &str) -> String {
    let identity = match path.strip_prefix("tests/") {
        Some(name) => format!("kind: test, namespace: kit, id: {}", name.trim_end_matches(".yaml")),
        None => "kind: tck, id: kit".to_owned(),
    };
    format!("<<: {{{identity}, syntax: v1-alpha, metadata: {{name: Sample, version: '1'}}}}")
}

/// Refuses the tag `bad`.
fn check_tags(keys: &[WrittenKey]) -> Vec<KeyFinding> {
    let bad = keys.iter().enumerate().filter(|(_, key)| key.value[0] == "bad");
    bad.map(|(key, _)| KeyFinding { key, warning: false, message: "a bad tag".to_owned() }).collect()
}

pub fn compile_files(files: &Files, options: &Options, limits: &Limits) -> (Option<Plan>, Vec<Diagnostic>) {
    let mut manifest = read_manifest(files, "index.yaml", limits);
    let mut catalog = built_ins();
    for id in manifest.components().iter().map(|component| component.id.clone()).collect::<Vec<_>>() {
        let source = Source::Shipped { id: id.clone() };
        let added = contract(&id).ok_or("no such file".to_owned()).and_then(|found| catalog.add(source.clone(), found));
        added.err().into_iter().for_each(|message| manifest.refuse(&source, &message));
    }
    compile(manifest, files, &catalog, options, &mut |_, keys, _| Ok(check_tags(keys)))
}

pub fn diagnostics(text: &str) -> Vec<Diagnostic> {
    compile_files(&files(text), &Options::default(), &Limits::default()).1
}

pub fn plan(text: &str) -> Plan {
    let (plan, diagnostics) = compile_files(&files(text), &Options::default(), &Limits::default());
    plan.unwrap_or_else(|| panic!("{diagnostics:#?}"))
}
