use std::collections::BTreeSet;

use testlab_contract::Need;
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
