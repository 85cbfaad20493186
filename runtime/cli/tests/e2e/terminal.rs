//! Approval and choices on a terminal, which util-linux's `script` provides.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::{Command, Stdio};

use crate::harness::{Outcome, Project};

fn typing(keys: &str) -> Outcome {
    let project = Project::with_test("", "execution: [{id: pick, uses: flow/select, with: {options: [red, green]}}]");
    let testlab = project.command(&[]);
    let mut script = Command::new("script");
    script.args(["--quiet", "--return", "--command", "\"$TESTLAB\" run index.yaml", "/dev/null"]);
    script.envs(testlab.get_envs().filter_map(|(name, value)| Some((name, value?))));
    script.env("TESTLAB", testlab.get_program()).env("TERM", "xterm").env_remove("TESTLAB_YES");
    let (reader, mut keyboard) = std::io::pipe().unwrap();
    script.current_dir(project.path("")).stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped());
    let running = project.start(&mut script);
    keyboard.write_all(keys.as_bytes()).unwrap();
    running.finish()
}

#[test]
fn the_operator_approves_and_is_asked_until_the_answer_is_an_option() {
    assert_eq!(typing("YES\n7\nblue\n2\n").exits(0).step("pick")["outputs"]["value"], "green");
}

#[test]
fn a_terminal_gets_the_brief_form_with_its_notices() {
    let outcome = typing("y\n1\n");
    outcome.exits(0).mentions("YOUR CHOICE").mentions("1 passed, 0 failed, 0 skipped");
    assert!(!outcome.stdout.contains("step.started") && outcome.transcript.contains("step.started"));
}

#[test]
fn declining_leaves_no_trace() {
    assert!(typing("no\n").exits(3).trace.is_empty());
}

#[test]
fn quitting_at_a_choice_cancels_the_run() {
    assert_eq!(typing("y\nq\n").exits(4).events("tck.end")[0]["status"], "CANCELLED");
}
