use testlab_mocks::Route;

use crate::support::*;

#[tokio::test]
async fn a_mock_answers_only_its_method_and_path_with_the_key() {
    let lab = Lab::start();
    let run = lab.run("a", keyed_hook());
    let key = Some(run.key());
    assert_eq!(lab.status("POST /runs/a/hook?x=1", key).await, 200);
    assert_eq!(lab.status("POST /runs/a/hook", None).await, 401);
    assert_eq!(lab.status("POST /runs/a/hook", Some("wrong")).await, 401);
    for line in ["GET /runs/a/hook", "POST /runs/a/hook/", "POST /runs/b/hook", "POST /runs/a", "GET /testlab/packages"]
    {
        assert_eq!(lab.status(line, key).await, 404, "{line}");
    }
}

#[tokio::test]
async fn the_prefix_may_be_left_out_while_the_run_is_clear() {
    let lab = Lab::start();
    let first = lab.run("a", keyed_hook());
    assert_eq!(lab.status("POST /hook", None).await, 401);

    let second = lab.run("b", keyed_hook());
    assert_eq!(lab.status("POST /hook", None).await, 409);
    assert_eq!(lab.status("POST /runs/a/hook", Some(second.key())).await, 401);
    assert_eq!(lab.status("POST /hook?for=b", Some(second.key())).await, 200);
    assert_eq!(next_call(&second).await.query, [("for".to_owned(), "b".to_owned())]);
    assert!(first.wait("POST", "/hook", 0.01).unwrap().arrival().await.is_err());
}

#[tokio::test]
async fn any_method_and_any_spelling_of_the_path_is_served() {
    let lab = Lab::start();
    let run = lab.run("a", Route { method: "PATCH".to_owned(), path: "/callbacks/ü:x".to_owned(), ..hook() });
    run.register(Route { method: "HEAD".to_owned(), path: "/a%20b".to_owned(), ..hook() }).unwrap();
    for line in ["PATCH /runs/a/callbacks/ü%3Ax", "PATCH /testlab/callbacks/ü:x", "HEAD /a b"] {
        assert_eq!(lab.status(line, None).await, 200, "{line}");
    }
}

#[tokio::test]
async fn a_held_or_ended_run_answers_404() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    run.set_held(true);
    assert_eq!(lab.post("/runs/a/hook", "1").await.0, 404);
    run.set_held(false);
    assert_eq!(lab.post("/runs/a/hook", "2").await.0, 200);
    assert_eq!(*next_call(&run).await.body, 2);
    drop(run);
    assert_eq!(lab.post("/runs/a/hook", "3").await.0, 404);
}

#[tokio::test]
async fn an_address_has_the_runs_prefix_once() {
    let lab = Lab::start();
    let run = lab.hub.open_run("a", "https://lab.test/gate/").unwrap();
    let address = run.register(keyed_hook()).unwrap();
    assert_eq!((address.url.as_str(), address.key.len()), ("https://lab.test/gate/runs/a/hook", 64));
    assert_eq!(run.find("POST", "/hook"), Some(address));
    assert_eq!(run.register(hook()).unwrap().key, "");
    assert_eq!(lab.hub.open_run("b", "https://lab.test/b").unwrap().base_url(), "https://lab.test/b");
    assert!(lab.hub.open_run("a", "https://lab.test").is_err());
}

#[tokio::test]
async fn lanes_have_their_own_mocks_and_end_with_the_run() {
    let lab = Lab::start();
    let run = lab.hub.open_run("a", &lab.origin()).unwrap();
    let (first, second) = (run.lane(1), run.lane(2));
    let address = first.register(keyed_hook()).unwrap();
    assert_eq!((address.url, &*address.key), (format!("{}/runs/a/tests/1/hook", lab.origin()), run.key()));
    for line in ["POST /hook", "POST /runs/a/hook"] {
        assert_eq!(lab.status(line, Some(run.key())).await, 200, "{line}");
    }

    second.register(hook()).unwrap();
    assert_eq!((lab.post("/hook", "").await.0, lab.post("/runs/a/hook", "").await.0), (409, 409));
    first.set_held(true);
    assert_eq!(lab.post("/runs/a/tests/2/hook", "2").await.0, 200);
    assert_eq!(*next_call(&second).await.body, 2);

    drop(first);
    assert_eq!(lab.post("/runs/a/hook", "").await.0, 200);
    drop(run);
    assert_eq!(lab.post("/runs/a/tests/2/hook", "").await.0, 404);
}

#[tokio::test]
async fn a_lane_has_the_runs_mocks_until_it_opens_its_own() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    let lane = run.lane(1);
    assert_eq!(lane.find("POST", "/hook"), run.find("POST", "/hook"));
    for path in ["/runs/a/hook", "/runs/a/tests/1/hook"] {
        lab.post(path, "1").await;
        assert_eq!(*next_call(&lane).await.body, 1);
    }
    lane.set_held(true);
    assert_eq!(lab.post("/runs/a/hook", "").await.0, 404);
    lane.set_held(false);

    lane.register(hook()).unwrap();
    lab.post("/runs/a/hook", "2").await;
    assert_eq!(*next_call(&lane).await.body, 2);
    for line in ["PUT /runs/a/hook", "PUT /hook"] {
        let mut wait = lane.wait("POST", "/hook", 30.0).unwrap();
        lab.status(line, None).await;
        assert!(wait.arrival().await.unwrap().refused.is_some(), "{line}");
    }
}
