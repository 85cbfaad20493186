use testlab_sdk::mocks::{MockReply, Responder, Route};

use super::*;
use crate::health_check::HealthCheck;
use crate::provider::asset::{AssetWizard, CreateAsset};
use crate::provider::definition::CreateContractDefinition;
use crate::provider::delete::{DeleteAsset, DeleteContractDefinition};
use crate::provider::mock_asset::CreateMockAsset;
use crate::provider::offers::Offers;
use crate::provider::policy::{CreatePolicy, PolicyWizard};
use crate::provider::retire::{RetireAssetAgreements, RetireContractAgreement};

/// The engine's connector is the provider.
fn own_provider() -> TestHost {
    host().variable("infrastructure.engine.connector.name", "lab")
}

fn obliging() -> TestHost {
    own_provider().on_request(|request| Ok(Reply::new(if request.method == "DELETE" { 204 } else { 200 })))
}

#[test]
fn an_asset_config_becomes_a_request_whose_urls_pass_the_network_policy() {
    let host = obliging();
    let asset = json!({
        "name": "Brake Disc", "base_url": "http://backend.test", "dct_type": "urn:type", "semantic_id": "urn:model",
        "properties": {"dct:subject": "urn:subject"}, "headers": {"X-Tenant": "north"}, "context": {"ex": "urn:ex:"},
        "proxy_params": {"oauth2:tokenUrl": "http://login.test"}, "ignored": true,
    });
    let output = host.run::<CreateAsset>(json!({"asset": {"asset": asset}})).unwrap();
    assert_eq!(output["asset_id"], "testlab:run-1:brake-disc");
    let sent = body(&host, 0);
    assert_eq!(
        sent["properties"],
        json!({
            "dct:type": {"@id": "urn:type"}, "dct:subject": {"@id": "urn:subject"}, "cx-common:version": "3.0",
            "aas-semantics:semanticId": {"@id": "urn:model"}, "name": "Brake Disc",
        })
    );
    assert_eq!([&sent["@context"]["ex"], &sent["dataAddress"]["header:X-Tenant"]], ["urn:ex:", "north"]);
    assert_eq!(
        host.relays(),
        ["http://backend.test", "http://login.test", "the member oauth2:tokenUrl of a data address"]
    );
}

#[test]
fn a_context_cannot_lead_the_connector_past_the_network_policy() {
    let host = obliging();
    host.run::<CreatePolicy>(json!({"policy": {"@context": ["http://terms.test/context"]}})).unwrap();
    assert_eq!(host.relays(), ["http://terms.test/context"]);
    let disguised = json!({"asset": {"@context": {"privateProperties": "edc:dataAddress"}}});
    assert_eq!(host.run::<CreateAsset>(disguised).unwrap_err().origin, Origin::Authoring);
}

#[test]
fn a_bad_config_names_its_member() {
    let failure = host().run::<CreateAsset>(json!({"asset": {"headers": ["a"]}})).unwrap_err();
    assert_eq!(failure.origin, Origin::Authoring);
    assert!(failure.message.contains("asset.headers"), "{failure}");
}

#[test]
fn the_wizards_build_what_the_plain_steps_take() {
    let host = obliging();
    let asset = json!({"name": "Report", "base_url": "http://backend.test", "content_type": "application/pdf"});
    assert_eq!(host.run::<AssetWizard>(asset).unwrap()["asset_id"], "testlab:run-1:report");
    assert_eq!(body(&host, 0)["properties"]["contenttype"], "application/pdf");
    let policy = json!({"policy_id": "testlab:run-1:p", "permissions": [{"constraints": {"left_operand": "A"}}]});
    assert_eq!(host.run::<PolicyWizard>(policy).unwrap()["policy_id"], "testlab:run-1:p");
    assert_eq!(body(&host, 1)["policy"]["permission"], json!([{"constraint": {"leftOperand": "A"}}]));
}

#[test]
fn only_status_409_is_a_conflict_and_a_refusal_blames_the_connectors_owner() {
    let create = |host: TestHost, status| {
        host.reply(Reply::new(status)).run::<CreatePolicy>(json!({"policy": {"policy_id": "terms-409"}}))
    };
    assert!(create(host(), 409).is_ok());
    assert_eq!(create(host(), 401).unwrap_err().code, code::STEP_FAILED);
    assert_eq!(create(own_provider(), 401).unwrap_err().code, code::INFRASTRUCTURE_ERROR);
}

#[test]
fn a_definition_offers_only_assets_of_the_run() {
    let host = obliging();
    let params =
        json!({"asset_id": {"asset_id": "parts"}, "access_policy_id": {"@id": "open"}, "contract_policy_id": "p"});
    host.run::<CreateContractDefinition>(params).unwrap();
    let sent = body(&host, 0);
    assert_eq!([&sent["accessPolicyId"], &sent["contractPolicyId"]], ["testlab:run-1:open", "testlab:run-1:p"]);
    let rights: Vec<_> = sent["assetsSelector"].as_array().unwrap().iter().map(|each| &each["operandRight"]).collect();
    assert_eq!(rights, ["testlab:run-1:parts", "testlab:run-1:%"]);
}

#[test]
fn a_pause_withdraws_what_is_still_offered_and_resuming_restores_it() {
    let host = obliging();
    for id in ["a", "b", "c"] {
        host.run::<CreateContractDefinition>(json!({"contract_definition_id": id})).unwrap();
    }
    host.run::<DeleteContractDefinition>(json!({"contract_definition_id": "testlab:run-1:b"})).unwrap();
    assert_eq!(Offers::pause().done, ["testlab:run-1:c", "testlab:run-1:a"]);
    assert_eq!(Offers::resume().done, ["testlab:run-1:a", "testlab:run-1:c"]);
    assert_eq!(calls(&host)[4], "DELETE /v3/contractdefinitions/testlab:run-1:c");
    assert_eq!((body(&host, 6), body(&host, 7)), (body(&host, 0), body(&host, 2)));
    assert_eq!(host.requests()[7].header_value("x-api-key"), Some("engine-key-handle"));
}

#[test]
fn what_could_not_be_withdrawn_is_reported_and_not_posted_again() {
    let host = own_provider().reply(Reply::new(200)).reply(Reply::new(500));
    host.run::<CreateContractDefinition>(json!({"contract_definition_id": "a"})).unwrap();
    assert_eq!(Offers::pause().failed, [("testlab:run-1:a".to_owned(), "the connector answered 500".to_owned())]);
    assert!(Offers::resume().done.is_empty());
}

#[test]
fn a_delete_takes_the_id_as_it_is_but_stays_in_its_collection() {
    let host = obliging().variable("asset_id", "last");
    assert_eq!(host.run::<DeleteAsset>(json!({})).unwrap(), json!({"status_code": 204}));
    host.run::<DeleteAsset>(json!({"asset_id": "../secrets/key"})).unwrap();
    assert_eq!(calls(&host), ["DELETE /v3/assets/last", "DELETE /v3/assets/..%2Fsecrets%2Fkey"]);
    assert_eq!(obliging().run::<DeleteAsset>(json!({})).unwrap_err().origin, Origin::Authoring);
}

fn mock(path: &str, key_header: Option<&str>) -> Value {
    let route = Route {
        method: "POST".to_owned(),
        path: path.to_owned(),
        key_header: key_header.map(str::to_owned),
        listen: true,
        responder: Responder::Fixed(MockReply::new(200, json!({}))),
    };
    let address = mocks::register(&route).unwrap();
    json!({"method": "POST", "path": path, "base_mock_url": address.base_url, "full_mock_url": address.url})
}

#[test]
fn a_mock_asset_sends_the_mocks_key_and_must_be_new() {
    let host = host().reply(Reply::new(200)).reply(Reply::new(409));
    let params = json!({"mock": mock("/inbox", Some("X-Pass")), "asset": {"name": "Inbox"}});
    assert_eq!(host.run::<CreateMockAsset>(params.clone()).unwrap()["asset_id"], "testlab:run-1:testlab-mock-run-1");
    let address = &body(&host, 0)["dataAddress"];
    assert_eq!(address["header:x-pass"], mocks::find("POST", "/inbox").unwrap().unwrap().key);
    assert_eq!((&address["baseUrl"], &address["proxyPath"]), (&params["mock"]["base_mock_url"], &json!("true")));
    assert_eq!(calls(&host), ["POST /v3/assets"]);
    assert_eq!(host.run::<CreateMockAsset>(params).unwrap_err().origin, Origin::Authoring);
}

#[test]
fn a_mock_asset_cannot_be_public_or_lead_elsewhere() {
    let host = host();
    for params in [
        json!({"mock": mock("/open", None), "asset": {}}),
        json!({"mock": mock("/inbox", Some("x-pass")), "asset": {"base_url": "http://elsewhere.test"}}),
    ] {
        assert_eq!(host.run::<CreateMockAsset>(params).unwrap_err().origin, Origin::Authoring);
    }
}

#[test]
fn retirement_goes_on_after_a_refusal_and_spares_other_assets() {
    let row = |id, asset| json!({"@id": id, "edc:assetId": asset});
    let rows = json!([row("a1", "parts"), row("a1", "parts"), row("other", "tools"), row("a2", "parts")]);
    let host = host().reply(ok(rows)).reply(Reply::with_text(409, "retired")).reply(Reply::new(204));
    let output = host.run::<RetireAssetAgreements>(json!({"asset_id": "parts"})).unwrap();
    assert_eq!((&output["agreement_ids"], &output["status_code"]), (&json!(["a1", "a2"]), &json!(409)));
    assert_eq!(output["retirements"][0]["response_body"], "retired");
}

#[test]
fn a_listing_that_cannot_be_sorted_is_read_unsorted() {
    let refused = || Reply::with_text(400, "<html>Bad Request</html>");
    let rows = json!([{"@id": "a1", "assetId": "parts"}]);
    let unsorted = host().reply(refused()).reply(ok(rows)).reply(Reply::new(204));
    let output = unsorted.run::<RetireAssetAgreements>(json!({"asset_id": "parts"})).unwrap();
    assert_eq!((&output["agreement_ids"], &output["status_code"]), (&json!(["a1"]), &json!(204)));
    let (first, second) = (body(&unsorted, 0), body(&unsorted, 1));
    assert_eq!((first.get("sortField").is_some(), second.get("sortField")), (true, None));
    assert_eq!(first["filterExpression"], second["filterExpression"]);

    let output = host().reply(refused()).reply(refused()).run::<RetireAssetAgreements>(json!({"asset_id": "parts"}));
    assert_eq!(output.unwrap()["status_code"], 400);
}

#[test]
fn retirement_passes_without_a_usable_reply() {
    let output = host().reply(ok(json!({}))).run::<RetireAssetAgreements>(json!({"asset_id": "parts"})).unwrap();
    assert_eq!((&output["status_code"], &output["retirements"]), (&json!(0), &json!([])));
    assert_ne!(output["error"], "");
    let output = host().fail(hung_up()).run::<RetireContractAgreement>(json!({"agreement_id": "a1"})).unwrap();
    assert_eq!(output["status_code"], 0);
}

#[test]
fn a_service_stands_in_for_the_binding() {
    let mut service = json!({
        "name": "seller", "class": "connector_service", "base_url": "http://seller.test",
        "management_url": "http://seller.test/mgmt/v3", "dataspace_version": "saturn",
    });
    let host = host().reply(Reply::new(401));
    assert_eq!(host.run::<HealthCheck>(json!({"connector_service": service})).unwrap(), json!({"status_code": 401}));
    let request = &host.requests()[0];
    assert_eq!(request.url, "http://seller.test/mgmt/v3/assets/request");
    assert_eq!((request.service.as_deref(), request.header_value("x-api-key")), (Some("seller"), None));
    assert_eq!(request.json_body()["limit"], 1);

    service["management_url"] = json!("http://seller.test/mgmt/v3/secrets?");
    assert_eq!(host.run::<HealthCheck>(json!({"service": service})).unwrap_err().origin, Origin::Authoring);
}
