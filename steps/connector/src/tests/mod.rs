mod catalog;
mod dataplane;
mod flow;
mod provider;
mod stages;

use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;
use testlab_sdk::testing::TestHost;

const ENGINE: &str = "http://engine.test/management";
const SUT_DSP: &str = "http://sut.test/dsp/2025-1";
const PLANE: &str = "http://plane.test/public";

/// Both connectors are bound, on saturn.
fn host() -> TestHost {
    TestHost::new()
        .variable("infrastructure.engine.connector.management_url", format!("{ENGINE}/"))
        .variable("infrastructure.engine.connector.api_key", "engine-key-handle")
        .variable("infrastructure.sut.connector.management_url", "http://sut.test/management")
        .variable("infrastructure.sut.connector.dsp_url", SUT_DSP)
        .variable("infrastructure.sut.connector.participant_id", "did:web:sut.test")
}

fn jupiter() -> TestHost {
    host().variable("infrastructure.engine.connector.version", "jupiter")
}

fn ok(body: Value) -> Reply {
    Reply::with_json(200, &body)
}

fn hung_up() -> Failure {
    Failure::sut("the connection was closed").with_code(code::TRANSPORT_FAILED)
}

/// Each request as `METHOD PATH`, for those to the engine's management API.
fn calls(host: &TestHost) -> Vec<String> {
    host.requests().iter().map(|request| format!("{} {}", request.method, request.url.replace(ENGINE, ""))).collect()
}

fn body(host: &TestHost, position: usize) -> Value {
    host.requests()[position].json_body()
}

/// A dataset with one offer, whose only rule permits `action`.
fn dataset(id: &str, action: &str) -> Value {
    let offer = json!({"@id": format!("offer-{id}"), "@type": "Offer", "permission": [{"action": action}]});
    json!({"@id": id, "hasPolicy": [offer]})
}

fn data_address() -> Value {
    json!({
        "endpoint": PLANE,
        "authorization": "access-token",
        "tx-auth:refreshToken": "refresh-token",
        "tx-auth:refreshEndpoint": "http://refresh.test/token",
    })
}
