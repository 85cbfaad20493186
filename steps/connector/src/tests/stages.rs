use super::*;
use crate::consumer::catalog::QueryCatalog;
use crate::consumer::discovery::DiscoverConnector;
use crate::consumer::edr::GetEdr;
use crate::consumer::negotiate::Negotiate;
use crate::consumer::transfer::InitiateTransfer;
use crate::provider::retire::RetireContractAgreement;

fn offer() -> Value {
    json!({"asset_id": "parts", "policy": {"@id": "offer-1"}})
}

fn state(state: &str) -> Reply {
    ok(json!({"state": state, "contractAgreementId": "a1"}))
}

#[test]
fn negotiate_takes_the_last_offer_and_passes_on_termination() {
    let host = host().variable("catalog_asset_id", "parts").variable("catalog_policy", json!({"@id": "offer-1"}));
    let host =
        host.reply(ok(json!({"@id": "n1"}))).reply(state("REQUESTED")).fail(hung_up()).reply(state("TERMINATED"));
    assert_eq!(host.run::<Negotiate>(json!({})).unwrap()["state"], "TERMINATED");
    assert_eq!(body(&host, 0)["policy"]["target"], json!({"@id": "parts"}));
}

#[test]
fn negotiate_on_jupiter_defines_the_terms_of_the_offer() {
    let host = jupiter().reply(ok(json!({"@id": "n1"}))).reply(state("FINALIZED"));
    assert_eq!(host.run::<Negotiate>(offer()).unwrap()["agreement_id"], "a1");
    assert!(body(&host, 0)["@context"].as_array().unwrap().contains(&json!("http://www.w3.org/ns/odrl.jsonld")));
}

/// An offer as a jupiter catalog has it, whose id and literal only look like prefixed terms.
fn offer_on(left_operand: &str) -> Value {
    let constraint = json!({"odrl:leftOperand": {"@id": left_operand}, "odrl:rightOperand": "tx:literal"});
    json!({"@id": "tx:1", "@type": "odrl:Offer", "odrl:permission": {"odrl:constraint": constraint}})
}

/// What `negotiate` sends for `offer`, less the members that it adds.
fn repeated(host: TestHost, offer: Value) -> Value {
    let host = host.reply(ok(json!({"@id": "n1"}))).reply(state("FINALIZED"));
    host.run::<Negotiate>(json!({"asset_id": "parts", "policy": offer})).unwrap();
    let mut sent = body(&host, host.requests().len() - 2)["policy"].take();
    sent.as_object_mut().unwrap().retain(|key, _| key != "assigner" && key != "target");
    sent
}

#[test]
fn negotiate_spells_out_the_prefixes_that_its_context_lacks() {
    for (offered, sent) in [
        ("tx:BusinessPartnerNumber", "https://w3id.org/tractusx/v0.0.1/ns/BusinessPartnerNumber"),
        ("edc:inForceDate", "https://w3id.org/edc/v0.0.1/ns/inForceDate"),
        ("cx-policy:Membership", "cx-policy:Membership"),
    ] {
        assert_eq!(repeated(jupiter(), offer_on(offered)), offer_on(sent));
        let saturn =
            |left| json!({"@id": "1", "@type": "Offer", "permission": [{"constraint": [{"leftOperand": left}]}]});
        assert_eq!(repeated(host(), saturn(offered)), saturn(sent));
    }
}

#[test]
fn a_prefix_keeps_the_meaning_that_it_had_in_the_catalog() {
    let prefixes = json!({
        "odrl": "http://www.w3.org/ns/odrl/2/", "cx-policy": "https://w3id.org/catenax/policy/", "ex": "http://ex.test/#",
    });
    let after_catalog = |host: TestHost| {
        let host = host.reply(ok(json!({"@context": ["https://w3id.org/edc/dspace/v0.0.1", prefixes]})));
        host.run::<QueryCatalog>(json!({})).unwrap();
        host
    };
    assert_eq!(repeated(after_catalog(jupiter()), offer_on("ex:Plant")), offer_on("http://ex.test/#Plant"));
    let membership = offer_on("cx-policy:Membership");
    assert_eq!(repeated(after_catalog(jupiter()), membership.clone()), membership);
    assert_eq!(repeated(after_catalog(host()), membership), offer_on("https://w3id.org/catenax/policy/Membership"));
}

#[test]
fn a_missing_offer_is_the_authors_fault() {
    for params in [json!({}), json!({"asset_id": "parts"}), json!({"asset_id": "parts", "policy": {"permission": []}})]
    {
        assert_eq!(host().run::<Negotiate>(params).unwrap_err().code, code::AUTHORING_ERROR);
    }
}

#[test]
fn a_first_read_that_fails_ends_the_wait() {
    let host = host().reply(ok(json!({"@id": "n1"}))).reply(Reply::new(404));
    assert_eq!(host.run::<Negotiate>(offer()).unwrap_err().code, code::STEP_FAILED);
    assert_eq!(host.elapsed(), Duration::ZERO);
}

#[test]
fn a_wait_runs_out_at_max_wait() {
    let host = host().reply(ok(json!({"@id": "n1"}))).on_request(|_| Ok(state("REQUESTED")));
    assert_eq!(host.run::<Negotiate>(offer()).unwrap_err().code, code::STEP_FAILED);
    assert_eq!(host.elapsed(), Duration::from_secs(60));
}

#[test]
fn a_pull_waits_for_the_edr_and_succeeds_even_if_the_state_cannot_be_read() {
    let host = host()
        .reply(ok(json!([])))
        .reply(state("FINALIZED"))
        .reply(ok(json!([{"state": "REQUESTED"}])))
        .reply(ok(json!([{"@id": "t1"}])))
        .reply(ok(data_address()))
        .reply(Reply::new(500));
    let output = host.run::<InitiateTransfer>(json!({"negotiation_id": "n1"})).unwrap();
    assert_eq!([&output["transfer_id"], &output["dataplane_url"]], ["t1", PLANE]);
    assert_eq!((&output["state"], host.status()), (&Value::Null, Some(200)));
}

#[test]
fn a_terminated_pull_is_not_waited_for() {
    let host = host().reply(ok(json!([]))).reply(state("FINALIZED")).reply(ok(json!([{"state": "TERMINATED"}])));
    assert_eq!(host.run::<InitiateTransfer>(json!({"negotiation_id": "n1"})).unwrap_err().code, code::STEP_FAILED);
    assert_eq!(host.elapsed(), Duration::ZERO);
}

#[test]
fn every_url_of_a_push_passes_the_network_policy() {
    let destination = json!({
        "type": "https://w3id.org/idsa/v4.1/HTTP",
        "baseUrl": {"@value": "http://sink.test"},
        "oauth2:tokenUrl": "HTTPS:login.test",
        "region": "eu:central",
    });
    let host = host().reply(ok(json!({"@id": "t2"}))).reply(state("SUSPENDED"));
    let params = json!({"transfer_type": "HttpData-push", "agreement_id": "a1", "data_destination": destination});
    assert_eq!(host.run::<InitiateTransfer>(params).unwrap()["state"], "SUSPENDED");
    assert_eq!(host.relays(), ["http://sink.test", "HTTPS:login.test", "the member type of a data address", SUT_DSP]);
}

#[test]
fn a_push_needs_a_destination() {
    let params = json!({"transfer_type": "HttpData-PUSH", "agreement_id": "a1"});
    assert_eq!(host().run::<InitiateTransfer>(params).unwrap_err().origin, Origin::Authoring);
}

#[test]
fn each_secret_of_a_data_address_is_sealed_for_its_own_endpoint() {
    let host = host().variable("transfer_id", "t1").reply(ok(data_address()));
    let output = host.run::<GetEdr>(json!({})).unwrap();
    let sealed = host.sealed();
    assert_eq!([&sealed[0].name, &sealed[0].url], ["data_address.authorization", PLANE]);
    assert_eq!([&sealed[1].name, &sealed[1].url], ["data_address.refreshtoken", "http://refresh.test/token"]);
    assert_eq!(output["edr_token"], sealed[0].handle);
    assert!(!output.to_string().contains("-token"), "{output}");
    assert_eq!(host.dataplanes(), [PLANE]);
}

#[test]
fn a_refused_data_address_fails_the_step() {
    let failure = host().reply(Reply::new(404)).run::<GetEdr>(json!({"transfer_id": "t1"})).unwrap_err();
    assert_eq!(failure.code, code::CONNECTOR_ERROR);
    let host = host().reply(ok(json!([{"@id": "t1"}]))).reply(Reply::new(500));
    assert_eq!(host.run::<InitiateTransfer>(json!({"negotiation_id": "n1"})).unwrap_err().code, code::CONNECTOR_ERROR);
}

#[test]
fn negotiate_speaks_the_protocol_that_it_is_given_and_outputs_why_it_was_terminated() {
    let host = host().reply(ok(json!({"@id": "n1"}))).reply(ok(json!({"state": "TERMINATED", "errorDetail": "no"})));
    let mut params = offer();
    params["protocol"] = json!("dataspace-protocol-http");
    assert_eq!(host.run::<Negotiate>(params).unwrap()["error_detail"], "no");
    assert_eq!(body(&host, 0)["protocol"], "dataspace-protocol-http");
}

#[test]
fn one_providers_prefixes_are_not_anothers() {
    let catalog = |namespace: &str| ok(json!({"@context": {"ex": namespace}}));
    let host = jupiter().reply(catalog("https://own.test/")).reply(catalog("https://other.test/"));
    host.run::<QueryCatalog>(json!({})).unwrap();
    host.run::<QueryCatalog>(json!({"counter_party_address": "http://other.test/dsp"})).unwrap();
    assert_eq!(repeated(host, offer_on("ex:Site")), offer_on("https://own.test/Site"));
}

#[test]
fn a_catalog_of_fifty_is_asked_for_again_without_that_limit() {
    let catalog = |count| ok(json!({"dataset": vec![dataset("parts", "use"); count]}));
    let host = host().reply(catalog(50)).reply(catalog(51));
    assert_eq!(host.run::<QueryCatalog>(json!({})).unwrap()["datasets"].as_array().unwrap().len(), 51);
    assert_eq!(body(&host, 1)["querySpec"]["limit"], i32::MAX);
}

#[test]
fn an_agreement_is_retired_by_the_providers_id_if_the_consumers_is_unknown_there() {
    let rows = json!([{"@id": "own", "agreementId": "shared"}, {"@id": "other", "agreementId": "else"}]);
    let host = host().reply(ok(json!({"@id": "n1"}))).reply(state("FINALIZED")).reply(Reply::new(404));
    let host = host.reply(ok(json!({"agreementId": "shared"}))).reply(ok(rows)).reply(Reply::new(204));
    host.run::<Negotiate>(offer()).unwrap();
    let output = host.run::<RetireContractAgreement>(json!({"agreement_id": "a1"})).unwrap();
    assert_eq!([&output["status_code"], &output["agreement_id"]], [&json!(204), &json!("a1")]);
    assert_eq!(body(&host, 5)["edc:agreementId"], "own");
}

#[test]
fn discovery_falls_back_to_the_path_of_newer_connectors() {
    let found = json!({"counterPartyId": "did:web:sut.test", "counterPartyAddress": SUT_DSP, "protocol": "p"});
    let host = host().reply(Reply::new(404)).reply(ok(found));
    host.run::<DiscoverConnector>(json!({"bpnl": "BPNL1"})).unwrap();
    assert_eq!(calls(&host)[1], "POST /v3/connectordiscovery/dspversionparams");
}
