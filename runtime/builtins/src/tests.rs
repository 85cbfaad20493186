use std::collections::BTreeSet;
use std::path::Path;

use testlab_contract::{KeyRole, Need};
use wasmparser::{Parser, Payload};

use super::*;

/// The interfaces of our WIT package that the component imports.
fn imports(built_in: &BuiltIn) -> BTreeSet<&'static str> {
    let sections = Parser::new(0).parse_all(built_in.component).filter_map(|payload| match payload.unwrap() {
        Payload::ComponentImportSection(section) => Some(section),
        _ => None,
    });
    let names = sections.flatten().map(|import| import.unwrap().name.name);
    names.filter_map(|name| name.strip_prefix("testlab:extension/")?.split('@').next()).collect()
}

#[test]
fn the_table_agrees_with_components_and_contracts() {
    for built_in in ALL {
        let contract = built_in.contract();
        assert_eq!(contract.name, built_in.name);
        assert!(contract.steps.iter().map(|step| &step.id).eq(built_in.step_ids));
        let digest = blake2b_simd::Params::new().hash_length(32).hash(built_in.component);
        assert_eq!(digest.to_hex().as_str(), built_in.digest);
    }
}

#[test]
fn only_cac_and_labs_are_gated() {
    assert!(ALL.iter().filter(|built_in| built_in.gated).map(|built_in| built_in.name).eq(["cac", "labs"]));
}

#[test]
fn no_step_id_repeats() {
    let ids: Vec<_> = ALL.iter().flat_map(|built_in| built_in.step_ids).collect();
    assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len());
}

#[test]
fn a_component_imports_only_what_it_calls() {
    assert_eq!(imports(find("cac").unwrap()), BTreeSet::from(["trace", "types"]));
    assert_eq!(imports(find("http").unwrap()), BTreeSet::from(["http", "trace", "types"]));
    assert!(!imports(find("util").unwrap()).contains("http"));
}

#[test]
fn each_guarded_import_is_needed_by_a_step() {
    let guarded: [(&str, &[Need]); 5] = [
        ("http", &[Need::Http, Need::Management]),
        ("mocks", &[Need::Mocks]),
        ("operator", &[Need::Operator]),
        ("store", &[Need::Store]),
        ("credentials", &[Need::Credentials]),
    ];
    for built_in in ALL {
        for (import, needs) in guarded.iter().filter(|(import, _)| imports(built_in).contains(import)) {
            let declared =
                built_in.contract().steps.iter().flat_map(|step| &step.needs).any(|need| needs.contains(need));
            assert!(declared, "{} imports {import}", built_in.name);
        }
    }
}

#[test]
fn every_step_and_parameter_is_described() {
    for step in ALL.iter().flat_map(|built_in| &built_in.contract().steps) {
        assert!(!step.summary.is_empty(), "{}", step.id);
        assert_eq!(step.params["additionalProperties"], false, "{}", step.id);
        for (name, schema) in step.params["properties"].as_object().unwrap() {
            assert!(schema["description"].as_str().is_some_and(|text| !text.is_empty()), "{}: {name}", step.id);
        }
    }
}

#[test]
fn no_step_leaves_its_use_of_mocks_to_the_default() {
    for step in ALL.iter().flat_map(|built_in| &built_in.contract().steps) {
        assert_eq!(step.mock_role.is_some(), step.needs.contains(&Need::Mocks), "{}", step.id);
    }
}

#[test]
fn the_keys_that_the_host_reads_have_their_roles() {
    let keys = ALL.iter().flat_map(|built_in| &built_in.contract().keys);
    let roles: Vec<_> = keys.map(|key| (&*key.name, key.role())).collect();
    assert_eq!(roles, [("cac", Some(KeyRole::Criteria)), ("async", Some(KeyRole::OnDemand))]);
}

#[test]
fn no_component_holds_a_path_of_this_machine() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    for built_in in ALL {
        let text = String::from_utf8_lossy(built_in.component).replace("steps/registry/src/", "");
        assert!(text.contains("serde_json-"), "{} has no paths to look at", built_in.name);
        let own = ["steps", "sdk"].map(|folder| workspace.join(folder).display().to_string());
        for path in own.iter().map(String::as_str).chain(["/registry/src/", "/rustlib/src/"]) {
            assert!(!text.contains(path), "{} holds {path}", built_in.name);
        }
    }
}
