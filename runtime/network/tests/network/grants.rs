use testlab_network::{Caller, Source};

use crate::support::*;

#[tokio::test]
async fn a_component_reaches_its_target_and_no_other_port_or_host() {
    let (dtr, other) = (Server::ok().await, Server::ok().await);
    let run = Setup::open().bind("sut.dtr.base_url", &dtr.url("/api")).supplied("other", other.url("")).start();
    let grant = run.grant(&["sut.dtr"]);
    let acme = Caller::Component(&grant);

    assert_denied(run.get(acme, other.url("/")).await, r#"`allow: {http: ["sut.dtr", "env.other"]}`"#);
    assert_denied(run.get(acme, format!("http://localhost:{}/", dtr.port)).await, "--allow http://localhost:");
    assert_denied(run.get(acme, format!("https://127.0.0.1:{}/", dtr.port)).await, "--allow https://127.0.0.1:");
    assert_eq!(dtr.connections() + other.connections(), 0);
    assert_eq!(run.get(acme, dtr.url("/api/shells")).await, Ok(200));
}

#[tokio::test]
async fn a_redirect_out_of_the_grant_is_denied() {
    let outside = Server::ok().await;
    let dtr = Server::redirecting(302, outside.url("/")).await;
    let run = Setup::open().bind("sut.dtr.base_url", &dtr.url("")).start();
    assert_denied(run.get(Caller::Component(&run.grant(&["sut.dtr"])), dtr.url("/")).await, "may not call");
    assert_eq!((dtr.seen().len(), outside.connections()), (1, 0));
}

#[tokio::test]
async fn user_info_other_schemes_and_the_hosts_headers_are_denied() {
    let dtr = Server::ok().await;
    let run = Setup::open().bind("sut.dtr.base_url", &dtr.url("")).start();
    let grant = run.grant(&["sut.dtr"]);
    let with_user = format!("http://user:pass@127.0.0.1:{}/", dtr.port);
    let requests = [
        request("GET", &with_user, &[], None),
        request("GET", format!("ws://127.0.0.1:{}/", dtr.port), &[], None),
        request("CONNECT", dtr.url("/"), &[], None),
        request("GET", dtr.url("/"), &[("HOST", "other.test")], None),
        request("POST", dtr.url("/"), &[("Content-Length", "0")], Some("smuggled")),
    ];
    for request in requests {
        failure(run.send(Caller::Component(&grant), request).await, "CAPABILITY_DENIED");
    }
    assert_eq!(dtr.connections(), 0);

    run.get(STEP, with_user).await.unwrap();
    assert_eq!(dtr.seen()[0].header("authorization"), Some("Basic dXNlcjpwYXNz"));
}

#[tokio::test]
async fn a_target_without_its_flag_grants_nothing() {
    let server = Server::ok().await;
    let url = server.url("");
    let run = Setup::open().start();
    assert_denied(run.get(Caller::Component(&run.grant(&[&url])), &url).await, &format!("run with `--allow {url}`"));
    assert_eq!(server.connections(), 0);

    let run = Setup::strict().allow(&url).start();
    assert_eq!(run.get(Caller::Component(&run.grant(&[&url])), &url).await, Ok(200));
}

#[tokio::test]
async fn a_management_api_needs_the_connector_in_the_grant_on_an_open_network_too() {
    let edc = Server::ok().await;
    let run = Setup::open().engine(&edc).bind("sut.dtr.base_url", &edc.url("/dtr")).allow("engine.connector").start();
    let url = edc.url("/management/v3/edrs");
    assert_denied(run.get(Caller::Component(&run.grant(&["sut.dtr"])), &url).await, r#""engine.connector"]"#);
    assert_eq!(edc.connections(), 0);
    assert_eq!(run.get(Caller::Component(&run.grant(&["engine.connector"])), &url).await, Ok(200));
}

#[tokio::test]
async fn an_installed_plugin_has_what_the_settings_give_it() {
    let (team, other) = (Server::ok().await, Server::ok().await);
    let run = Setup::strict().start();
    let grant = run.network.grant("notify", Source::Installed, &[team.url("")]).unwrap();
    assert_eq!(run.get(Caller::Component(&grant), team.url("/")).await, Ok(200));
    assert_denied(run.get(Caller::Component(&grant), other.url("/")).await, "under `plugins.notify` in the settings");
    assert_eq!(other.connections(), 0);
}
