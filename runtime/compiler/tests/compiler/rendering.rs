use std::path::Path;

use serde_json::json;
use testlab_compiler::render;

use crate::support::diagnostics;

fn rendered(text: &str) -> String {
    render(&diagnostics(text), Path::new("kit"), false)
}

#[test]
fn a_diagnostic_shows_its_place_its_line_and_a_remedy() {
    let text = "-- tests/a.yaml --\n#+\nexecution:\n  - {name: é, uses: demo/sya}";
    let expected = "\
[ERROR] unknown step `demo/sya`; did you mean `demo/say`?
 --> kit/tests/a.yaml:3:21
  |
3 |   - {name: é, uses: demo/sya}
  |                     ^^^^^^^^

";
    assert_eq!(rendered(text), expected);
    let expected = json!({
        "severity": "error", "file": "tests/a.yaml", "line": 3, "column": 21, "path": "execution[0].uses",
        "message": "unknown step `demo/sya`; did you mean `demo/say`?", "source_line": "  - {name: é, uses: demo/sya}",
    });
    assert_eq!(json!(diagnostics(text)), json!([expected]));
}

#[test]
fn no_secret_literal_is_shown() {
    let text = r#"-- index.yaml --
#+
tests: [a.yaml, b.yaml]
env:
  variables:
    - {id: a, uses: nothing, secret: true, with: {value: "plum\x2Dtree"}}
    - {id: b, uses: nothing, secret: true, with: {vaule: plum-pie}}
    - {id: c, uses: nothing, secrte: true, with: {value: plum-jam}}
    - {id: db_password, uses: nothing, with: {value: {k: plum-cake}}}
    - {id: short, uses: nothing, secret: "yes", with: {value: zq}}
    - id: block
      secret: true
      with:
        value: |
          plum ${{ env.nope }}
  services:
    - {name: s, uses: nothing, with: {auth: {type: api_key, api_key: plum-key}}}
    - {name: t, uses: service/dtr, with: {auth: {type: api_key, api_kye: plum-slip}}}
-- tests/a.yaml --
#+
execution:
  - {uses: plum-tree}
  - {uses: demo/say, stray: 1, with: {code: plum-code}}
  - {uses: demo/fetch, stray: 1, with: {url: "http://u:plum-word@h/", headers: {Authorization: Basic plum}}}
-- tests/b.yaml --
with: {password: plum-word, x: ]"#;
    let shown = rendered(text) + &json!(diagnostics(text)).to_string();
    assert!(!shown.contains("plum") && !shown.contains("zq"), "{shown}");
    assert!(shown.contains("with: {value: ***}}") && shown.contains("tests/b.yaml:1:"), "{shown}");
}

#[test]
fn a_file_cannot_drive_the_terminal() {
    let shown =
        rendered("-- tests/a.yaml --\n#+\nexecution: [{uses: \"\\e[2J\\r\\n[ERROR] \u{202e}\u{85}\"}] # \u{1b}[31m");
    assert!(
        shown.contains("[2J") && shown.chars().all(|it| it == '\n' || !it.is_control() && it != '\u{202e}'),
        "{shown:?}"
    );
    assert_eq!(shown.lines().filter(|line| line.starts_with("[ERROR]")).count(), 1);
}

#[test]
fn a_flood_of_faults_is_cut_short_and_an_alias_repeats_none() {
    let flood = diagnostics(&format!("-- tests/a.yaml --\n#+\nexecution:\n{}", "  - {uses: x}\n".repeat(1000)));
    assert_eq!(flood.len(), 201);
    assert!(flood[200].message.contains("more such findings"));
    assert_eq!(diagnostics("-- tests/a.yaml --\n#+\nexecution: [&a {uses: x}, *a, *a]").len(), 1);
}
