//! What the dataspace steps need of the host: handles, masking and the network policy.

use serde_json::{Value, json};

use crate::harness::{Project, Reply, Service};

const KEY: &str = "engine-key-4711";
const TOKEN: &str = "access-4711-granted";
const REFRESH_TOKEN: &str = "refresh-4711-granted";

/// A connector that offers `parts` to members, and hands out `plane`.
fn connector(plane: &Service) -> Service {
    let endpoint = plane.url.clone();
    Service::start(move |request| {
        let members = json!({"leftOperand": "Membership", "operator": "eq", "rightOperand": "active"});
        let offer = json!({"@id": "offer-1", "permission": [{"action": "use", "constraint": [members]}]});
        Reply::json(match request.path.trim_start_matches("/management/v3/") {
            "catalog/request" => json!({"dataset": [{"@id": "parts", "hasPolicy": [offer]}]}),
            "transferprocesses/request" => json!([{"state": "STARTED"}]),
            "edrs/request" => json!([{"transferProcessId": "t1"}]),
            "edrs/t1/dataaddress?auto_refresh=True" => json!({
                "endpoint": endpoint, "authorization": TOKEN,
                "tx-auth:refreshToken": REFRESH_TOKEN, "tx-auth:refreshEndpoint": endpoint,
            }),
            _ => json!({"@id": "n1", "state": "FINALIZED", "contractAgreementId": "a1"}),
        })
    })
}

fn project(connector: &Service, tests: &[(&str, &str)]) -> Project {
    let engine = json!({"management_url": format!("{}/management", connector.url), "api_key": KEY, "name": "lab"});
    let sut = json!({"dsp_url": format!("{}/dsp", connector.url), "participant_id": "did:web:sut.test"});
    let settings = json!({"infrastructure": {"engine": {"connector": engine}, "sut": {"connector": sut}}});
    let project = Project::with_tests("", tests);
    project.write("testlab.config.yaml", settings.to_string());
    project
}

#[test]
fn a_negotiated_data_plane_is_reached_under_strict_and_no_credential_is_recorded() {
    let plane = Service::start(|request| Reply::json(json!({"echo": request.header("authorization")})));
    let connector = connector(&plane);
    let steps = r#"
execution:
  - uses: connector/consumer/pull_data_filtered
    with: {filters: [{operand_left: mass, operand_right: 2.5}], max_wait: 1.5}
  - {id: edr, uses: connector/consumer/get_edr, returns: {data_address: {type: object}}}
  - uses: connector/dataplane/http_request
    with: {dataplane_url: "${{ execution.edr.data_address }}", path: items}
  - uses: digital-twin-registry/consumer/dataplane/get_shell_descriptors
    with: {limit: 2}
  - uses: notification/consumer/send
    with:
      endpoint_path: connect
      notification: {header: {context: Connect, senderBpn: BPNL000000000ENG, receiverBpn: BPNL000000000SUT}}"#;

    let outcome = project(&connector, &[("main", steps)]).run(&["--network", "strict"]);

    outcome.exits(0).never_shows(KEY).never_shows(TOKEN).never_shows(REFRESH_TOKEN);
    assert_eq!(plane.requests(), ["GET /items", "GET /shell-descriptors?limit=2", "POST /connect"]);
    assert!(plane.received().iter().all(|request| request.header("authorization") == Some(TOKEN)));
    let catalog_request = &connector.received()[0];
    assert_eq!(catalog_request.header("x-api-key"), Some(KEY));
    let body: Value = serde_json::from_str(&catalog_request.body).unwrap();
    assert_eq!(body["querySpec"]["filterExpression"][0]["operandRight"], 2.5);
}

#[test]
fn under_strict_a_connector_is_handed_no_address_that_the_run_may_not_reach() {
    let outside = Service::ok();
    let connector = connector(&outside);
    let (url, own) = (&outside.url, &connector.url);
    let destination = json!({"type": "HttpData", "baseUrl": url});
    let attempts = [
        ("catalog", "connector/consumer/query_catalog", json!({"counter_party_address": url})),
        ("asset", "connector/provider/create_asset", json!({"asset": {"base_url": url}})),
        (
            "push",
            "connector/consumer/initiate_transfer",
            json!({"transfer_type": "HttpData-PUSH", "agreement_id": "a1", "data_destination": destination}),
        ),
        (
            "management",
            "notification/consumer/send",
            json!({"dataplane_url": format!("{own}/management/v3/assets"), "notification": {}}),
        ),
    ];
    let tests = attempts.map(|(id, uses, with)| (id, format!("execution: [{{id: {id}, uses: {uses}, with: {with}}}]")));
    let tests: Vec<_> = tests.iter().map(|(id, steps)| (*id, steps.as_str())).collect();

    let outcome = project(&connector, &tests).run(&["--network", "strict"]);

    for (id, _) in tests {
        assert_eq!(outcome.error_code(id), "CAPABILITY_DENIED", "{id}");
    }
    assert_eq!(connector.requests(), Vec::<String>::new());
}

#[test]
fn a_policy_mismatch_shows_what_differs() {
    let connector = connector(&Service::ok());
    let steps = "
execution:
  - id: flow
    uses: connector/consumer/do_dsp
    with:
      expected_policies:
        permissions: [{action: use, constraints: {left_operand: Purpose, operator: eq, right_operand: repair}}]";

    let outcome = project(&connector, &[("main", steps)]).run(&[]);

    outcome.exits(1).mentions("Membership eq active").mentions("Purpose eq repair");
    assert_eq!(outcome.error_code("flow"), "POLICY_MISMATCH");
}
