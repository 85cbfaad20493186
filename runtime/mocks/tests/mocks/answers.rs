use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use testlab_contract::Failure;
use testlab_mocks::{MockReply, Responder, Route};

use crate::support::*;

fn fixed(status: u16, header: (&str, &str), body: Value) -> Route {
    let headers = vec![(header.0.to_owned(), header.1.to_owned())];
    Route { responder: Responder::Fixed(MockReply { status, headers, body }), ..hook() }
}

#[tokio::test]
async fn text_is_sent_as_text_only_under_a_type_that_is_not_json() {
    let lab = Lab::start();
    let cases = [(("Content-Type", "text/xml"), "<a/>"), (("Content-Length", "1"), r#""<a/>""#)];
    for (header, sent) in cases {
        let _run = lab.run("a", fixed(201, header, json!("<a/>")));
        let response = lab.request("POST /hook").send().await.unwrap();
        assert_eq!(response.status(), 201);
        assert_eq!(response.headers()["content-security-policy"], "sandbox");
        assert_eq!(response.text().await.unwrap(), sent);
    }
}

#[tokio::test]
async fn a_route_that_is_not_valid_http_is_refused() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    let routes = [
        fixed(99, ("a", "1"), Value::Null),
        fixed(200, ("a b", "1"), Value::Null),
        fixed(200, ("a", "1\r\nb: 2"), Value::Null),
        Route { method: "GE T".to_owned(), ..hook() },
        Route { path: "/hook?x".to_owned(), ..hook() },
        Route { key_header: Some(String::new()), ..hook() },
        computed_hook(f64::NAN, async |_| Ok(reply(200, Value::Null))),
    ];
    for route in routes {
        assert_eq!(run.register(route).unwrap_err().code, "AUTHORING_ERROR");
    }
    assert_eq!(lab.status("POST /hook", None).await, 200);
}

#[tokio::test]
async fn a_body_is_json_or_text_and_bounded() {
    let lab = Lab::start();
    let _run = lab.run("a", computed_hook(30.0, async |call| Ok(reply(200, json!([*call.body])))));
    assert_eq!(lab.post("/hook", r#"{"a": 1}"#).await, (200, json!([{"a": 1}])));
    assert_eq!(lab.post("/hook", "a=1").await, (200, json!(["a=1"])));
    assert_eq!(lab.post("/hook", "").await, (200, json!([{}])));
    assert_eq!(lab.post("/hook", "x".repeat(MAX_BODY + 1)).await.0, 413);
}

#[tokio::test]
async fn a_failed_or_slow_answer_is_a_500_that_still_reaches_the_wait() {
    let lab = Lab::start();
    let failing = computed_hook(30.0, async |_| Err(Failure::authoring("no such word")));
    let slow = computed_hook(0.01, |_| std::future::pending());
    for (route, detail) in [(failing, "no such word"), (slow, "within 10ms")] {
        let run = lab.run("a", route);
        let (status, body) = lab.post("/hook", "7").await;
        assert!(status == 500 && body["detail"].as_str().unwrap().contains(detail), "{body}");
        assert_eq!(*next_call(&run).await.body, 7);
    }
}

#[tokio::test]
async fn a_stand_in_for_a_service_loses_no_update() {
    let lab = Lab::start();
    let count = Arc::new(AtomicU64::new(0));
    let state = count.clone();
    let counting = computed_hook(30.0, move |_| {
        let state = state.clone();
        async move {
            let before = state.load(Ordering::SeqCst);
            tokio::time::sleep(Duration::from_millis(10)).await;
            state.store(before + 1, Ordering::SeqCst);
            Ok(reply(200, Value::Null))
        }
    });
    let _run = lab.run("a", Route { listen: false, ..counting });
    tokio::join!(lab.post("/hook", ""), lab.post("/hook", ""), lab.post("/hook", ""));
    assert_eq!(count.load(Ordering::SeqCst), 3);
}

#[tokio::test]
async fn an_answer_may_register_a_mock_and_closing_frees_it() {
    let lab = Lab::start();
    let run = Arc::new(lab.run("a", hook()));
    let inner = run.clone();
    let registering = move |_| {
        let registered = inner.register(Route { path: "/new".to_owned(), ..hook() });
        std::future::ready(registered.map(|_| reply(201, Value::Null)))
    };
    run.register(computed_hook(30.0, registering)).unwrap();
    assert_eq!((lab.post("/hook", "").await.0, lab.post("/new", "").await.0), (201, 200));
    run.close();
    assert_eq!(Arc::strong_count(&run), 1);
}
