use std::time::Duration;

use serde_json::json;
use testlab_contract::Origin;

use crate::support::*;

#[tokio::test]
async fn a_call_ends_the_wait() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    let mut wait = run.wait("post", "/hook", 1e300).unwrap();
    let calling = lab.request("POST /runs/a/hook?a=1&a=b+c").header("X-Ref", "7").body("[1]").send();
    let arrival = tokio::join!(wait.arrival(), calling).0.unwrap();

    assert_eq!((arrival.call.path.as_str(), &*arrival.call.body), ("/hook", &json!([1])));
    assert_eq!(arrival.call.query, [("a".to_owned(), "1".to_owned()), ("a".to_owned(), "b c".to_owned())]);
    assert!(arrival.call.headers.contains(&("x-ref".to_owned(), "7".to_owned())));
    assert_eq!((arrival.response.status, wait.refusal(&arrival)), (200, None));
}

#[tokio::test]
async fn the_first_early_call_is_kept_and_after_a_wait_the_latest() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    for (bodies, kept) in [(["1", "2"], 1), (["3", "4"], 4)] {
        for body in bodies {
            lab.post("/hook", body).await;
        }
        assert_eq!(*next_call(&run).await.body, kept);
    }
}

#[tokio::test]
async fn a_call_right_behind_the_one_that_ends_a_wait_is_kept() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    let mut wait = run.wait("POST", "/hook", 30.0).unwrap();
    lab.post("/hook", "1").await;
    lab.post("/hook", "2").await;
    assert_eq!(*wait.arrival().await.unwrap().call.body, 1);
    drop(wait);
    assert_eq!(*next_call(&run).await.body, 2);
}

#[tokio::test]
async fn registering_again_forgets_the_kept_call() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    lab.post("/hook", "1").await;
    run.register(hook()).unwrap();
    lab.post("/hook", "2").await;
    assert_eq!(*next_call(&run).await.body, 2);
}

#[tokio::test]
async fn a_refused_call_fails_an_open_wait() {
    let lab = Lab::start();
    let run = lab.run("a", keyed_hook());
    let calls = [
        ("POST /runs/a/hook", None, "lacks the header"),
        ("PUT /runs/a/hook", None, "method PUT"),
        ("PUT /hook", None, "method PUT"),
        ("POST /runs/a/other", Some(run.key()), "POST /other"),
        ("POST /other", Some(run.key()), "POST /other"),
    ];
    for (line, key, reason) in calls {
        let mut wait = run.wait("POST", "/hook", 30.0).unwrap();
        lab.status(line, key).await;
        let arrival = wait.arrival().await.unwrap();
        let failure = wait.refusal(&arrival).unwrap();
        assert!(failure.code == "MOCK_CALL_REFUSED" && failure.message.contains(reason), "{failure}");
        assert_eq!(failure.context.unwrap()["expected"], json!({"method": "POST", "path": "/hook"}));
    }
}

#[tokio::test]
async fn an_early_refusal_or_an_unrelated_call_leaves_the_wait_alone() {
    let lab = Lab::start();
    let run = lab.run("a", keyed_hook());
    let _other = lab.run("b", keyed_hook());
    lab.status("POST /runs/a/hook", None).await;
    let mut wait = run.wait("POST", "/hook", 30.0).unwrap();
    for line in ["GET /runs/a/favicon.ico", "PUT /hook", "POST /runs/b/hook"] {
        lab.status(line, None).await;
    }
    lab.status("POST /runs/a/hook", Some(run.key())).await;
    assert_eq!(wait.arrival().await.unwrap().refused, None);
}

#[tokio::test]
async fn a_timeout_blames_the_caller_and_counts_refusals_between_waits() {
    let lab = Lab::start();
    let run = lab.run("a", keyed_hook());
    let time_out = async || run.wait("POST", "/hook", 0.01).unwrap().arrival().await.unwrap_err();
    let failure = time_out().await;
    assert!(failure.origin == Origin::Sut && failure.message.contains("POST /hook"), "{failure}");

    lab.status("POST /hook", Some("wrong")).await;
    assert!(time_out().await.message.contains("were refused: 1"));
}

#[tokio::test]
async fn a_suspended_wait_stops_its_clock_and_misses_nothing() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    let mut wait = run.wait("POST", "/hook", 30.0).unwrap();
    assert!(tokio::time::timeout(Duration::from_millis(20), wait.arrival()).await.is_err());
    let waited = wait.waited();
    assert!(waited > Duration::ZERO && wait.remaining() + waited == Duration::from_secs(30));

    lab.post("/hook", "1").await;
    assert_eq!(wait.waited(), waited);
    assert_eq!(*wait.arrival().await.unwrap().call.body, 1);
}

#[tokio::test]
async fn a_wait_needs_a_mock_and_a_timeout() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    assert!(run.wait("GET", "/hook", 1.0).err().unwrap().message.contains("no mock GET /hook"));
    assert!(run.wait("POST", "/hook", 0.0).err().unwrap().message.contains("above 0"));
}
