use super::*;
use crate::dataplane::DataPlaneRequest;

#[test]
fn the_last_data_plane_is_called_with_its_token_and_a_json_body() {
    let host = TestHost::new().variable("dataplane_url", format!("{PLANE}/")).variable("edr_token", "handle");
    let host = host.reply(Reply::with_json(404, &json!({"found": false})));
    let output = host.run::<DataPlaneRequest>(json!({"method": "put", "path": "/items?a=1", "body": "words"})).unwrap();
    assert_eq!(output, json!({"found": false}));
    assert_eq!(calls(&host), [format!("PUT {PLANE}/items?a=1")]);
    assert_eq!(host.requests()[0].header_value("authorization"), Some("handle"));
    assert_eq!(body(&host, 0), "words");
}

#[test]
fn an_empty_token_is_sent_and_a_header_replaces_the_token() {
    let host = TestHost::new().variable("edr_token", "handle").on_request(|_| Ok(Reply::new(401)));
    host.run::<DataPlaneRequest>(json!({"dataplane_url": PLANE, "edr_token": ""})).unwrap();
    host.run::<DataPlaneRequest>(json!({"dataplane_url": PLANE, "headers": {"authorization": "own"}})).unwrap();
    assert_eq!(host.requests()[0].header_value("authorization"), Some(""));
    assert_eq!(host.requests()[1].header_value("authorization"), Some("own"));
}

#[test]
fn a_data_address_gives_only_its_endpoint() {
    let host = TestHost::new().reply(Reply::new(200));
    host.run::<DataPlaneRequest>(json!({"dataplane_url": data_address()})).unwrap();
    assert_eq!(calls(&host), [format!("GET {PLANE}")]);
    assert_eq!(host.requests()[0].header_value("authorization"), Some(""));
}

#[test]
fn a_missing_url_is_the_authors_fault_and_a_hang_up_that_of_the_system_under_test() {
    for params in [json!({}), json!({"dataplane_url": {"type": "HttpData"}})] {
        assert_eq!(TestHost::new().run::<DataPlaneRequest>(params).unwrap_err().origin, Origin::Authoring);
    }
    let failure = TestHost::new().fail(hung_up()).run::<DataPlaneRequest>(json!({"dataplane_url": PLANE})).unwrap_err();
    assert_eq!(failure.origin, Origin::Sut);
}
