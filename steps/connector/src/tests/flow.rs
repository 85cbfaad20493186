use super::*;
use crate::consumer::flow::{DoDsp, RegistryAuth};
use crate::consumer::pull::{PullDataFiltered, PullDataFilteredByPolicy};

/// A connector that has `catalog` and agrees to everything, except that `differs` answers the paths that end so.
fn connector(host: TestHost, catalog: Value, differs: &[(&'static str, Reply)]) -> TestHost {
    let entry = json!({"transferProcessId": "t1", "contractNegotiationId": "n1", "agreementId": "a1"});
    let mut routes = differs.to_vec();
    routes.extend([
        ("/catalog/request", ok(catalog)),
        ("/edrs", ok(json!({"@id": "n1"}))),
        ("/n1/state", ok(json!({"edc:state": "FINALIZED"}))),
        ("/n1", ok(json!({"contractAgreementId": "a1"}))),
        ("/transferprocesses/request", ok(json!([{"state": "STARTED"}]))),
        ("/edrs/request", ok(json!([entry]))),
        ("auto_refresh=True", ok(data_address())),
    ]);
    host.on_request(move |request| {
        if request.json_body()["filterExpression"][0]["operandLeft"] == "contractAgreementId" {
            return Ok(Reply::new(400));
        }
        Ok(routes.iter().find(|(ending, _)| request.url.ends_with(ending)).unwrap().1.clone())
    })
}

fn parts() -> Value {
    json!({"dataset": [dataset("parts", "use")]})
}

#[test]
fn a_flow_ends_with_a_sealed_token_and_never_sleeps_if_all_is_ready() {
    let host = connector(host(), parts(), &[]);
    let output = host.run::<DoDsp>(json!({})).unwrap();
    let sealed = &host.sealed()[0];
    assert_eq!(output, json!({"dataplane_url": PLANE, "edr_token": sealed.handle}));
    assert_eq!([&sealed.name, &sealed.value, &sealed.url], ["edr_token", "access-token", PLANE]);
    assert_eq!(host.dataplanes(), [PLANE]);
    assert_eq!(host.elapsed(), Duration::ZERO);
    assert_eq!(
        calls(&host),
        [
            "POST /v3/catalog/request",
            "POST /v3/edrs",
            "GET /v3/contractnegotiations/n1/state",
            "GET /v3/contractnegotiations/n1",
            "POST /v3/transferprocesses/request",
            "POST /v3/transferprocesses/request",
            "POST /v3/edrs/request",
            "GET /v3/edrs/t1/dataaddress?auto_refresh=True",
        ]
    );
}

#[test]
fn the_offer_is_repeated_unchanged() {
    let offer = json!({
        "@id": "offer-1", "@type": "odrl:Offer", "odrl:target": {"@id": "parts"}, "odrl:prohibition": [],
        "odrl:permission": {"odrl:constraint": {"odrl:leftOperand": "cx-policy:A", "odrl:rightOperand": "[a, b]"}},
    });
    let host = connector(jupiter(), json!({"dcat:dataset": {"@id": "parts", "odrl:hasPolicy": offer}}), &[]);
    host.run::<DoDsp>(json!({})).unwrap();
    let mut want = offer;
    want["assigner"] = json!("did:web:sut.test");
    assert_eq!(body(&host, 1)["policy"], want);
}

#[test]
fn an_offer_without_rules_is_taken_when_any_will_do() {
    let host = connector(host(), json!({"dataset": {"@id": "twins", "hasPolicy": {"@id": "bare"}}}), &[]);
    assert_eq!(host.run::<RegistryAuth>(json!({})).unwrap()["dataplane_url"], PLANE);
    let filter = &body(&host, 0)["querySpec"]["filterExpression"][0];
    assert_eq!(filter["operandRight"], "https://w3id.org/catenax/taxonomy#DigitalTwinRegistry");
}

#[test]
fn a_pull_outputs_the_asset_that_it_negotiated() {
    let host = connector(host(), json!({"dataset": [dataset("first", "access"), dataset("second", "use")]}), &[]);
    let params = json!({"expected_policies": {"permissions": [{"action": "use"}]}});
    for _ in ["negotiated", "remembered"] {
        let output = host.run::<PullDataFilteredByPolicy>(params.clone()).unwrap();
        assert_eq!(
            [&output["asset_id"], &output["agreement_id"], &output["token_prefix"]],
            ["second", "a1", "acce..."]
        );
    }
    assert_eq!(calls(&host).iter().filter(|call| *call == "POST /v3/edrs").count(), 1);
}

#[test]
fn a_pull_goes_on_with_the_id_in_the_catalog() {
    let host = connector(host(), json!({"dataset": dataset("parts", "use"), "participantId": "did:web:real"}), &[]);
    host.run::<PullDataFiltered>(json!({})).unwrap();
    assert_eq!(body(&host, 1)["counterPartyId"], "did:web:real");
    assert_eq!(body(&host, 2)["policy"]["assigner"], json!({"@id": "did:web:real"}));
}

#[test]
fn other_filters_negotiate_anew_with_the_field_that_worked() {
    let host = connector(host(), parts(), &[]);
    host.run::<DoDsp>(json!({})).unwrap();
    let first = host.requests().len();
    host.run::<DoDsp>(json!({"filters": [{"operand_left": "id", "operand_right": "parts"}]})).unwrap();
    assert_eq!(host.requests().len() - first, first - 1);
}

#[test]
fn a_refused_candidate_gives_way_to_the_next() {
    let catalog = json!({"dataset": [dataset("a", "use"), dataset("b", "use")]});
    let host = connector(host().reply(ok(catalog)).reply(Reply::new(400)), json!({}), &[]);
    assert_eq!(host.run::<PullDataFiltered>(json!({})).unwrap()["asset_id"], "b");
}

#[test]
fn failed_reads_of_the_state_are_ridden_out() {
    let host = host().reply(ok(parts())).reply(ok(json!({"@id": "n1"}))).fail(hung_up()).reply(Reply::new(503));
    let host = connector(host, json!({}), &[]);
    host.run::<DoDsp>(json!({})).unwrap();
    assert_eq!(host.elapsed(), Duration::from_millis(125));
}

#[test]
fn a_denial_is_not_ridden_out() {
    let host = host().reply(ok(parts())).reply(ok(json!({"@id": "n1"}))).fail(Failure::denied("not allowed"));
    assert_eq!(host.run::<DoDsp>(json!({})).unwrap_err().code, code::CAPABILITY_DENIED);
}

#[test]
fn trouble_at_any_stage_is_a_connector_error_that_says_what_happened() {
    for (path, reply, says) in [
        ("/catalog/request", ok(json!({"dataset": {"@id": "unsold"}})), "offers nothing"),
        ("/edrs", ok(json!({})), "`@id`"),
        ("/n1/state", ok(json!({"state": "TERMINATED"})), "terminated"),
        ("/n1/state", ok(json!({"state": "REQUESTED"})), "REQUESTED"),
        ("/n1/state", Reply::with_text(200, "<html>"), "not with a JSON object"),
        ("/n1", ok(json!({})), "no agreement"),
        ("/transferprocesses/request", ok(json!([{"state": "TERMINATED", "errorDetail": "no plane"}])), "no plane"),
        ("/transferprocesses/request", ok(json!([])), "none has begun"),
        ("/edrs/request", ok(json!({"not": "a list"})), "list the EDRs"),
        ("/edrs/request", ok(json!([])), "gave up"),
        ("auto_refresh=True", Reply::new(404), "404"),
        ("auto_refresh=True", ok(json!({"endpoint": PLANE})), "`authorization`"),
    ] {
        let failure = connector(host(), parts(), &[(path, reply)]).run::<DoDsp>(json!({})).unwrap_err();
        assert_eq!(failure.code, code::CONNECTOR_ERROR, "{failure}");
        assert!(failure.message.contains(says), "{failure}");
    }
}

#[test]
fn nothing_is_negotiated_if_no_offer_matches() {
    let host = connector(host(), parts(), &[]);
    let failure = host.run::<DoDsp>(json!({"expected_policies": {"permission": {"action": "access"}}})).unwrap_err();
    assert_eq!((failure.code.as_str(), failure.origin), (code::POLICY_MISMATCH, Origin::Sut));
    assert_eq!(calls(&host), ["POST /v3/catalog/request"]);
}

#[test]
fn an_empty_list_of_policies_accepts_nothing() {
    let params = json!({"expected_policies": []});
    assert_eq!(host().run::<DoDsp>(params.clone()).unwrap_err().origin, Origin::Authoring);
    assert_eq!(host().run::<PullDataFilteredByPolicy>(params.clone()).unwrap_err().origin, Origin::Authoring);
    let failure = connector(jupiter(), parts(), &[]).run::<DoDsp>(params).unwrap_err();
    assert_eq!(failure.context.unwrap()["offers_compared"], 0);
}

#[test]
fn a_terminated_flow_gives_the_connectors_reason() {
    let ended = ok(json!({"state": "TERMINATED", "errorDetail": "Membership is not met"}));
    let host = connector(host(), parts(), &[("/n1/state", ended.clone()), ("/n1", ended)]);
    let failure = host.run::<DoDsp>(json!({})).unwrap_err();
    assert_eq!(failure.message, "negotiation n1 was terminated: Membership is not met");
}

#[test]
fn a_provider_bound_by_its_bpn_signs_with_the_did_in_its_catalog() {
    let host = host().variable("infrastructure.sut.connector.participant_id", "BPNL1");
    let host = connector(host, json!({"dataset": dataset("parts", "use"), "participantId": "did:web:real"}), &[]);
    host.run::<DoDsp>(json!({})).unwrap();
    assert_eq!(body(&host, 1)["policy"]["assigner"], json!({"@id": "did:web:real"}));
}

#[test]
fn a_pull_asks_for_a_refused_catalog_once() {
    let host = connector(host(), parts(), &[("/catalog/request", Reply::new(500))]);
    assert_eq!(host.run::<PullDataFiltered>(json!({})).unwrap_err().code, code::CONNECTOR_ERROR);
    assert_eq!(calls(&host), ["POST /v3/catalog/request"]);
}

#[test]
fn a_connector_that_negotiates_with_itself_finds_the_edr_by_its_own_transfer() {
    let both = json!([{"@id": "t1", "type": "CONSUMER", "state": "STARTED"}, {"@id": "t0", "type": "PROVIDER"}]);
    let replies = [parts(), json!({"@id": "n1"}), json!({"state": "FINALIZED"}), json!({"contractAgreementId": "a1"})];
    let host = replies.into_iter().chain([both, json!([])]).fold(host(), |host, body| host.reply(ok(body)));
    let host = connector(host, json!({}), &[]);
    host.run::<DoDsp>(json!({})).unwrap();
    let criterion = &body(&host, 6)["filterExpression"][0];
    assert_eq!([&criterion["operandLeft"], &criterion["operandRight"]], ["transferProcessId", "t1"]);
}

#[test]
fn a_closed_dsp_port_is_the_bindings_fault_and_is_not_waited_for_twice() {
    let probe = "GET http://sut.test/dsp/.well-known/dspace-version";
    let catalog = "POST /v3/catalog/request";
    for (delay, cause, origin, want) in [
        (15, "no connection", Origin::Infrastructure, vec![catalog, probe, probe]),
        (0, "no connection", Origin::Infrastructure, vec![catalog, probe, catalog, probe]),
        (15, "invalid peer certificate", Origin::Connector, vec![catalog, probe, catalog, probe]),
    ] {
        let host = host().on_request(move |request| {
            if request.method == "GET" {
                return Err(Failure::infrastructure(cause).with_code(code::TRANSPORT_FAILED));
            }
            clock::sleep(Duration::from_secs(delay));
            Ok(Reply::new(502))
        });
        for _ in ["first", "second"] {
            assert_eq!(host.run::<DoDsp>(json!({})).unwrap_err().origin, origin);
        }
        assert_eq!(calls(&host), want);
    }
}

#[test]
fn a_provider_that_has_given_a_catalog_answers_for_its_later_failures() {
    let host = host().reply(ok(json!({"dataset": []}))).reply(Reply::new(502));
    for _ in ["empty", "refused"] {
        assert_eq!(host.run::<DoDsp>(json!({})).unwrap_err().origin, Origin::Connector);
    }
    assert_eq!(host.requests().len(), 2);
}

#[test]
fn a_flow_with_no_filter_is_doubtful_and_by_exact_rules_sends_nothing() {
    let host = connector(host(), parts(), &[]);
    host.run::<DoDsp>(json!({"allow_any_offer": true})).unwrap();
    assert!(host.doubts().is_empty());
    host.run::<PullDataFiltered>(json!({})).unwrap();
    assert!(host.doubts()[0].contains("allow_any_offer"));
    drop(host);

    let host = super::host().check_mode(testlab_sdk::rules::CheckMode::Exact);
    let failure = host.run::<DoDsp>(json!({})).unwrap_err();
    assert_eq!((&*failure.code, failure.origin, host.requests().len()), ("OFFER_FILTER_MISSING", Origin::Authoring, 0));
}
