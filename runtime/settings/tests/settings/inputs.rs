use serde_json::json;
use testlab_contract::Limits;
use testlab_settings::{Error, Inputs, run_inputs, skip_tests};

use crate::{assert_mentions, folder};

fn inputs(file: &str, vars: &[&str]) -> Result<Inputs, Error> {
    let root = folder(&[("run.yaml", file)]);
    let vars: Vec<String> = vars.iter().map(|var| var.to_string()).collect();
    run_inputs(Some(&root.path().join("run.yaml")), &vars, &Limits::default())
}

#[test]
fn scalars_become_text_collections_are_kept_and_the_last_var_wins() {
    let file = "other: 1\nvariables: {n: 12, f: yes, d: {default: 1.0}, m: {k: [1]}, l: [a], unset: ~, c: red}";
    let expected = json!({"n": "12", "f": "True", "d": "1.0", "m": {"k": [1]}, "l": ["a"], "c": "a=b"});
    assert_eq!(json!(inputs(file, &["c=green", "c=a=b"]).unwrap()), expected);
}

#[test]
fn malformed_inputs_are_refused() {
    assert_mentions(&inputs("variables: [a]", &[]).unwrap_err(), &["`variables`", "run.yaml"]);
    let error = inputs("", &["a=1", "lonely"]).unwrap_err();
    assert_eq!(error.message, "`--var lonely` is not of the form NAME=VALUE");
}

#[test]
fn tests_to_skip_are_a_list_or_text_with_commas() {
    let skipped = |value: &str| skip_tests(&inputs(&format!("variables: {{skip_tests: {value}}}"), &[]).unwrap());
    assert_eq!(skipped("' a.yaml,, b.yaml '").unwrap(), ["a.yaml", "b.yaml"]);
    assert_eq!(skipped("[a.yaml]").unwrap(), ["a.yaml"]);
    assert_mentions(&skipped("[[a]]").unwrap_err(), &["skip_tests"]);
}
