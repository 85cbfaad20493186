use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;
use testlab_sdk::testing::TestHost;

use crate::connector::{TryEngine, TrySut};
use crate::leftovers::{ListLeftovers, RemoveLeftovers};
use crate::registry::TryRegistry;

const MANAGEMENT: &str = "http://engine.test/management";

fn ok(body: Value) -> Result<Reply> {
    Ok(Reply::with_json(200, &body))
}

/// Two saturn connectors and a registry, which know themselves as `did:web:engine` and `did:web:sut`.
fn services(request: &Request) -> Result<Reply> {
    let body = request.body.as_ref().map(|_| request.json_body()).unwrap_or_default();
    match request.url.strip_prefix(MANAGEMENT) {
        Some(_) if request.header_value("x-api-key") != Some("key") => Ok(Reply::new(401)),
        Some("/v3/assets/request") => ok(json!([])),
        Some("/v3/contractagreements/request") => {
            ok(json!([{"consumerId": "did:web:engine", "providerId": "did:web:sut"}]))
        }
        Some("/v3/catalog/request") => match body["counterPartyAddress"].as_str().unwrap() {
            "http://sut.test/dsp/2025-1" => ok(json!({"participantId": "did:web:sut"})),
            "http://inside.test/dsp/2025-1" => ok(json!({"participantId": "did:web:sut"})),
            "http://engine.test/dsp/2025-1" => ok(json!({"participantId": "did:web:engine"})),
            _ => Ok(Reply::new(502)),
        },
        _ => match &*request.url {
            "http://sut.test/dsp/.well-known/dspace-version" | "http://engine.test/dsp/.well-known/dspace-version" => {
                ok(json!({"protocolVersions": [{"version": "2025-1", "path": "/2025-1"}]}))
            }
            "http://old.test/dsp/.well-known/dspace-version" => {
                ok(json!({"protocolVersions": [{"version": "v0.8", "path": "/"}]}))
            }
            "http://dtr.test/api/v3/shell-descriptors?limit=1" => ok(json!({"result": []})),
            url if url.contains("closed.test") || url.contains("inside.test") => {
                Err(Failure::sut("no connection").with_code(code::TRANSPORT_FAILED))
            }
            _ => Ok(Reply::new(404)),
        },
    }
}

fn bound(changes: &[(&str, &str)]) -> TestHost {
    let sound = [
        ("engine.connector.management_url", MANAGEMENT),
        ("engine.connector.api_key", "key"),
        ("engine.connector.version", "saturn"),
        ("engine.connector.participant_id", "did:web:engine"),
        ("sut.connector.version", "saturn"),
        ("sut.connector.dsp_url", "http://sut.test/dsp/2025-1"),
        ("sut.connector.participant_id", "did:web:sut"),
        ("sut.dtr.base_url", "http://dtr.test/api/v3"),
    ];
    let set = |host: TestHost, (name, value): &(&str, &str)| host.variable(&format!("infrastructure.{name}"), *value);
    sound.iter().chain(changes).fold(TestHost::new(), set).on_request(services)
}

/// Each finding that is not `ok`, as `STATUS SETTING: REMEDY`.
fn remarks(changes: &[(&str, &str)]) -> Vec<String> {
    let host = bound(changes);
    let outputs = [
        host.run::<TryEngine>(json!({})),
        host.run::<TrySut>(json!({})),
        host.run::<TryRegistry>(json!({"binding": "sut.dtr"})),
    ];
    assert!(host.requests().iter().all(|it| it.method == "GET" || it.url.ends_with("/request")));
    let findings = outputs.into_iter().flat_map(|output| output.unwrap()["findings"].as_array().unwrap().clone());
    let line = |it: Value| format!("{} {}: {}", it["status"], it["setting"], it["remedy"]).replace('"', "");
    findings.filter(|it| it["status"] != "ok").map(line).collect()
}

#[test]
fn sound_bindings_draw_no_remark() {
    assert_eq!(remarks(&[]), [""; 0]);
    assert_eq!(remarks(&[("engine.connector.dsp_url", "http://engine.test/dsp/2025-1")]), [""; 0]);
    assert_eq!(remarks(&[("sut.connector.dsp_url", "http://inside.test/dsp/2025-1")]), [""; 0]);
}

#[test]
fn each_mistake_is_one_fault_that_names_its_setting() {
    for (field, value, setting, remedy) in [
        ("engine.connector.api_key", "other", "", "give the connector's key"),
        ("engine.connector.management_url", "http://engine.test", "", "write http://engine.test/management"),
        ("engine.connector.management_url", "http://closed.test", "", "start the service"),
        ("engine.connector.participant_id", "did:web:other", "", "edc.participant.id"),
        ("engine.connector.version", "neptune", "", "write saturn or jupiter"),
        ("sut.connector.dsp_url", "http://closed.test/dsp", "", "start the service"),
        ("sut.connector.dsp_url", "http://sut.test/dsp", "", "write http://sut.test/dsp/2025-1"),
        ("sut.connector.dsp_url", "http://sut.test/elsewhere", "", "with its path"),
        ("sut.connector.dsp_url", "http://old.test/dsp", "sut.connector.version", "version: jupiter"),
        ("sut.connector.dsp_url", "http://engine.test/dsp/2025-1", "", "of the system under test"),
        ("sut.connector.participant_id", "BPNL1", "", "write did:web:sut"),
        ("sut.dtr.base_url", "http://dtr.test/registry", "", "write http://dtr.test"),
    ] {
        let mut faults = remarks(&[(field, value)]);
        faults.retain(|line| line.starts_with("fault"));
        let named = format!("fault infrastructure.{}:", if setting.is_empty() { field } else { setting });
        assert!(matches!(&faults[..], [one] if one.starts_with(&named) && one.contains(remedy)), "{value}: {faults:?}");
    }
}

#[test]
fn leftovers_are_what_has_a_prefix_and_can_be_removed() {
    let host = bound(&[]).on_request(|request| {
        let ids = |ids: &[&str]| ids.iter().map(|id| json!({"@id": id, "createdAt": 7})).collect();
        ok(match request.url.strip_prefix(MANAGEMENT).unwrap() {
            "/v3/assets/request" => ids(&["testlab:r:free", "testlab:r:sold", "production"]),
            "/v3/policydefinitions/request" => ids(&["testlab:r:50%41", "testlab-terms", "testlab:my own:terms"]),
            "/v3/contractdefinitions/request" => ids(&["testlab:r:offer"]),
            "/v3/contractagreements/retirements/request" => json!([{"agreementId": "retired"}]),
            _ => json!([
                {"@id": "live", "assetId": "testlab:r:sold"},
                {"@id": "retired", "assetId": "testlab:r:sold"},
                {"@id": "bought", "assetId": "testlab:r:anothers"},
                {"@id": "real", "assetId": "production"},
            ]),
        })
    });
    let leftovers = host.run::<ListLeftovers>(json!({"side": "engine"})).unwrap()["leftovers"].take();
    let ids: Vec<_> = leftovers.as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["testlab:r:offer", "live", "testlab:r:50%41", "testlab:r:free"]);

    let kept = host.run::<RemoveLeftovers>(json!({"side": "engine", "runs": ["r"]})).unwrap();
    assert_eq!(kept["leftovers"], leftovers, "this connector says yes, and removes nothing");
    let changes = host.requests().into_iter().filter(|request| !request.url.ends_with("/request"));
    let changes: Vec<_> = changes.map(|request| request.url.replace(MANAGEMENT, "")).collect();
    assert_eq!(changes[1..3], ["/v3/contractagreements/retirements", "/v3/policydefinitions/testlab:r:50%2541"]);
}
