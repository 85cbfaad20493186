use serde_json::json;
use testlab_language::{Condition, Declared, Outcome};

use crate::store;

fn holds(condition: &str) -> bool {
    let mut store =
        store(json!({"on": true, "zero": 0, "mode": "a b", "word": "false", "s.l[k=a]": null}), Declared::default());
    store.declare("flag", json!("False"), Declared { template: false, boolean: true }).unwrap();
    Condition::parse(condition).unwrap().holds(&store, |step| (step == "a").then_some(Outcome::Skipped))
}

#[test]
fn each_form_holds_when_it_should() {
    let holding = " | ${{ always() }}|success()|vars.on|vars.word|vars.on==true|vars.mode == 'a b'|vars.zero != 1|\
                   vars.unset == ''|vars.s.l[k=a]==''|vars.mode != '=='|steps.a.outcome == 'skipped'|steps.b.outcome!='success'";
    let failing =
        "failure()|vars.zero|vars.unset|vars.flag|vars.on == 'True'|vars.zero == \"0\"|steps.a.outcome != 'skipped'";
    holding.split('|').for_each(|condition| assert!(holds(condition), "{condition}"));
    failing.split('|').for_each(|condition| assert!(!holds(condition), "{condition}"));
}

#[test]
fn anything_else_is_refused_and_quoted() {
    let refused = "success() && always();!vars.a;vars.;vars.a ==;vars.a == 'x' || vars.b == 'y';vars.a == b c;vars.a > 1;\
                   ${a} == 'x';vars.a == '${b}';steps.a.outcome;steps.a.outcome == success;steps.a.outcome == 'passed';true";
    for condition in refused.split(';') {
        assert!(Condition::parse(condition).unwrap_err().contains(condition), "{condition}");
    }
}

#[test]
fn a_condition_tells_what_it_reads() {
    assert_eq!(Condition::parse("vars.setup.a.b != x").unwrap().variable(), Some("setup.a.b"));
    assert_eq!(Condition::parse("steps.a.outcome == 'failure'").unwrap().step(), Some("a"));
}
