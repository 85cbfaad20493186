use testlab_events::Verdict;

use super::*;

fn three_tests() -> Run {
    Run::start(vec![test(0, "a"), test(1, "b"), test(2, "c")], Vec::new(), Tape::default())
}

#[test]
fn tests_that_overlap_are_recorded_in_manifest_order() {
    let run = three_tests();
    [2, 1, 0].into_iter().for_each(|test| run.start_test(test));
    let wait = run.begin(run.step(1, 0, "wait"));
    run.act(&wait, waiting());
    run.finish_test(2, TestEnd::Ran);
    assert_eq!(run.story(), ["test a"]);
    assert_eq!(run.tape.previews.lock().iter().map(|it| describe(&it.entry)).collect::<Vec<_>>(), ["activity wait"]);

    run.finish_test(0, TestEnd::Ran);
    run.end(&wait, passed());
    run.finish_test(1, TestEnd::Ran);
    let result = run.finish(RunEnd::Ran);

    let expected = "test a, Passed test a, test b, start wait, activity wait, Passed wait, Passed test b, test c, \
        Passed test c, Passed run";
    assert_eq!(run.story().join(", "), expected);
    assert!(run.records().iter().map(|record| record.sequence.unwrap()).eq(1..=11));
    assert_eq!(run.records()[3..7].iter().map(|it| it.delayed).collect::<Vec<_>>(), [true, true, true, false]);
    assert!(result.tests.iter().map(|test| test.test.index).eq(0..3));
}

#[test]
fn threads_can_share_a_recorder() {
    let run = three_tests();
    std::thread::scope(|scope| {
        for test in 0..3 {
            let run = &run;
            scope.spawn(move || {
                run.start_test(test);
                (0..50).for_each(|index| run.end(&run.begin(run.step(test, index, &test.to_string())), passed()));
                run.finish_test(test, TestEnd::Ran);
            });
        }
    });
    let starts: Vec<_> = run.story().into_iter().filter(|line| line.starts_with("start")).collect();
    assert!(starts.len() == 150 && starts.is_sorted());
    assert_eq!(run.finish(RunEnd::Ran).verdict, Verdict::Passed);
}

#[test]
fn the_end_closes_what_is_open_and_is_the_last_record() {
    let run = three_tests();
    run.start_test(1);
    let outer = run.begin(run.step(1, 0, "outer"));
    let inner = StepRef { reveals_secrets_late: true, ..StepRef::nested(&outer, "steps", 0, Some("inner"), "a/b") };
    run.act(&run.begin(inner), call(1, "http://sut/", Value::Null));
    run.finish(RunEnd::Cancelled);
    run.start_test(2);
    let expected = ["test b", "start outer", "activity inner", "Failed outer", "Cancelled test b", "Cancelled run"];
    assert_eq!(run.story(), expected);
}
