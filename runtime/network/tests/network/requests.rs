use hyper_util::client::proxy::matcher::Matcher;
use serde_json::json;
use testlab_network::Request;

use crate::support::*;

#[tokio::test]
async fn the_url_is_normalised_once_and_recorded_as_sent() {
    let (server, run) = (Server::ok().await, Setup::open().start());
    run.send(STEP, request("put", server.url("/c d/ü/x%2Fy/../z%2F?k=a b#part"), &[], None)).await.unwrap();
    assert_eq!(server.lines(), ["PUT /c%20d/%C3%BC/z%2F?k=a%20b"]);
    assert_eq!(server.seen()[0].header("content-length"), Some("0"));
    assert_eq!(run.exchanges()[0].url, server.url("/c%20d/%C3%BC/z%2F?k=a%20b"));
}

#[tokio::test]
async fn a_reply_keeps_repeated_headers_and_is_decoded() {
    let headers = [("Content-Type", "application/json"), ("X-Twice", "1"), ("X-Twice", "2")];
    let server = Server::answering(move |_| reply(500, &headers, r#"{"a": 1}"#)).await;
    let reply = Setup::open().start().send(STEP, Request::get(server.url("/"))).await.unwrap();
    assert_eq!((reply.status, &*reply.decoded()), (500, &json!({"a": 1})));
    assert_eq!(reply.headers.iter().filter(|(name, _)| name == "x-twice").count(), 2);
    assert_eq!(reply.header("X-Twice"), Some("2"));
}

#[tokio::test]
async fn requests_share_a_connection() {
    let (server, run) = (Server::ok().await, Setup::open().start());
    for _ in 0..3 {
        assert_eq!(run.get(STEP, server.url("/")).await, Ok(200));
    }
    assert_eq!(server.connections(), 1);
}

#[tokio::test]
async fn a_malformed_request_is_the_authors_fault_and_is_recorded() {
    let (server, run) = (Server::ok().await, Setup::open().start());
    let malformed = [
        Request::get("/only/a/path"),
        Request::get("mailto:someone"),
        request("GE T", server.url("/"), &[], None),
        request("GET", server.url("/"), &[("a b", "1")], None),
        request("GET", server.url("/"), &[("a", "1\r\nb: 2")], None),
        request("GET", server.url("/"), &[("a", "ü")], None),
        Request { timeout_s: Some(f64::NAN), ..Request::get(server.url("/")) },
    ];
    let count = malformed.len();
    for request in malformed {
        failure(run.send(STEP, request).await, "AUTHORING_ERROR");
    }
    assert_eq!((run.exchanges().len(), server.connections()), (count, 0));
}

#[tokio::test]
async fn host_and_framing_headers_stay_the_hosts() {
    let (server, run) = (Server::ok().await, Setup::open().start());
    assert_denied(
        run.send(STEP, request("GET", server.url("/"), &[("Host", "other.test")], None)).await,
        "Leave it out",
    );
    assert_eq!(server.connections(), 0);

    let own_host = format!("127.0.0.1:{}", server.port);
    let headers = [("Host", own_host.as_str()), ("Content-Length", "1"), ("Transfer-Encoding", "chunked")];
    run.send(STEP, request("POST", server.url("/"), &headers, Some("four"))).await.unwrap();
    let seen = &server.seen()[0];
    assert_eq!((seen.body.as_str(), seen.header("transfer-encoding")), ("four", None));
}

#[tokio::test]
async fn the_status_of_a_redirect_decides_method_and_body() {
    let cases =
        [(301, "POST", "GET"), (301, "PUT", "PUT"), (302, "PUT", "GET"), (303, "POST", "GET"), (307, "POST", "POST")];
    for (status, method, then) in cases {
        let end = Server::ok().await;
        let (start, run) = (Server::redirecting(status, end.url("/end")).await, Setup::open().start());
        let headers = [("Authorization", "plain"), ("X-Kept", "1")];
        let reply = run.send(STEP, request(method, start.url("/"), &headers, Some("body"))).await.unwrap();

        let seen = &end.seen()[0];
        assert_eq!(seen.line, format!("{then} /end"));
        assert_eq!(seen.body, if then == "GET" { "" } else { "body" });
        assert_eq!((seen.header("x-kept"), seen.header("authorization")), (Some("1"), None));
        assert_eq!((reply.url, run.exchanges().len()), (end.url("/end"), 2));
    }
}

#[tokio::test]
async fn cookies_follow_redirects_and_end_with_their_jar() {
    let server = Server::answering(|seen| match seen.line.as_str() {
        "GET /1" => reply(302, &[("Location", "2"), ("Set-Cookie", "step=1")], ""),
        "GET /2" => reply(302, &[("Location", "3"), ("Set-Cookie", "step=2")], ""),
        _ => reply(200, &[], ""),
    })
    .await;
    let run = Setup::open().start();
    run.get(STEP, server.url("/1")).await.unwrap();
    run.get(STEP, server.url("/3")).await.unwrap();
    let seen = server.seen();
    let cookies: Vec<_> = seen.iter().map(|seen| seen.header("cookie")).collect();
    assert_eq!(cookies, [None, Some("step=1"), Some("step=2"), None]);
}

#[tokio::test]
async fn redirects_end_after_twenty_or_when_unwanted() {
    let (server, run) = (Server::redirecting(302, "/again".to_owned()).await, Setup::open().start());
    failure(run.get(STEP, server.url("/")).await, "TRANSPORT_FAILED");
    assert_eq!(server.seen().len(), 21);
    let unwanted = Request { follow_redirects: false, ..Request::get(server.url("/")) };
    assert_eq!(run.send(STEP, unwanted).await.unwrap().status, 302);
}

#[tokio::test]
async fn a_proxy_carries_what_the_policy_lets_through() {
    let (proxy, target) = (Server::ok().await, Server::ok().await);
    let mut setup = Setup::strict().allow(&target.url(""));
    setup.proxies = Matcher::builder().http(format!("http://user:pass@127.0.0.1:{}", proxy.port)).build();
    let run = setup.start();

    assert_eq!(run.get(STEP, target.url("/a")).await, Ok(200));
    assert_denied(run.get(STEP, proxy.url("/a")).await, "--allow");
    assert_eq!((proxy.lines(), target.connections()), (vec![format!("GET {}", target.url("/a"))], 0));
    assert_eq!(proxy.seen()[0].header("proxy-authorization"), Some("Basic dXNlcjpwYXNz"));
}
