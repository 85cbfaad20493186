//! Runs that play each test when it is asked for.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::{self, BoxFuture};
use parking_lot::Mutex;
use serde_json::{Value, json};
use testlab::events::{CaveatKind, Coverage, RunResult, Selection, StepRef, TestResult, Verdict};
use testlab::evidence::EvidenceOptions;
use testlab::report::document::Status;
use testlab::report::{RunReport, Trace};
use testlab::settings::Settings;
use testlab::{Answer, Lab, LoadOptions, Operator, RunOptions, Session, Tck};

/// Decides, by its answers, whether each test that is played next passes.
struct Script(Mutex<Vec<bool>>);

impl Operator for Script {
    fn ask(&self, _: &StepRef, _: &Selection) -> BoxFuture<'static, Answer> {
        Box::pin(future::ready(Answer::Chosen(usize::from(self.0.lock().remove(0)))))
    }
}

fn asking(id: &str) -> Value {
    let check = json!({"uses": "validate/assert/equals", "with": {"input": "value", "value": "pass"}, "cac": [format!("S:1:{id}")]});
    json!([{"id": "pick", "uses": "flow/select", "with": {"options": ["fail", "pass"]}, "validate": [check]}])
}

/// The tests `first`, `later` (on demand) and `last`, with more members of the manifest.
fn kit(name: &str, more: Value) -> (Tck, PathBuf) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sessions").join(name);
    fs::create_dir_all(folder.join("tests")).unwrap();
    let tests =
        json!([{"id": "first.yaml", "skippable": true}, {"id": "later.yaml", "async": true}, {"id": "last.yaml"}]);
    let metadata = json!({"name": "Kit", "version": "1"});
    let mut manifest = json!({"kind": "tck", "syntax": "v1-alpha", "id": "kit", "metadata": metadata, "tests": tests});
    manifest["metadata"]["standards"] = json!([{"id": "S", "version": "1"}]);
    manifest["extensions"] = json!(["labs", "cac"]);
    manifest.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    fs::write(folder.join("index.yaml"), manifest.to_string()).unwrap();
    for id in ["first", "later", "last"] {
        let mut test =
            json!({"kind": "test", "syntax": "v1-alpha", "namespace": "kit", "id": id, "metadata": metadata});
        test["execution"] = asking(id);
        fs::write(folder.join(format!("tests/{id}.yaml")), test.to_string()).unwrap();
    }
    (Lab::new(Settings::default()).unwrap().load(&folder, &LoadOptions::default()).unwrap(), folder)
}

fn options(passes: &[bool]) -> RunOptions {
    let mut options = RunOptions::default();
    options.operator = Arc::new(Script(Mutex::new(passes.to_vec())));
    options
}

async fn open(tck: &Tck, options: RunOptions) -> Session {
    tck.prepare(options).unwrap().open(Vec::new()).await.unwrap()
}

fn verdicts(tests: &[Arc<TestResult>]) -> Vec<String> {
    tests.iter().map(|it| format!("{} {}", it.test.id, it.verdict.as_str())).collect()
}

fn caveat(result: &RunResult, kind: CaveatKind) -> Vec<String> {
    result.caveats.iter().filter(|caveat| caveat.kind == kind).flat_map(|caveat| caveat.names.clone()).collect()
}

#[tokio::test]
async fn a_test_is_played_on_demand_and_its_latest_attempt_counts_with_a_caveat() {
    let (tck, folder) = kit("again", json!({}));
    let trace = Trace::create(&folder.join("data"), "again", 1 << 20).unwrap();
    let trace_file = trace.path().to_owned();
    let session = tck.prepare(options(&[true, true, false, true])).unwrap().open(vec![Box::new(trace)]).await.unwrap();
    assert_eq!(verdicts(&session.run_scheduled().await), ["first PASSED", "last PASSED"]);
    assert_eq!((session.attempts("later"), session.latest("later")), (Ok(0), Ok(None)));
    assert_eq!(session.run_test("later.yaml").await.unwrap().verdict, Verdict::Failed);
    assert_eq!(session.run_test("later").await.unwrap().verdict, Verdict::Passed);
    assert_eq!(session.attempts("later.yaml"), Ok(2));
    assert!(session.run_test("latter.yaml").await.unwrap_err().0.contains("did you mean `later.yaml`"));

    let result = session.close().await;
    assert_eq!(verdicts(&result.tests), ["first PASSED", "later PASSED", "last PASSED"]);
    assert_eq!((result.verdict, caveat(&result, CaveatKind::Repeated)), (Verdict::Passed, vec!["later.yaml".into()]));
    assert_eq!(result.criteria.iter().map(|it| it.status).collect::<Vec<_>>(), [Coverage::Passed; 3]);
    let report = RunReport::read(&trace_file).unwrap();
    assert_eq!((report.status, report.totals.passed, report.caveats), (Status::Passed, 3, result.caveats.clone()));
}

#[tokio::test]
async fn a_test_that_nobody_asked_for_is_skipped_and_a_skip_wipes_out_no_failure() {
    let (tck, _) = kit("skipping", json!({}));
    let mut options = options(&[false, true]);
    options.inputs.insert("skip_tests".into(), "first.yaml".into());
    let session = open(&tck, options).await;
    session.run_test("first").await.unwrap();
    assert_eq!(verdicts(&session.run_scheduled().await), ["last PASSED"]);

    let result = session.close().await;
    assert_eq!(verdicts(&result.tests), ["first FAILED", "later SKIPPED", "last PASSED"]);
    assert!(result.verdict == Verdict::Failed && caveat(&result, CaveatKind::Skipped) == ["later.yaml"]);
    let criteria: Vec<_> = result.criteria.iter().map(|it| it.status).collect();
    assert_eq!(criteria, [Coverage::Failed, Coverage::Passed, Coverage::Incomplete]);
}

#[tokio::test]
async fn no_test_is_played_until_the_preconditions_have_passed_once() {
    let (tck, _) = kit("preconditions", json!({"preconditions": asking("ready")}));
    let session = open(&tck, options(&[false, true, true, true, true])).await;
    assert_eq!(session.run_test("later").await.unwrap().verdict, Verdict::Skipped);
    assert_eq!(session.run_test("later").await.unwrap().verdict, Verdict::Passed);
    assert_eq!(verdicts(&session.run_scheduled().await), ["first PASSED", "last PASSED"]);
    assert_eq!(session.close().await.verdict, Verdict::Passed);
}

#[tokio::test]
async fn a_cancelled_session_plays_nothing_more() {
    let (tck, _) = kit("cancelled", json!({}));
    let session = open(&tck, options(&[true])).await;
    session.run_test("first").await.unwrap();
    session.controller().cancel();
    assert!(session.run_test("first").await.unwrap_err().0.contains("stopped"));
    assert_eq!(verdicts(&session.run_all().await), ["later SKIPPED", "last SKIPPED"]);
    assert_eq!(session.close().await.verdict, Verdict::Cancelled);
}

#[tokio::test]
async fn a_run_that_is_refused_or_recorded_does_not_open() {
    let (tck, folder) = kit("refused", json!({"infrastructure": {"sut": {"dtr": {"required": true}}}}));
    let refusal = tck.prepare(options(&[])).unwrap().open(Vec::new()).await.err().unwrap();
    assert!(refusal.0.contains("sut.dtr.base_url"), "{refusal}");
    let (run, _) = tck.prepare_with_evidence(options(&[]), &EvidenceOptions::new(folder.join("run.evidence"))).unwrap();
    assert!(run.open(Vec::new()).await.err().unwrap().0.contains("no evidence"));
}

/// `first` opens a mock whose reply checks the call, and `later` calls it wrongly.
fn kit_with_a_computed_reply(name: &str) -> Tck {
    let (_, folder) = kit(name, json!({}));
    let with = json!({"input": "value", "value": "b2s="});
    let check = json!({"uses": "validate/assert/equals", "with": with, "cac": ["S:1:first"]});
    let encode = json!({"uses": "util/base64", "with": {"input": "${{ *.request.body }}"}, "validate": [check]});
    let mock = json!({"uses": "labs/mock/api/dynamic", "with": {"path": "/note", "public": true, "process": [encode]}});
    let url = "http://localhost:${{ env.port }}/runs/${{ execution.id }}/note";
    let call = json!({"uses": "http/http_request", "with": {"method": "POST", "url": url, "body": "wrong"}});
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    for (id, step) in [("first", mock), ("later", call)] {
        let file = folder.join(format!("tests/{id}.yaml"));
        let mut test: Value = serde_json::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
        test["execution"] = json!([step]);
        fs::write(file, test.to_string().replace("${{ env.port }}", &port.to_string())).unwrap();
    }
    let mut settings = Settings::default();
    settings.server_port.set(port);
    Lab::new(settings).unwrap().load(&folder, &LoadOptions::default()).unwrap()
}

#[tokio::test]
async fn what_a_mock_has_found_belongs_to_the_test_that_opened_it() {
    for (repeated, status) in [("last", Coverage::Failed), ("first", Coverage::Incomplete)] {
        let mut options = options(&[true, true]);
        options.inputs.insert("skip_tests".into(), "first.yaml".into());
        let session = open(&kit_with_a_computed_reply(repeated), options).await;
        for test in ["first", "later", "last", repeated] {
            session.run_test(test).await.unwrap();
        }
        let result = session.close().await;
        assert_eq!((result.criteria[0].status, caveat(&result, CaveatKind::Skipped)), (status, vec![]), "{repeated}");
    }
}
