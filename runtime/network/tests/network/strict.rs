use serde_json::json;
use testlab_network::{Caller, OwnMocks};

use crate::support::*;

#[tokio::test]
async fn bound_supplied_and_allowed_addresses_are_reachable() {
    let server = Server::ok().await;
    let url = server.url("/any");
    let setups = [
        Setup::strict().bind("sut.dtr.base_url", &url),
        Setup::strict().supplied("base", json!({"urls": [url]})),
        Setup::strict().allow(&url),
        Setup::strict().written("base", &url).allow("env.base"),
        Setup::open(),
    ];
    for setup in setups {
        assert_eq!(setup.start().get(STEP, server.url("/other")).await, Ok(200));
    }
}

#[tokio::test]
async fn an_address_that_the_tck_wrote_is_closed_to_every_caller() {
    let server = Server::ok().await;
    let run = Setup::strict().written("base", &server.url("")).start();
    for caller in [STEP, CONNECTOR_STEP, Caller::Host] {
        assert_denied(run.get(caller, server.url("/")).await, &format!("`--allow {}`", server.url("")));
    }
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn a_management_api_is_open_to_connector_steps_or_with_the_flag() {
    let edc = Server::ok().await;
    let url = edc.url("/management/v3/edrs");
    assert_denied(Setup::strict().engine(&edc).allow(&url).start().get(STEP, &url).await, "`--allow engine.connector`");
    assert_denied(Setup::strict().engine(&edc).start().get(STEP, edc.url("/control")).await, "--allow");
    assert_eq!(edc.connections(), 0);
    assert_eq!(Setup::strict().engine(&edc).start().get(CONNECTOR_STEP, &url).await, Ok(200));
    assert_eq!(Setup::strict().engine(&edc).allow("engine.connector").start().get(STEP, &url).await, Ok(200));
}

#[tokio::test]
async fn a_shared_origin_does_not_open_the_management_api() {
    let edc = Server::ok().await;
    let by_name = format!("http://localhost:{}", edc.port);
    let run =
        Setup::strict().engine(&edc).bind("sut.dtr.base_url", &edc.url("/dtr")).supplied("alias", &*by_name).start();
    for path in ["/management", "/dtr/../management/v3", "//Management;x/v3", "/%6Danagement/", "/dtr/..%2Fmanagement"]
    {
        assert_denied(run.get(STEP, edc.url(path)).await, "engine.connector");
    }
    assert_denied(run.get(STEP, format!("{by_name}/management")).await, "engine.connector");
    assert_eq!(edc.connections(), 0);
    assert_eq!(run.get(STEP, edc.url("/dtr/shells")).await, Ok(200));
}

#[tokio::test]
async fn a_binding_below_a_management_url_stays_reachable() {
    let edc = Server::ok().await;
    let run = Setup::strict()
        .bind("sut.connector.management_url", &edc.url(""))
        .bind("sut.connector.dsp_url", &edc.url("/dsp"))
        .start();
    assert_eq!(run.get(STEP, edc.url("/dsp/catalog")).await, Ok(200));
    assert_denied(run.get(STEP, edc.url("/v3/assets")).await, "sut.connector");
}

#[tokio::test]
async fn a_connector_step_is_not_led_astray_by_an_id_or_a_redirect() {
    let edc = Server::ok().await;
    let lure = Server::redirecting(307, edc.url("/management/v3/secrets")).await;
    let run = Setup::strict().engine(&edc).allow(&lure.url("")).start();
    for url in
        [edc.url("/management/v3/assets/../secrets"), edc.url("/management/v3/assets/%2e%2E/secrets"), lure.url("/")]
    {
        assert_denied(run.get(CONNECTOR_STEP, url).await, "engine.connector");
    }
    assert_eq!(edc.connections(), 0);
}

#[tokio::test]
async fn only_the_runs_own_mocks_are_reachable() {
    let server = Server::ok().await;
    let own = format!("http://localhost:{}/runs/mine", server.port);
    let mut setup = Setup::strict().supplied("server", server.url(""));
    setup.mocks = Some(OwnMocks { base_url: own.clone(), local_url: own.clone() });
    let run = setup.start();
    for path in ["/hook", "/runs/theirs/hook", "/runs/mine2", "/runs/mine/../theirs", "/runs/mine/..%2F..%2Ftestlab"] {
        assert_denied(run.get(STEP, server.url(path)).await, "--allow");
    }
    assert_eq!(server.connections(), 0);
    assert_eq!(run.get(STEP, format!("{own}/hook")).await, Ok(200));
    assert_eq!(run.get(STEP, server.url("/runs/mine/hook")).await, Ok(200));
    assert_eq!(run.network.permit_relay(CONNECTOR_STEP, &own), Ok(()));
}

#[tokio::test]
async fn only_the_engines_connector_hands_out_data_planes() {
    let (edc, plane) = (Server::ok().await, Server::ok().await);
    let run = Setup::strict().engine(&edc).start();
    let grant = run.grant(&["dataplanes"]);
    run.network.declare_dataplane(&plane.url("/public"), &plane.url("/management/v3/edrs"));
    run.network.declare_dataplane(&plane.url("/public"), &edc.url("/dsp"));
    for caller in [STEP, Caller::Component(&grant)] {
        assert_denied(run.get(caller, plane.url("/public")).await, "--allow");
    }
    assert_eq!(plane.connections(), 0);

    run.network.declare_dataplane(&plane.url("/public"), &edc.url("/management/v3/edrs/1/dataaddress"));
    for caller in [STEP, Caller::Component(&grant)] {
        assert_eq!(run.get(caller, plane.url("/public")).await, Ok(200));
    }
    assert_denied(run.get(Caller::Component(&run.grant(&[])), plane.url("/")).await, r#"["dataplanes"]"#);
}

#[tokio::test]
async fn an_address_for_a_connector_passes_the_same_policy() {
    let (edc, backend) = (Server::ok().await, Server::ok().await);
    let relay = |setup: Setup, url: &str| setup.engine(&edc).start().network.permit_relay(CONNECTOR_STEP, url);
    let url = backend.url("/data");
    assert_eq!(relay(Setup::strict().allow(&url), &url), Ok(()));
    assert_eq!(relay(Setup::open(), "s3://bucket"), Ok(()));
    assert_denied(relay(Setup::strict(), &url), "--allow");
    assert_denied(relay(Setup::strict(), &edc.url("/management")), "engine.connector");
    assert_denied(relay(Setup::strict(), "s3://bucket"), "cannot be checked");
    assert_denied(relay(Setup::strict().allow(&url), &backend.url("\\@other.test")), "cannot be checked");
    assert_denied(relay(Setup::open().deny(&url), &url), "--deny");
}

#[tokio::test]
async fn a_raw_post_to_the_engine_needs_the_runs_prefix() {
    let edc = Server::ok().await;
    let lure = Server::redirecting(307, edc.url("/management/v3/assets")).await;
    let run = Setup::open().engine(&edc).start();
    let post = |url, id| request("post", url, &[], Some(&json!({"@id": id}).to_string()));
    for url in [edc.url("/management/v3/assets"), edc.url("/management//v3/%61ssets/?x"), lure.url("/")] {
        failure(run.send(STEP, post(url, "foreign")).await, "AUTHORING_ERROR");
    }
    assert_eq!(edc.connections(), 0);
    run.send(STEP, post(edc.url("/management/v3/assets"), "testlab:run:a")).await.unwrap();
    run.send(CONNECTOR_STEP, post(edc.url("/management/v3/assets"), "foreign")).await.unwrap();
    assert_eq!(edc.seen().len(), 2);
}
