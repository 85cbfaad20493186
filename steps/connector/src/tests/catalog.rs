use super::*;
use crate::consumer::catalog::{ExtractDataset, QueryCatalog, QueryCatalogByAssetId, QueryCatalogByBpnl};
use crate::consumer::discovery::DiscoverConnector;
use crate::select::SelectOffer;

#[test]
fn a_management_call_carries_the_key_and_follows_no_redirect() {
    let host =
        host().variable("infrastructure.engine.connector.api_key_header", "x-gate").reply(ok(json!({"@id": "c"})));
    host.run::<QueryCatalog>(json!({})).unwrap();
    let request = &host.requests()[0];
    assert_eq!(calls(&host), ["POST /v3/catalog/request"]);
    assert_eq!(request.header_value("x-gate"), Some("engine-key-handle"));
    assert!(!request.follow_redirects);
    assert_eq!(host.relays(), [SUT_DSP]);
}

#[test]
fn the_release_decides_the_protocol_and_the_empty_query() {
    let params = json!({"protocol": "custom"});
    let host = host().reply(ok(json!({"@id": "c"})));
    host.run::<QueryCatalog>(params.clone()).unwrap();
    assert_eq!((&body(&host, 0)["protocol"], &body(&host, 0)["querySpec"]), (&json!("custom"), &json!({})));

    let host = jupiter().reply(ok(json!({"@id": "c"})));
    host.run::<QueryCatalog>(params).unwrap();
    assert_eq!(body(&host, 0)["protocol"], "dataspace-protocol-http");
    assert_eq!(body(&host, 0)["querySpec"]["filterExpression"], json!([]));
}

#[test]
fn datasets_are_a_list_however_many_the_catalog_has() {
    let (a, b) = (dataset("a", "use"), dataset("b", "use"));
    for (catalog, want) in [
        (json!({"dataset": [a, b]}), json!([a, b])),
        (json!({"dcat:dataset": a}), json!([a])),
        (json!({"@id": "catalog"}), json!([])),
        (json!({"dataset": [7, null, a]}), json!([a])),
    ] {
        assert_eq!(host().reply(ok(catalog)).run::<QueryCatalog>(json!({})).unwrap()["datasets"], want);
    }
}

#[test]
fn a_catalog_may_spell_its_keys_as_full_iris() {
    let catalog = json!({"http://www.w3.org/ns/dcat#dataset": [{
        "@id": "parts",
        "http://purl.org/dc/terms/type": [{"@id": "urn:type:parts"}],
        "http://www.w3.org/ns/odrl/2/hasPolicy": [{"@id": "offer-1"}],
    }]});
    let host = host().reply(ok(catalog));
    let found = host.run::<QueryCatalogByAssetId>(json!({"asset_id": "parts"})).unwrap();
    assert_eq!((&found["catalog_asset_id"], &found["catalog_policy"]), (&json!("parts"), &json!({"@id": "offer-1"})));

    let extract = |kind| host.run::<ExtractDataset>(json!({"datasets": found["datasets"], "dct_type": kind})).unwrap();
    assert_eq!(extract("urn:type:parts")["offer_id"], "offer-1");
    assert_eq!(extract("urn:type:other")["dataset"], Value::Null);
}

#[test]
fn each_bad_reply_has_its_origin() {
    for (reply, origin) in [
        (Reply::new(401), Origin::Infrastructure),
        (Reply::new(403), Origin::Engine),
        (Reply::new(500), Origin::Connector),
        (Reply::new(302), Origin::Connector),
        (Reply::with_text(200, "<html>"), Origin::Connector),
        (ok(json!([1, 2])), Origin::Connector),
        (ok(json!({})), Origin::Sut),
    ] {
        assert_eq!(host().reply(reply).run::<QueryCatalog>(json!({})).unwrap_err().origin, origin);
    }
    assert_eq!(host().fail(hung_up()).run::<QueryCatalog>(json!({})).unwrap_err().code, code::CONNECTOR_ERROR);
}

#[test]
fn a_refusal_quotes_the_connector() {
    let host = host().reply(Reply::with_json(502, &json!([{"message": "no route to the provider"}])));
    let host = host.reply(Reply::new(404));
    assert!(host.run::<QueryCatalog>(json!({})).unwrap_err().message.contains("no route to the provider"));
}

#[test]
fn an_unbound_connector_is_an_infrastructure_error_that_names_the_remedy() {
    let failure = TestHost::new().run::<QueryCatalog>(json!({})).unwrap_err();
    assert_eq!(failure.code, code::INFRASTRUCTURE_ERROR);
    assert!(failure.message.contains("TESTLAB_ENGINE_CONNECTOR_MANAGEMENT_URL"), "{failure}");
}

#[test]
fn discovery_starts_from_the_bound_address_and_directs_the_catalog_request() {
    let found = json!({"counterPartyId": "did:x", "counterPartyAddress": "http://x.test/dsp", "protocol": "p"});
    let host = host().reply(ok(found)).reply(ok(json!({"@id": "catalog"})));
    host.run::<QueryCatalogByBpnl>(json!({"bpnl": "BPNL1"})).unwrap();
    assert_eq!(body(&host, 0)["edc:counterPartyAddress"], "http://sut.test/dsp");
    assert_eq!((&body(&host, 1)["counterPartyId"], &body(&host, 1)["protocol"]), (&json!("did:x"), &json!("p")));
    assert_eq!(host.relays(), ["http://sut.test/dsp", "http://x.test/dsp"]);
}

#[test]
fn on_jupiter_the_bpn_is_the_id() {
    let host = jupiter().reply(ok(json!({"@id": "catalog"})));
    host.run::<QueryCatalogByBpnl>(json!({"bpnl": "BPNL1"})).unwrap();
    assert_eq!(body(&host, 0)["counterPartyId"], "BPNL1");
}

#[test]
fn a_discovery_reply_must_be_complete() {
    let host = host().reply(ok(json!({"counterPartyId": "did:x", "counterPartyAddress": "http://x.test"})));
    let failure = host.run::<DiscoverConnector>(json!({"bpnl": "BPNL1"})).unwrap_err();
    assert_eq!(failure.origin, Origin::Sut);
    assert!(failure.message.contains("`protocol`"), "{failure}");
}

#[test]
fn each_offer_is_one_choice_with_an_id_of_its_own() {
    let datasets = json!([
        {"@id": "unsold"},
        {"@id": "node", "edc:id": "a", "colour": "red", "hasPolicy": [{"@id": "o"}, {"@id": "o"}, {"permission": []}]},
    ]);
    let host = TestHost::new().choice(2);
    let chosen = host.run::<SelectOffer>(json!({"datasets": datasets})).unwrap();
    let choices = &host.questions()[0].choices;
    assert_eq!(choices.iter().map(|choice| choice.id.as_str()).collect::<Vec<_>>(), ["a::o", "a::o#2", "a::3"]);
    assert_eq!(choices[0].details["properties"], json!({"colour": "red"}));
    assert_eq!((&chosen["selected_by"], &chosen["policy"]), (&json!("operator"), &json!({"permission": []})));
}

#[test]
fn a_lone_offer_is_taken_and_none_is_a_failure() {
    let select = |datasets| TestHost::new().run::<SelectOffer>(json!({"datasets": datasets}));
    assert_eq!(select(dataset("a", "use")).unwrap()["selected_by"], "single");
    assert_eq!(select(json!([])).unwrap_err().origin, Origin::Sut);
}
