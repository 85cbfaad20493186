//! Management APIs, the addresses that a connector is handed or hands out, and the services that a TCK declares.

use serde_json::{Value, json};

use super::kit::*;
use crate::harness::{Reply, Service};

const EDR_TOKEN: &str = "edr-token-4417";

/// Answers any management call well enough, and gives `endpoint` as the data plane.
fn connector(endpoint: &str) -> Service {
    let answer =
        json!({"@id": "id", "state": "STARTED", "dataset": [], "endpoint": endpoint, "authorization": EDR_TOKEN});
    Service::start(move |_| Reply::json(answer.clone()))
}

#[test]
fn a_management_api_is_open_to_connector_steps_alone_until_it_is_allowed() {
    let engine = connector("");
    let url = format!("{}/management/v3/assets/raw", engine.url);
    let raw = json!({"url": url, "headers": {"x-api-key": "${{ infrastructure.engine.connector.api_key }}"}});
    let kit = Kit::shipping(json!({}))
        .engine_connector(&engine)
        .step("connector", "connector/health_check", json!({}))
        .step("raw", "http/http_request", raw)
        .step("as_plane", "connector/dataplane/http_request", json!({"dataplane_url": url, "edr_token": "token"}));
    let outcome = kit.run(&[]);
    outcome.passes("connector").fails("raw", DENIED, "--allow engine.connector");
    outcome.fails("as_plane", DENIED, "--allow engine.connector");
    engine.saw(&["POST /management/v3/assets/request"]);
    kit.run(&["--allow", "engine.connector"]).exits(0).never_shows(ENGINE_KEY);
    assert_eq!(engine.received()[2].header("x-api-key"), Some(ENGINE_KEY));
}

#[test]
fn a_grant_of_the_connectors_origin_leaves_its_management_api_closed() {
    let engine = connector("");
    let paths = ["/management/v3", "//management/v3", "/MANAGEMENT/v3", "/%6danagement", "/dsp/..;/management"];
    let kit = Kit::shipping(json!({"http": [engine.url]})).engine_connector(&engine);
    let mut kit = kit.step("beside", "probe/http", json!({"url": format!("{}/dsp", engine.url)}));
    for (n, path) in paths.iter().enumerate() {
        kit = kit.step(&format!("s{n}"), "probe/http", json!({"url": format!("{}{path}", engine.url)}));
    }
    let outcome = kit.run(&["--allow", &engine.url]);
    for n in 0..paths.len() {
        outcome.fails(&format!("s{n}"), DENIED, "engine.connector");
    }
    engine.saw(&["GET /dsp"]);
}

#[test]
fn an_address_is_handed_to_a_connector_only_if_the_run_may_reach_it() {
    let (engine, party, other) = (connector(""), Service::ok(), Service::ok());
    let kit = |url: &str| {
        let destination = json!({"type": "HttpData", "baseUrl": url});
        let push = json!({"transfer_type": "HttpData-PUSH", "agreement_id": "a", "data_destination": destination});
        let offer = json!({"counter_party_address": url, "asset_id": "a", "policy": {"@id": "offer"}, "max_wait": 0});
        Kit::shipping(json!({}))
            .engine_connector(&engine)
            .setting("infrastructure.engine.connector.name", "engine")
            .setting("infrastructure.sut.connector", json!({"dsp_url": party.url, "participant_id": "sut"}))
            .step("catalog", "connector/consumer/query_catalog", json!({"counter_party_address": url}))
            .step("asset", "connector/provider/create_asset", json!({"asset": {"name": "a", "base_url": url}}))
            .step("push", "connector/consumer/initiate_transfer", push)
            .step("negotiate", "connector/consumer/negotiate", offer)
    };
    let outcome = kit(&other.url).run(&[]);
    for id in ["catalog", "asset", "push", "negotiate"] {
        outcome.fails(id, DENIED, &format!("--allow {}", other.url));
    }
    let outcome = kit(&format!("{}/management", engine.url)).run(&[]);
    outcome.fails("asset", DENIED, "--allow engine.connector");
    engine.saw_nothing();

    for (url, flags) in [(&party.url, vec![]), (&other.url, vec!["--allow", &other.url])] {
        let earlier = engine.received().len();
        kit(url).run(&flags).passes("catalog").passes("asset").passes("push");
        assert_eq!(engine.received()[earlier..].iter().filter(|request| request.body.contains(url)).count(), 4);
    }
    other.saw_nothing();
}

#[test]
fn a_component_may_hand_on_only_what_it_may_call() {
    let (registry, other) = (Service::ok(), Service::ok());
    let outcome = Kit::granting(&registry)
        .step("granted", "probe/relay", json!({"url": registry.url}))
        .step("other", "probe/relay", json!({"url": other.url, "swallow": true}))
        .run(&[]);
    outcome.passes("granted").fails("other", DENIED, &other.url);
}

fn get_edr(more: Value) -> Value {
    let mut edr = step("edr", "connector/consumer/get_edr", more);
    edr["with"]["transfer_id"] = json!("t");
    returning(edr, &["edr_token"])
}

fn pull(id: &str, uses: &str, plane: &Service) -> Value {
    step(
        id,
        uses,
        json!({"url": format!("{}/{id}", plane.url), "headers": {"Authorization": "${{ setup.edr.edr_token }}"}}),
    )
}

#[test]
fn a_data_plane_opens_once_the_engines_connector_has_handed_it_out() {
    let plane = Service::start(|request| Reply::new(200, request.header("authorization").unwrap().to_owned()));
    let engine = connector(&plane.url);
    let kit = |allow| {
        let steps = [pull("built_in", "http/http_request", &plane), pull("component", "probe/http", &plane)];
        Kit::shipping(allow)
            .engine_connector(&engine)
            .step("early", "probe/http", json!({"url": plane.url}))
            .step("early_built_in", "http/http_request", json!({"url": plane.url}))
            .test("main", json!({"setup": [get_edr(json!({}))], "execution": steps}))
    };
    let outcome = kit(json!({"http": ["dataplanes"]})).run(&[]);
    outcome.fails("early", DENIED, &plane.url).fails("early_built_in", DENIED, &plane.url).never_shows(EDR_TOKEN);
    assert!(!outcome.seen_by("component").contains(EDR_TOKEN));
    assert_eq!(plane.received()[1].header("authorization"), Some(EDR_TOKEN));
    kit(json!({})).run(&[]).fails("component", DENIED, "dataplanes");
    plane.saw(&["GET /built_in", "GET /component", "GET /built_in"]);
}

fn declaring(kit: Kit, base_url: &str, auth: Value) -> Kit {
    let with = json!({
        "base_url": base_url, "management_path": "/management", "dsp_path": "/dsp", "dataspace_version": "saturn",
        "auth": auth,
    });
    kit.manifest("env.services", json!([{"name": "seller", "uses": "service/connector_service", "with": with}]))
}

#[test]
fn a_data_plane_that_another_connector_hands_out_stays_closed() {
    let plane = Service::ok();
    let (engine, seller) = (Service::ok(), connector(&plane.url));
    let kit = Kit::shipping(json!({"http": ["dataplanes"]})).engine_connector(&engine);
    let phases = json!({
        "setup": [get_edr(json!({"service": "seller"}))],
        "execution": [pull("built_in", "http/http_request", &plane)],
        "teardown": [pull("component", "probe/http", &plane)],
    });
    let kit = declaring(kit, &seller.url, json!({"type": "none"})).test("main", phases);
    let outcome = kit.run(&["--allow", "services.seller"]);
    outcome.passes("edr").fails("built_in", DENIED, &plane.url).fails("component", DENIED, &plane.url);
    plane.saw_nothing();
}

#[test]
fn a_service_that_the_tck_wrote_needs_the_operators_flag() {
    let (seller, tokens) = (Service::ok(), Service::start(|_| Reply::json(json!({"access_token": "seller-token-81"}))));
    let auth = json!({"type": "oauth2", "token_url": tokens.url, "client_id": "id", "client_secret": "secret-2290"});
    let kit = declaring(Kit::shipping(json!({})), &seller.url, auth).step(
        "check",
        "connector/health_check",
        json!({"service": "seller"}),
    );
    kit.run(&[]).fails("check", DENIED, "--allow");
    seller.saw_nothing();
    kit.run(&["--allow", "services.seller"]).fails("check", DENIED, &format!("--allow {}", tokens.url));
    tokens.saw_nothing();
    kit.run(&["--allow", "services.seller", "--allow", &tokens.url])
        .passes("check")
        .never_shows("seller-token-81")
        .never_shows("secret-2290");
    assert_eq!(seller.received()[0].header("authorization"), Some("Bearer seller-token-81"));
}

#[test]
fn a_services_credentials_go_with_its_grant_and_to_its_origin() {
    let seller = Service::start(|request| Reply::new(200, format!("{:?}", request.header("x-key"))));
    let registry = Service::ok();
    let kit = |targets| {
        let auth = json!({"type": "api_key", "api_key": "seller-key-5531", "api_key_header": "x-key"});
        declaring(Kit::shipping(json!({"http": targets})).sut_registry(&registry), &seller.url, auth)
            .step("own", "probe/http", json!({"url": seller.url, "service": "seller"}))
            .step("elsewhere", "probe/http", json!({"url": registry.url, "service": "seller"}))
    };
    kit(json!([seller.url])).run(&["--allow", &seller.url]).fails("own", DENIED, "services.seller");
    let granted = kit(json!(["services.seller", "sut.dtr"]));
    granted.run(&[]).is_refused(1).mentions("--allow services.seller");
    seller.saw_nothing();

    let outcome = granted.run(&["--allow", "services.seller"]);
    assert!(!outcome.seen_by("own").contains("seller-key-5531"));
    assert_eq!(seller.received()[0].header("x-key"), Some("seller-key-5531"));
    outcome.fails("elsewhere", "CREDENTIAL_ORIGIN_MISMATCH", &registry.url);
    registry.saw_nothing();
}

#[test]
fn a_service_declared_over_a_bound_connector_does_not_open_it() {
    let engine = connector("");
    let kit = Kit::shipping(json!({"http": ["services.seller"]})).engine_connector(&engine);
    let call = json!({"url": format!("{}/management/v3/assets/a", engine.url)});
    let kit = declaring(kit, &engine.url, json!({"type": "none"})).step("component", "probe/http", call.clone());
    let outcome = kit.step("built_in", "http/http_request", call).run(&["--allow", "services.seller"]);
    outcome.fails("component", DENIED, "engine.connector").fails("built_in", DENIED, "engine.connector");
    engine.saw_nothing();
}

#[test]
fn a_data_address_that_cannot_be_checked_needs_an_open_network() {
    let (engine, backend) = (connector(""), Service::ok());
    let asset = |more: Value| {
        let mut asset = json!({"name": "a", "base_url": backend.url});
        asset.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"asset": asset})
    };
    let assets = [
        ("bucket", asset(json!({"proxy_params": {"type": "AmazonS3"}})), "member type"),
        ("alias", asset(json!({"proxy_params": {"authKey": "x-key", "secretName": "db"}})), "member secretName"),
        ("renamed", asset(json!({"@context": {"authCode": "edc:secretName"}})), "redefines authCode"),
        ("above", asset(json!({"base_url": engine.url})), "--allow engine.connector"),
        (
            "climbing",
            asset(json!({"base_url": format!("{}/dsp", engine.url), "proxy_params": {"path": "../management"}})),
            "--allow engine.connector",
        ),
    ];
    let kit = Kit::shipping(json!({})).engine_connector(&engine);
    let kit = kit.setting("infrastructure.engine.connector.name", "engine");
    let kit =
        assets.iter().fold(kit, |kit, (id, with, _)| kit.step(id, "connector/provider/create_asset", with.clone()));
    let outcome = kit.run(&["--allow", &backend.url, "--allow", &engine.url]);
    for (id, _, reason) in &assets {
        outcome.fails(id, DENIED, reason);
    }
    engine.saw_nothing();
    kit.run(&["--network", "open"]).exits(0);
    assert_eq!(engine.received().len(), assets.len());
}

#[test]
fn the_reply_that_brings_a_token_does_not_show_it_to_the_tck() {
    let (engine, registry) = (connector(""), Service::ok());
    let edr = returning(get_edr(json!({})), &["body.authorization"]);
    let headers = json!({"x-seen": "${{ execution.edr.body.authorization }}"});
    let send = step("send", "http/http_request", json!({"url": registry.url, "headers": headers}));
    let kit = Kit::granting(&registry).engine_connector(&engine).test("main", json!({"execution": [edr, send]}));
    kit.run(&[]).exits(0);
    kit.run(&["--network", "open"]).exits(0).never_shows(EDR_TOKEN);
    let seen: Vec<_> = registry.received().iter().map(|call| call.header("x-seen").unwrap().to_owned()).collect();
    assert_eq!(seen, ["***", EDR_TOKEN]);
}

#[test]
fn a_token_of_the_tcks_choosing_hides_no_method_or_origin() {
    let registry = Service::ok();
    let tokens = json!({"endpoint": "", "token1": "DELETE", "token2": registry.url});
    let engine = Service::start(move |_| Reply::json(tokens.clone()));
    let delete = step("delete", "http/http_request", json!({"url": registry.url, "method": "delete"}));
    let phases = json!({"setup": [get_edr(json!({}))], "execution": [delete]});
    let outcome = Kit::granting(&registry).engine_connector(&engine).test("main", phases).run(&[]);
    let call = outcome.events("tck.test.step.call")[1].to_string();
    assert!(call.contains("DELETE") && call.contains(&registry.url), "{call}");
}
