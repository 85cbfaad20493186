//! Finding a partner's connector, and what a TCK may leave open about an offer.

use serde_json::json;

use crate::harness::{Project, Reply, Service, free_port};

const SECRET: &str = "client-secret-4711";
const TOKEN: &str = "finder-token-0815";
const FIND: &str = "{id: find, uses: discovery/connectors_by_bpn, with: {bpnl: BPNL1";

/// A Keycloak, a finder and a connector discovery in one.
fn portal() -> Service {
    Service::start(|request| match &*request.path {
        "/auth/realms/cx/protocol/openid-connect/token" if request.body.contains(SECRET) => {
            Reply::json(json!({"access_token": TOKEN, "expires_in": 300}))
        }
        _ if request.header("authorization") != Some(&format!("Bearer {TOKEN}")) => Reply::new(401, ""),
        "/edc" => Reply::json(json!([{"bpn": "BPNL1", "connectorEndpoint": ["https://edc.test/dsp"]}])),
        _ => {
            let address = format!("http://{}/edc", request.header("host").unwrap());
            Reply::json(json!({"endpoints": [{"type": "bpn", "endpointAddress": address}]}))
        }
    })
}

fn bound_to(url: &str, steps: &str) -> Project {
    let discovery = json!({
        "finder_url": format!("{url}/search"), "auth_url": format!("{url}/auth"), "realm": "cx",
        "client_id": "lab", "client_secret": SECRET,
    });
    let settings = json!({"server_port": free_port(), "infrastructure": {"engine": {"discovery": discovery}}});
    let project = Project::with_test("", &format!("execution: [{steps}]"));
    project.write("testlab.config.yaml", settings.to_string());
    project
}

#[test]
fn the_bound_finder_gets_a_token_that_no_record_shows() {
    let portal = portal();
    let project = bound_to(&portal.url, &format!("{FIND}}}}}")).with_identity();
    let outcome = project.record(&[]);

    outcome.exits(0).never_shows(SECRET).never_shows(TOKEN);
    assert_eq!(outcome.step("find")["outputs"]["counter_party_address"], "https://edc.test/dsp");
    project.entries().lack(&[SECRET, TOKEN]);
    project.reproduces("PASSED");
    project.testlab(&["doctor"]).exits(0).mentions("engine.discovery").never_shows(SECRET);
    project.testlab(&["config"]).exits(0).never_shows(SECRET);
}

#[test]
fn neither_secret_nor_token_follows_an_address_that_the_tck_or_an_input_chose() {
    let (portal, other) = (portal(), Service::ok());
    bound_to(&portal.url, &format!("{FIND}, discovery_finder_url: '{}'}}}}", other.url)).run(&[]).exits(1);
    let moved = format!("infrastructure.engine.discovery.auth_url={}", other.url);
    bound_to(&portal.url, &format!("{FIND}}}}}")).run(&["--var", &moved]).exits(1).mentions("client_secret");
    let read = "{uses: util/log, with: {value: '${{ infrastructure.engine.discovery.client_secret }}'}}";
    bound_to(&portal.url, read).run(&[]).exits(1).never_shows(SECRET);

    let received = other.received();
    assert!(received.len() == 1 && received[0].header("authorization").is_none(), "{received:?}");
}

#[test]
fn a_silent_finder_is_the_infrastructures_failure() {
    let outcome = bound_to(&format!("http://127.0.0.1:{}", free_port()), &format!("{FIND}}}}}")).run(&[]);
    assert_eq!(outcome.exits(1).step("find")["errors"][0]["origin"], "infrastructure");
}

#[test]
fn the_mock_is_a_finder_too_and_an_unknown_partner_fails() {
    let mock = "{id: mock, uses: mock/discovery, with: {id: d, mappings: {BPNL1: 'https://edc.test/dsp'}}, \
                returns: {discovery_finder_url: {type: string}}}";
    let steps = format!("{mock}, {FIND}, discovery_finder_url: '${{{{ execution.mock.discovery_finder_url }}}}'}}}}");
    let outcome = bound_to("http://127.0.0.1:9", &steps).run(&[]);
    assert_eq!(outcome.exits(0).step("find")["outputs"]["connector_endpoints"], json!(["https://edc.test/dsp"]));
    let unknown = steps.replace("bpnl: BPNL1", "bpnl: BPNL2");
    bound_to("http://127.0.0.1:9", &unknown).run(&[]).exits(1).mentions("has no endpoint for BPNL2");
}

#[test]
fn a_group_of_alternative_policies_reads_as_their_list() {
    let policy = |id: &str, more: &str| {
        let value = format!("{{permissions: [{{action: {id}}}]}}");
        format!(
            "{{id: {id}, uses: config/connector/policy, with: {{source: register, one_of: terms, value: {value}{more}}}, \
             returns: {{value: {{type: object, class: Policy}}}}}}"
        )
    };
    let project = |first, second| {
        let manifest = format!("env: {{variables: [{}, {}]}}", policy("use", first), policy("access", second));
        Project::with_test(&manifest, "execution: [{id: show, uses: util/log, with: {value: '${{ env.terms }}'}}]")
    };
    let outcome = project("", ", default: true").run(&[]);
    let shown = outcome.exits(0).step("show")["outputs"].to_string();
    assert!(shown.contains(r#""action":"use""#) && shown.contains(r#""action":"access""#), "{shown}");
    project(", default: true", ", default: true").run(&[]).exits(1).mentions("has several defaults");
}
