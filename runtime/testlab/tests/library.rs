//! The crate as another program uses it.

#[expect(dead_code, reason = "its `main` reads the command line")]
#[path = "../examples/run_package.rs"]
mod example;

use std::path::{Path, PathBuf};

use testlab::events::{Entry, Listener, Record, Verdict};
use testlab::package::{self, Contents, Files, Protection};
use testlab::settings::Settings;
use testlab::{Lab, LoadOptions, RunOptions, batched, event_stream};

const MANIFEST: &str = "
kind: tck
syntax: v1-alpha
id: kit
metadata: {name: Kit, version: '1'}
env:
  variables:
    - {id: word, uses: variable/type/string, with: {source: input, scope: sut}, returns: {value: {type: string}}}
    - {id: pin, uses: variable/type/string, secret: true, with: {value: hush-hush}, returns: {value: {type: string}}}
tests: [{id: main.yaml}]";

const TEST: &str = "
kind: test
syntax: v1-alpha
namespace: kit
id: main
metadata: {name: Main, version: '1'}
execution:
  - {id: say, uses: util/log, with: {value: '${{ env.pin }}'}}
  - id: encode
    uses: util/base64
    with: {input: '${{ env.word }}'}
    validate: [{uses: validate/assert, with: {input: value, operator: equals, value: YWJj}}]";

fn write_package(name: &str) -> PathBuf {
    write_package_of(name, TEST)
}

fn write_package_of(name: &str, test: &str) -> PathBuf {
    let limits = Settings::default().limits;
    let sources = [(package::INDEX, MANIFEST), ("tests/main.yaml", test)];
    let files: Files = sources.into_iter().map(|(path, text)| (path.to_owned(), text.as_bytes().into())).collect();
    let contents = Contents::new(files, |_| None, &limits).unwrap();
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    package::build(&contents, &Protection::None, Default::default(), &limits).unwrap().write(&file).unwrap();
    file
}

#[tokio::test]
async fn a_package_lists_its_inputs_and_each_run_streams_its_events_and_gives_its_result() {
    let lab = Lab::new(Settings::default()).unwrap();
    let tck = lab.load(&write_package("library.tck"), &LoadOptions::default()).unwrap();
    assert_eq!(tck.inputs().map(|input| &input.id).collect::<Vec<_>>(), ["word"]);

    for (word, verdict) in [("abc", Verdict::Passed), ("other", Verdict::Failed)] {
        let mut options = RunOptions::default();
        options.inputs.insert("word".into(), word.into());
        let (listener, mut records) = event_stream();
        let playing = tokio::spawn(tck.prepare(options).unwrap().play(vec![listener]));
        let mut steps = Vec::new();
        while let Some(record) = records.recv().await {
            if let Entry::StepFinished { result, .. } = record.entry {
                steps.push(result);
            }
        }
        assert_eq!(steps.iter().map(|step| step.verdict).collect::<Vec<_>>(), [Verdict::Passed, verdict]);
        assert_eq!(steps[0].inputs.as_ref().unwrap()["value"], "***");
        let result = playing.await.unwrap();
        assert_eq!((result.verdict, result.tests[0].verdict, result.refused), (verdict, verdict, false));
    }

    let result = tck.prepare(RunOptions::default()).unwrap().play(Vec::new()).await;
    assert!(result.refused && result.error.as_ref().unwrap().contains("word"), "{:?}", result.error);
}

#[tokio::test]
async fn the_example_prints_the_inputs_each_step_and_the_verdict() {
    let (file, mut out) = (write_package("example.tck"), Vec::new());
    let verdict = example::run(file.to_str().unwrap(), &["word=abc".to_owned()], &mut out).await.unwrap();
    assert_eq!(verdict, Verdict::Passed);
    let printed = "input: word\nPASSED main[say]:util/log\nPASSED main[encode]:util/base64\nPASSED";
    assert_eq!(String::from_utf8(out).unwrap().trim_end(), printed);
}

fn prepared(name: &str, test: &str) -> testlab::Run {
    let lab = Lab::new(Settings::default()).unwrap();
    let mut options = RunOptions::default();
    options.inputs.insert("word".into(), "abc".into());
    lab.load(&write_package_of(name, test), &LoadOptions::default()).unwrap().prepare(options).unwrap()
}

#[tokio::test]
async fn batched_records_arrive_in_order_while_a_step_waits() {
    let run = prepared("waiting.tck", &format!("{TEST}\n  - {{id: wait, uses: flow/delay, with: {{seconds: 600}}}}"));
    let (listener, mut records) = event_stream();
    let playing = tokio::spawn(run.play(vec![batched(listener)]));
    let (mut sequences, mut started) = (Vec::new(), 0);
    while started < 3 {
        let record = records.recv().await.unwrap();
        sequences.extend(record.sequence);
        started += usize::from(matches!(record.entry, Entry::StepStarted { .. }));
    }
    assert_eq!(sequences, (1..=sequences.len() as u64).collect::<Vec<_>>());
    assert!(!playing.is_finished());
}

#[tokio::test]
async fn a_batch_that_cannot_be_written_fails_the_run() {
    struct FullDisk;
    impl Listener for FullDisk {
        fn record(&mut self, record: &Record) -> std::io::Result<()> {
            match record.entry {
                Entry::StepStarted { .. } => Err(std::io::Error::other("the disk is full")),
                _ => Ok(()),
            }
        }
    }
    let result = prepared("full.tck", TEST).play(vec![batched(Box::new(FullDisk))]).await;
    assert_eq!(result.verdict, Verdict::Failed);
    assert!(result.error.as_ref().unwrap().contains("the disk is full"), "{:?}", result.error);
}
