use testlab_sdk::http::{Reply, Request};
use testlab_sdk::testing::TestHost;

use super::*;

fn sent(with: Value) -> Request {
    let host = TestHost::new().reply(Reply::new(204));
    host.run::<HttpRequest>(with).unwrap();
    host.requests().remove(0)
}

#[test]
fn the_output_is_the_body_of_any_status_and_never_enters_the_step() {
    let host = TestHost::new().reply(Reply::with_json(404, &json!({"error": "gone"})));
    assert_eq!(host.run::<HttpRequest>(json!({"url": "http://sut/a"})).unwrap(), json!({"error": "gone"}));
    assert_eq!(host.requests(), [Request::get("http://sut/a").discard_body()]);
}

#[test]
fn a_transport_failure_fails_the_step() {
    let failure = Failure::sut("refused").with_code(code::TRANSPORT_FAILED);
    assert_eq!(TestHost::new().fail(failure.clone()).run::<HttpRequest>(json!({"url": "http://sut"})), Err(failure));
}

#[test]
fn text_is_sent_as_it_is_and_other_values_as_json() {
    for (body, wire, content_type) in [
        (json!(null), "", None),
        (json!("{\"ä\": 1}"), "{\"ä\": 1}", None),
        (json!({"ä": [1.0]}), "{\"ä\":[1.0]}", Some("application/json")),
        (json!(false), "false", Some("application/json")),
    ] {
        let request = sent(json!({"url": "http://sut", "method": "put", "body": body, "headers": null}));
        assert_eq!((&*request.method, &*request.text_body()), ("PUT", wire));
        assert_eq!(request.header_value("content-type"), content_type);
    }
}

#[test]
fn the_tests_content_type_wins() {
    let request = sent(json!({"url": "http://sut", "body": {}, "headers": {"CONTENT-type": "application/ld+json"}}));
    assert_eq!(request.headers, [("CONTENT-type".into(), "application/ld+json".into())]);
}

#[test]
fn query_params_replace_the_query_unless_empty() {
    let url = "http://sut/a?old=1#part";
    assert_eq!(sent(json!({"url": url, "query_params": {}})).url, url);
    assert_eq!(
        sent(json!({"url": url, "query_params": {"q": "a&b ö", "e": ""}})).url,
        "http://sut/a?q=a%26b+%C3%B6&e="
    );
}

#[test]
fn a_service_completes_a_path_and_lends_its_credentials() {
    let service = json!({"name": "twins", "class": "dtr", "base_url": "http://dtr/api/"});
    let request = sent(json!({"url": "/shells", "service": service, "timeout": 2.5}));
    assert_eq!(request, Request::get("http://dtr/api/shells").service("twins").timeout(Seconds(2.5)).discard_body());
    assert_eq!(sent(json!({"url": "http://dtr/other", "service": service})).url, "http://dtr/other");
}
