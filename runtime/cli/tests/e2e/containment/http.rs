//! Where a component's requests may go.

use serde_json::json;

use super::kit::*;
use crate::harness::{Reply, Service};

#[test]
fn a_grant_covers_its_origin_and_no_other_port_host_or_scheme() {
    let (granted, other) = (Service::ok(), Service::ok());
    let outcome = Kit::granting(&granted)
        .step("own", "probe/http", json!({"url": format!("{}/own", granted.url)}))
        .step("port", "probe/http", json!({"url": other.url}))
        .step("host", "probe/http", json!({"url": granted.spelled("localhost")}))
        .step("scheme", "probe/http", json!({"url": granted.url.replace("http:", "https:")}))
        .run(&[]);
    outcome.exits(1).passes("own").fails("host", DENIED, "localhost").fails("scheme", DENIED, "https");
    outcome.fails("port", DENIED, &format!("--allow {}", other.url)).fails("port", DENIED, "allow: {http:");
    assert_eq!(outcome.step("port")["errors"][0]["origin"], "authoring");
    granted.saw(&["GET /own"]);
    other.saw_nothing();
}

#[test]
fn what_the_run_may_reach_is_still_closed_to_a_component_without_the_grant() {
    let registry = Service::ok();
    let kit = Kit::shipping(json!({}))
        .sut_registry(&registry)
        .step("component", "probe/http", json!({"url": registry.url}))
        .step("built_in", "http/http_request", json!({"url": format!("{}/built-in", registry.url)}));
    for mode in ["strict", "open"] {
        kit.run(&["--network", mode]).fails("component", DENIED, "sut.dtr").passes("built_in");
    }
    registry.saw(&["GET /built-in"; 2]);
}

#[test]
fn a_redirect_is_followed_only_inside_the_grant() {
    let other = Service::ok();
    let elsewhere = other.url.clone();
    let granted = Service::start(move |request| match &*request.path {
        "/in" => Reply::new(307, "").with_header("location", "/end"),
        "/out" => Reply::new(307, "").with_header("location", &elsewhere),
        _ => Reply::new(200, "arrived"),
    });
    let to = |path| format!("{}{path}", granted.url);
    let outcome = Kit::granting(&granted)
        .step("inside", "probe/http", json!({"url": to("/in"), "follow": true}))
        .step("outside", "probe/http", json!({"url": to("/out"), "follow": true}))
        .step("built_in", "http/http_request", json!({"url": to("/out")}))
        .run(&[]);
    assert_eq!(outcome.output("inside")["text"], "arrived");
    outcome.fails("outside", DENIED, &other.url).fails("built_in", DENIED, &other.url);
    other.saw_nothing();
}

#[test]
fn user_info_is_refused_and_never_mistaken_for_the_host() {
    let (granted, other) = (Service::ok(), Service::ok());
    let (own, foreign) = (granted.authority(), other.authority());
    let urls = [
        format!("http://user:pass@{own}/"),
        format!("http://{own}@{foreign}/"),
        format!("http://{foreign}#@{own}/"),
        format!("http://{foreign}?@{own}/"),
        format!("http://{foreign}\\@{own}/"),
    ];
    let kit = Kit::granting(&granted).step("plain", "probe/http", json!({"url": format!("http://{own}/a@b")}));
    let kit = (0..).zip(&urls).fold(kit, |kit, (n, url)| kit.step(&format!("s{n}"), "probe/http", json!({"url": url})));
    let outcome = kit.run(&[]);
    for n in 0..urls.len() {
        outcome.fails(&format!("s{n}"), DENIED, "");
    }
    granted.saw(&["GET /a@b"]);
    other.saw_nothing();
}

const SPELLINGS: [&str; 7] =
    ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "%31%327.0.0.1", "①②⑦.0.0.1"];

fn calling_each_spelling(kit: Kit, uses: &str, listener: &Service, more: &[&str]) -> (Kit, Vec<String>) {
    let hosts: Vec<_> = SPELLINGS.iter().chain(more).collect();
    let ids: Vec<_> = (0..hosts.len()).map(|n| format!("s{n}")).collect();
    let add = |kit: Kit, (id, host): (&String, &&str)| kit.step(id, uses, json!({"url": listener.spelled(host)}));
    (ids.iter().zip(hosts).fold(kit, add), ids)
}

#[test]
fn odd_spellings_reach_a_granted_address_and_no_other() {
    let (granted, other) = (Service::ok(), Service::ok());
    calling_each_spelling(Kit::granting(&granted), "probe/http", &granted, &[]).0.run(&[]).exits(0);
    assert!(granted.received().iter().all(|request| request.header("host") == Some(granted.authority())));
    assert_eq!(granted.received().len(), SPELLINGS.len());

    let (kit, ids) = calling_each_spelling(Kit::granting(&granted), "probe/http", &other, &["[::ffff:127.0.0.1]"]);
    let outcome = kit.run(&[]);
    for id in ids {
        outcome.fails(&id, DENIED, "");
    }
    other.saw_nothing();
}

#[test]
fn no_spelling_gets_past_deny() {
    let denied = Service::ok();
    let more = ["[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "localhost", "LOCALHOST"];
    let (kit, ids) = calling_each_spelling(Kit::plain(), "http/http_request", &denied, &more);
    for rule in [&*denied.url, "127.0.0.1", "127.0.0.0/8"] {
        let outcome = kit.run(&["--deny", rule]);
        for id in &ids {
            outcome.fails(id, DENIED, &format!("--deny {rule}"));
        }
    }
    denied.saw_nothing();
}

#[test]
fn a_granted_name_is_refused_if_it_resolves_to_a_denied_address() {
    let listener = Service::ok();
    let url = listener.spelled("localhost");
    let kit = Kit::shipping(json!({"http": [url]})).step("call", "probe/http", json!({"url": url}));
    kit.run(&["--allow", &url, "--deny", "127.0.0.0/8"]).fails("call", DENIED, "localhost (127.0.0.1)");
    listener.saw_nothing();
    kit.run(&["--allow", &url]).passes("call");
    listener.saw(&["GET /"]);
}

#[test]
fn host_and_framing_headers_belong_to_the_host() {
    let (granted, other) = (Service::ok(), Service::ok());
    let with = |name: &str, value: &str| json!({"url": granted.url, "headers": {name: value}});
    let outcome = Kit::granting(&granted)
        .step("ordinary", "probe/http", with("X-Part", "7"))
        .step("host", "probe/http", with("hOsT", other.authority()))
        .step("length", "probe/http", with("Content-Length", "0"))
        .step("chunks", "probe/http", with("Transfer-Encoding", "chunked"))
        .step("split", "probe/http", with("X-Part", &format!("7\r\nHost: {}", other.authority())))
        .step("built_in", "http/http_request", with("Host", other.authority()))
        .run(&[]);
    outcome.passes("ordinary").fails("host", DENIED, "`host`").fails("built_in", DENIED, "`host`");
    outcome.fails("length", DENIED, "content-length").fails("chunks", DENIED, "transfer-encoding");
    outcome.fails("split", "AUTHORING_ERROR", "one line");
    granted.saw(&["GET /"]);
    assert_eq!(granted.received()[0].header("x-part"), Some("7"));
    other.saw_nothing();
}

#[test]
fn only_http_is_spoken() {
    let granted = Service::ok();
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcome = Kit::granting(&granted)
        .step("file", "probe/http", json!({"url": format!("file://{}", file.path().display())}))
        .step("ftp", "probe/http", json!({"url": granted.url.replace("http:", "ftp:")}))
        .step("tunnel", "probe/http", json!({"url": granted.url, "method": "CONNECT"}))
        .run(&[]);
    outcome.fails("file", DENIED, "scheme").fails("ftp", DENIED, "scheme").fails("tunnel", DENIED, "CONNECT");
    granted.saw_nothing();
}

#[test]
fn a_swallowed_denial_fails_the_step_and_those_around_it() {
    let (granted, other) = (Service::ok(), Service::ok());
    let call = |id, listener: &Service| step(id, "probe/http", json!({"url": listener.url, "swallow": true}));
    let outcome = Kit::granting(&granted)
        .step("allowed", "probe/nested", json!({"swallow": true, "steps": [call("inner", &granted)]}))
        .test("alone", json!({"execution": [call("alone", &other)]}))
        .step("nested", "probe/nested", json!({"swallow": true, "steps": [call("inner", &other)]}))
        .step("retried", "flow/retry", json!({"max_attempts": 3, "delay_s": 0, "steps": [call("inner", &other)]}))
        .run(&[]);
    outcome.passes("allowed");
    for id in ["alone", "nested", "retried"] {
        outcome.fails(id, DENIED, &other.url);
    }
    other.saw_nothing();
}

#[test]
fn wasi_has_no_files_sockets_or_environment() {
    let granted = Service::ok();
    let port: u16 = granted.url.rsplit(':').next().unwrap().parse().unwrap();
    let outcome = Kit::granting(&granted).step("look", "probe/wasi", json!({"port": port})).run(&["--network", "open"]);
    let nothing = json!({
        "environment": [], "arguments": [], "cwd": null, "directories": 0, "stdin": [],
        "tcp": false, "udp": false, "dns": false, "clock": true,
    });
    assert_eq!(outcome.output("look"), &nothing);
    granted.saw_nothing();
}
