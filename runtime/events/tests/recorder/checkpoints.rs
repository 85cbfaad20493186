use testlab_contract::{CheckpointKind, Direction};
use testlab_events::{CheckpointEntry, CheckpointUpdate, Control, Fields, InboundCall};

use super::*;

fn checkpoint(position: &str, by_contract: bool) -> CheckpointEntry {
    CheckpointEntry {
        test_id: "a".to_owned(),
        test_name: "A".to_owned(),
        phase: Phase::Execution,
        position: format!("execution/{position}"),
        step_id: None,
        uses: "acme/step".to_owned(),
        direction: Direction::Inbound,
        kind: CheckpointKind::Wait,
        via: None,
        name: None,
        label: None,
        description: None,
        timeout_s: None,
        conditional: position.contains("then") || position.contains("else"),
        repeated: false,
        by_contract,
    }
}

fn run_with(checkpoints: Vec<CheckpointEntry>) -> Run {
    Run::of_one(TestInfo { checkpoints, ..test(0, "a") })
}

fn received(refused: Option<&str>) -> Activity {
    let call = InboundCall {
        method: "POST".to_owned(),
        path: "/hook".to_owned(),
        headers: Fields::new(),
        query_params: Fields::new(),
        body: None,
        received_at: Timestamp::UNIX_EPOCH,
        response: None,
        refused: refused.map(str::to_owned),
    };
    Activity::Received { listener: endpoint(), call: Box::new(call), waited_ms: 1 }
}

fn updates(run: &Run) -> Vec<CheckpointUpdate> {
    let update = |record: Record| match record.entry {
        Entry::CheckpointUpdated(update) => Some(*update),
        _ => None,
    };
    run.records().into_iter().filter_map(update).collect()
}

fn states(run: &Run) -> String {
    updates(run).iter().map(|update| format!("{:?}", update.checkpoint.state)).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_update_follows_its_cause() {
    let run = run_with(vec![checkpoint("0", false), checkpoint("1", true), checkpoint("2", true)]);
    run.end(&run.begin(run.step(0, 0, "marked")), passed());
    let wait = run.begin(run.step(0, 1, "wait"));
    run.act(&wait, waiting());
    run.act(&wait, received(None));
    run.end(&wait, failed());
    run.finish_test(0, TestEnd::Ran);

    let expected = "plan [Ahead, Ahead, Ahead], test a, start marked, #0 Now, Passed marked, #0 Cleared, start wait, \
        activity wait, #1 Now, activity wait, #1 Cleared, Failed wait, #1 Failed, Failed test a, #2 NotReached";
    assert_eq!(run.story().join(", "), expected);
    let cleared = &updates(&run)[3];
    assert_eq!((cleared.revision, cleared.cause, cleared.cause_sequence), (2, Some("step_received"), Some(11)));
    assert!(cleared.checkpoint.answered_at >= cleared.checkpoint.asked_at && cleared.checkpoint.response_s.is_some());
}

#[test]
fn a_wait_ends_in_the_state_that_says_why() {
    let cases = [
        (vec![waiting()], failed(), "Now TimedOut"),
        (vec![waiting(), received(Some("wrong key"))], failed(), "Now Failed"),
        (vec![], failed(), "NotReached"),
        (vec![], passed(), "Skipped"),
    ];
    for (activities, outcome, expected) in cases {
        let run = run_with(vec![checkpoint("0", true)]);
        let step = run.begin(run.step(0, 0, "wait"));
        activities.into_iter().for_each(|activity| run.act(&step, activity));
        run.end(&step, outcome);
        assert_eq!(states(&run), expected);
    }
}

#[test]
fn a_cancelled_wait_has_not_timed_out() {
    let run = run_with(vec![checkpoint("0", true)]);
    let step = run.begin(run.step(0, 0, "wait"));
    run.act(&step, waiting());
    run.recorder.emit(Event::Control(Control::Cancelling));
    run.end(&step, failed());
    assert_eq!(states(&run), "Now NotReached");
}

#[test]
fn a_skipped_marked_step_never_opens() {
    let run = run_with(vec![checkpoint("0", false)]);
    run.recorder.emit(Event::StepSkipped { step: Arc::new(run.step(0, 0, "marked")), inputs: None });
    assert_eq!(states(&run), "Skipped");
}

#[test]
fn the_other_branch_is_skipped_and_a_repeat_is_a_new_attempt() {
    let run = run_with(vec![checkpoint("1/then/0", true), checkpoint("1/else/0", true), checkpoint("10", true)]);
    let flow = run.begin(run.step(0, 1, "flow"));
    for _ in 0..2 {
        let inner = run.begin(StepRef::nested(&flow, "then", 0, Some("inner"), "acme/step"));
        run.act(&inner, waiting());
        run.end(&inner, failed());
    }
    run.end(&flow, passed());
    let expected = "start flow, #1 Skipped, activity inner, #0 Now, #0 TimedOut, activity inner, #0 Now, #0 TimedOut, \
        Passed flow";
    assert_eq!(run.story()[2..].join(", "), expected);
    let Entry::Activity { at, .. } = &run.records()[8].entry else { panic!("not the second wait") };
    assert_eq!((at.attempt, at.checkpoint.unwrap().attempt), (2, 2));
}

#[test]
fn a_wait_after_a_pause_is_the_same_attempt() {
    let run = run_with(vec![checkpoint("0", true)]);
    let step = run.begin(run.step(0, 0, "wait"));
    run.act(&step, waiting());
    [Control::Paused, Control::Resumed].into_iter().for_each(|control| run.recorder.emit(Event::Control(control)));
    run.act(&step, waiting());

    let records = run.records();
    let Entry::Activity { at, .. } = &records[8].entry else { panic!("not the second wait") };
    assert_eq!((at.pauses, at.checkpoint.unwrap().attempt, states(&run).as_str()), (1, 1, "Now"));
    assert_eq!(records[5..].iter().map(|it| it.sequence).collect::<Vec<_>>(), [Some(6), None, None, Some(7)]);
}

#[test]
fn skipped_tests_come_last_in_the_plan_and_a_refusal_closes_the_rest() {
    let skipped = TestInfo { skipped: true, checkpoints: vec![checkpoint("0", true)], ..test(0, "a") };
    let running = TestInfo { checkpoints: vec![checkpoint("0", true)], ..test(1, "b") };
    let run = Run::start(vec![skipped, running], Vec::new(), Tape::default());
    run.finish(RunEnd::Refused("no input".to_owned()));
    assert_eq!(run.story(), ["plan [Ahead, Skipped]", "#0 NotReached", "Failed run"]);
}
