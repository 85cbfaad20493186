use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use testlab_contract::HANDLE_PREFIX;
use testlab_network::{Caller, Request};
use testlab_settings::Side;

use crate::support::*;

const KEY_NAME: &str = "infrastructure.engine.connector.api_key";

fn keyed(url: String, value: &str) -> Request {
    request("GET", url, &[("x-api-key", value)], None)
}

#[tokio::test]
async fn the_wire_gets_the_credential_and_the_record_its_handle() {
    let edc = Server::ok().await;
    let run = Setup::open().engine(&edc).start();
    let token = format!("Bearer {}", run.network.vault().seal("edr_token", "token-1", &edc.url("/public")));
    let key = run.engine_key();
    run.send(STEP, request("GET", edc.url("/"), &[("x-api-key", &key), ("Authorization", &token)], None))
        .await
        .unwrap();

    let seen = &edc.seen()[0];
    assert_eq!((seen.header("x-api-key"), seen.header("authorization")), (Some(ENGINE_KEY), Some("Bearer token-1")));
    assert_eq!(run.exchanges()[0].headers, [("x-api-key".to_owned(), key), ("Authorization".to_owned(), token)]);
    assert_eq!(run.masker.text(&format!("{ENGINE_KEY} token-1")), "*** ***");
}

#[tokio::test]
async fn a_handle_goes_to_no_other_origin() {
    let (edc, other) = (Server::ok().await, Server::ok().await);
    let run = Setup::open().engine(&edc).start();
    let failure =
        failure(run.send(CONNECTOR_STEP, keyed(other.url("/"), &run.engine_key())).await, "CREDENTIAL_ORIGIN_MISMATCH");
    let context = json!({"credential": KEY_NAME, "allowed": [edc.url("")], "target": other.url("")});
    assert_eq!((failure.context.as_deref(), other.connections()), (Some(&context), 0));
}

#[tokio::test]
async fn a_withheld_key_is_for_connector_steps_only() {
    let edc = Server::ok().await;
    let mut setup = Setup::open().engine(&edc);
    setup.settings.credential_release = vec![Side::Sut];
    let run = setup.start();
    let failure = failure(run.send(STEP, keyed(edc.url("/"), &run.engine_key())).await, "CREDENTIAL_NOT_RELEASED");
    assert_eq!((failure.context.as_deref(), edc.connections()), (Some(&json!({"credential": KEY_NAME})), 0));
    assert_eq!(run.send(CONNECTOR_STEP, keyed(edc.url("/"), &run.engine_key())).await.unwrap().status, 200);
}

#[tokio::test]
async fn a_handle_anywhere_but_in_a_whole_header_is_misuse() {
    let edc = Server::ok().await;
    let run = Setup::open().engine(&edc).start();
    let key = run.engine_key();
    let requests = [
        keyed(edc.url("/"), &format!("Basic {key}")),
        keyed(edc.url("/"), &format!("{HANDLE_PREFIX}{}", "0".repeat(32))),
        Request::get(edc.url(&format!("/?key={key}"))),
        request("PUT", edc.url("/"), &[], Some(&json!({"key": key}).to_string())),
    ];
    for request in requests {
        failure(run.send(STEP, request).await, "CREDENTIAL_MISUSE");
    }
    assert_eq!(edc.connections(), 0);
}

#[tokio::test]
async fn a_request_with_a_credential_follows_no_redirect() {
    let edc = Server::redirecting(307, "/elsewhere".to_owned()).await;
    let run = Setup::open().engine(&edc).start();
    assert_eq!(run.send(STEP, keyed(edc.url("/"), &run.engine_key())).await.unwrap().status, 307);
    assert_eq!(edc.seen().len(), 1);
}

#[tokio::test]
async fn echoes_never_reach_a_component() {
    let edc = Server::answering(|seen| {
        let key = seen.header("x-api-key").unwrap();
        let escaped: String = url::form_urlencoded::byte_serialize(key.as_bytes()).collect();
        reply(200, &[("X-Echo", key)], format!("{key} {escaped} {}", BASE64_STANDARD.encode(key)))
    })
    .await;
    let run = Setup::open().engine(&edc).allow("engine.connector").start();
    let (grant, key) = (run.grant(&["engine.connector"]), run.engine_key());
    let headers = [("x-api-key", key.as_str()), ("Accept-Encoding", "br")];

    let reply = run.send(Caller::Component(&grant), request("GET", edc.url("/"), &headers, None)).await.unwrap();
    assert_eq!((reply.header("x-echo"), &*reply.decoded()), (Some("***"), &json!("*** *** ***")));
    assert_eq!(edc.seen()[0].header("accept-encoding"), Some("gzip"));

    let in_pieces = request("GET", edc.url("/"), &[("x-api-key", &key), ("Range", "bytes=0-2")], None);
    assert_denied(run.send(Caller::Component(&grant), in_pieces).await, "whole body");
    assert_eq!(run.send(STEP, keyed(edc.url("/"), &key)).await.unwrap().header("x-echo"), Some(ENGINE_KEY));
}

#[test]
fn echoes_are_taken_out_of_values_and_handles_stay() {
    let run = Setup::open().start();
    let vault = run.network.vault();
    let handle = vault.seal("edr_token", "handle", "http://plane.test");
    let clean = json!({"token": handle, "list": [1, null]});
    assert!(matches!(vault.scrub(&clean), Cow::Borrowed(_)));

    vault.seal("pin", "90817263", "http://plane.test");
    let echoing = json!({"90817263": [90817263, "pin=90817263", true], "token": handle});
    assert_eq!(*vault.scrub(&echoing), json!({"***": ["***", "pin=***", true], "token": handle}));
}

#[test]
fn sealing_the_same_token_again_gives_the_same_handle() {
    let run = Setup::open().start();
    let seal = |url| run.network.vault().seal("edr_token", "token-1", url);
    assert_eq!(seal("http://plane.test/a"), seal("http://plane.test:80/b"));
    assert_ne!(seal("http://plane.test"), seal("http://other.test"));
    assert!(run.network.vault().handle(&seal("http://plane.test")).unwrap().is_token);
}
