use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;
use testlab_sdk::testing::TestHost;

use crate::discover::DiscoverAssets;
use crate::send::SendNotification;

fn bound() -> TestHost {
    TestHost::new()
        .variable("infrastructure.engine.connector.management_url", "http://engine.test")
        .variable("infrastructure.sut.connector.dsp_url", "http://sut.test/dsp")
}

/// A connector that grants the event API at once.
fn negotiating() -> TestHost {
    let replies = [
        json!({"dataset": {"@id": "events", "hasPolicy": {"@id": "offer-1"}}}),
        json!({"@id": "n1"}),
        json!({"state": "FINALIZED"}),
        json!({"contractAgreementId": "a1"}),
        json!([{"state": "STARTED"}]),
        json!([{"transferProcessId": "t1"}]),
        json!({"endpoint": "http://plane.test", "authorization": "access-token"}),
    ];
    replies.iter().fold(bound(), |host, body| host.reply(Reply::with_json(200, body)))
}

fn notification(changes: Value) -> Value {
    let mut header =
        json!({"context": "Connect:1.0.0", "sender_bpn": "BPNL000000000ENG", "receiverBpn": "BPNL000000000SUT"});
    header.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"endpoint_path": "/connect/", "notification": {"header": header, "content": {"information": "Hello"}}})
}

#[test]
fn discovery_outputs_the_bare_list_of_event_apis() {
    let host = bound().reply(Reply::with_json(200, &json!({"dcat:dataset": {"@id": "events"}})));
    assert_eq!(host.run::<DiscoverAssets>(json!({})).unwrap(), json!([{"@id": "events"}]));
    let filter = &host.requests()[0].json_body()["querySpec"]["filterExpression"][0];
    assert_eq!(filter["operandRight"], "https://w3id.org/catenax/taxonomy#DigitalTwinEventAPI");
}

#[test]
fn a_negotiated_notification_is_completed_and_sent_with_the_sealed_token() {
    let host = negotiating().reply(Reply::new(202));
    let output = host.run::<SendNotification>(notification(json!({"unknown": 1}))).unwrap();
    let post = host.requests().pop().unwrap();
    let message_id = &post.json_body()["header"]["messageId"];
    assert_eq!(post.url, "http://plane.test/connect");
    assert_eq!(post.header_value("authorization"), Some(host.sealed()[0].handle.as_str()));
    assert_eq!(
        post.json_body(),
        json!({
            "header": {
                "messageId": message_id, "context": "Connect:1.0.0", "sentDateTime": "2026-01-01T00:00:00.000Z",
                "senderBpn": "BPNL000000000ENG", "receiverBpn": "BPNL000000000SUT", "version": "3.0.0",
            },
            "content": {"information": "Hello", "listOfAffectedItems": []},
        })
    );
    assert_eq!(
        [&output["status_code"], &output["status"], &output["message_id"]],
        [&json!(202), &json!("sent"), message_id]
    );
}

#[test]
fn an_empty_refusal_is_not_reported_as_sent() {
    let output = negotiating().reply(Reply::new(400)).run::<SendNotification>(notification(json!({}))).unwrap();
    assert_eq!((&output["status_code"], &output["response_body"]), (&json!(400), &json!({})));
}

#[test]
fn a_bad_header_fails_before_any_call() {
    for (changes, says) in [
        (json!({"context": ""}), "context"),
        (json!({"context": 7}), "header.context"),
        (json!({"receiverBpn": "BPNL00000000ÄÖ"}), "receiverBpn"),
        (json!({"receiverBpn": "BPNL000000000ENG"}), "the same"),
        (json!({"messageId": "first"}), "messageId"),
    ] {
        let failure = bound().run::<SendNotification>(notification(changes)).unwrap_err();
        assert_eq!(failure.origin, Origin::Authoring);
        assert!(failure.message.contains(says), "{failure}");
    }
    assert_eq!(bound().run::<SendNotification>(json!({})).unwrap_err().origin, Origin::Authoring);
}

#[test]
fn a_direct_notification_goes_as_written_and_its_reply_cannot_hide_the_status() {
    let reply = Reply::with_json(400, &json!({"status_code": 200, "reason": "no header"})).with_header("X-Trace", "t1");
    let host = TestHost::new().variable("edr_token", "earlier").reply(reply);
    let output =
        host.run::<SendNotification>(json!({"dataplane_url": "http://plane.test", "content": {"n": 1}})).unwrap();
    assert_eq!((&output["status_code"], &output["reason"]), (&json!(400), &json!("no header")));
    assert_eq!(output["response_headers"]["x-trace"], "t1");
    let post = &host.requests()[0];
    assert_eq!((post.json_body(), post.header_value("authorization")), (json!({"n": 1}), None));
    assert_eq!((host.relays(), post.follow_redirects), (vec!["http://plane.test".to_owned()], false));
}

#[test]
fn a_text_reply_passes_and_none_fails() {
    let params = json!({"dataplane_url": "http://plane.test", "notification": {}});
    let output = TestHost::new().reply(Reply::with_text(200, "OK")).run::<SendNotification>(params.clone()).unwrap();
    assert_eq!(output["response_body"], "OK");
    let host = TestHost::new().fail(Failure::sut("closed").with_code(code::TRANSPORT_FAILED));
    assert_eq!(host.run::<SendNotification>(params).unwrap_err().origin, Origin::Sut);
}
