use testlab_compiler::{StepReference, editor_schemas};
use testlab_contract::Limits;

use crate::support::built_ins;

#[test]
fn editors_learn_each_steps_parameters() {
    const MANIFEST: &str = "testlab: v1-alpha\nid: k\nmetadata: {name: K}\n";
    const TEST: &str = "syntax: v1-alpha\nid: t\nnamespace: k\nmetadata: {name: T}\nexecution:\n- ";
    let [manifest, test] = editor_schemas(&built_ins()).map(|(_, schema)| jsonschema::validator_for(&schema).unwrap());
    for (schema, header, rest, is_valid) in [
        (&manifest, MANIFEST, "tests: [a.yaml, {id: b.yaml, async: true}]\nenv: {variables: {a: 1}}", true),
        (&manifest, MANIFEST, "tests: [{id: b.yaml, later: true}]", false),
        (&manifest, MANIFEST, "env: {services: [{name: m, uses: service/mock_server, with: {port: 1}}]}", true),
        (&manifest, MANIFEST, "env: {services: [{name: m, uses: service/dtr, with: {port: 1}}]}", false),
        (&test, TEST, "{uses: demo/fetch, tags: [a], with: {url: /, tries: '${{ env.n }}', again: 1}}", true),
        (&test, TEST, "{uses: demo/fetch, with: {url: /, tries: []}}", false),
        (&test, TEST, "{uses: demo/fetch, with: {tries: 1}}", false),
        (&test, TEST, "{uses: demo/either, with: {then: [{uses: demo/say, with: {volume: 1}}]}}", false),
        (
            &test,
            TEST,
            "{uses: demo/fetch, with: {url: /}, validate: [{uses: validate/field/gt, with: {input: a, each: true}}]}",
            true,
        ),
        (&test, TEST, "{uses: demo/fecth, with: {url: /}}", false),
        (&manifest, MANIFEST, "checks: exact", true),
        (&manifest, MANIFEST, "checks: strict", false),
    ] {
        let document = testlab_yaml::parse_value(format!("{header}{rest}").as_bytes(), &Limits::default()).unwrap();
        assert_eq!(schema.is_valid(&document), is_valid, "{rest}");
    }
}

#[test]
fn the_reference_has_a_page_for_each_family() {
    let catalog = built_ins();
    let pages = StepReference::new(&catalog, &[]).unwrap().pages();
    assert_eq!(pages.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["README.md", "demo.md", "extra.md"]);
    for (page, expected) in [
        (0, r"| [`demo/say`](demo.md#demosay) | Says &lt;b>something&lt;/b> \| aloud. |"),
        (0, "| `tags` | `extra` | a test, a step, a check | list of text |"),
        (1, "| `value` | any |  | Any `<value>`. |"),
        (1, "| `url` | text | required |"),
        (1, "| `again` | integer |  | Added by the extension `extra`. |"),
        (1, "Runs only in `setup`."),
        (2, "Needs `extensions: [extra]`."),
    ] {
        assert!(pages[page].1.contains(expected), "{expected}\n{}", pages[page].1);
    }
}

#[test]
fn the_reference_can_be_narrowed_to_some_steps() {
    let catalog = built_ins();
    let one = StepReference::new(&catalog, &["demo/wait".to_owned()]).unwrap();
    assert_eq!(one.document().matches("\n## ").count(), 1);
    assert_eq!(one.to_json()[0]["params_schema"]["properties"]["action"]["type"], "object");
    assert!(StepReference::new(&catalog, &["demo/wiat".to_owned()]).err().unwrap().contains("`demo/wait`"));
}
