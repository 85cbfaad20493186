use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncWriteExt, BufReader};

use crate::support::*;

/// Answers this many requests on each connection, and closes it when it has read the next. Lists all that it read.
async fn closing_after(answered: usize) -> (Server, Arc<Mutex<Vec<String>>>) {
    let lines = Arc::<Mutex<Vec<String>>>::default();
    let log = lines.clone();
    let server = Server::conversing(move |stream| {
        let (mut stream, log) = (BufReader::new(stream), log.clone());
        async move {
            for count in 0..=answered {
                let Some(seen) = Seen::read(&mut stream).await else { return };
                log.lock().push(seen.line);
                if count < answered {
                    stream.write_all(&reply(200, &[], "ok")).await.ok();
                }
            }
        }
    });
    (server.await, lines)
}

#[tokio::test]
async fn a_server_that_closes_kept_connections_fails_no_request_and_gets_no_change_twice() {
    let ((server, lines), run) = (closing_after(1).await, Setup::open().start());
    let methods = ["GET", "GET", "GET", "POST", "DELETE", "PUT", "GET"];
    for method in methods {
        assert_eq!(run.send(STEP, request(method, server.url("/"), &[], None)).await.unwrap().status, 200, "{method}");
    }
    let changes: Vec<_> = lines.lock().iter().filter(|line| *line != "GET /").cloned().collect();
    assert_eq!(changes, ["POST /", "DELETE /", "PUT /"]);
    assert_eq!(run.exchanges().len(), methods.len());
}

#[tokio::test]
async fn a_server_that_drops_a_new_connection_is_not_asked_again() {
    let (server, lines) = closing_after(0).await;
    let failure = failure(Setup::open().start().get(STEP, server.url("/")).await, "TRANSPORT_FAILED");
    assert_eq!((failure.origin, lines.lock().len()), (testlab_contract::Origin::Sut, 1));
}

#[tokio::test]
async fn an_odd_header_costs_neither_the_reply_nor_the_others() {
    let head = b"HTTP/1.1 200 X\r\nA: x\x01y\r\nB : gr\xF6\xDFe\r\nContent-Length: 2\r\n\r\nok";
    let server = Server::answering(|_| head.to_vec()).await;
    let reply = Setup::open().start().send(STEP, request("GET", server.url("/"), &[], None)).await.unwrap();
    assert_eq!((reply.header("b"), &*reply.body), (Some("größe"), &b"ok"[..]));
}

#[tokio::test]
async fn an_unknown_coding_is_never_judged_as_text() {
    let server = Server::answering(|_| reply(200, &[("Content-Encoding", "compress")], "x")).await;
    let failure = failure(Setup::open().start().get(STEP, server.url("/")).await, "TRANSPORT_FAILED");
    assert!(failure.message.contains("`Content-Encoding: compress`"), "{failure}");
}

#[tokio::test]
async fn no_secret_header_follows_a_redirect_to_another_origin() {
    let other = Server::ok().await;
    let (first, run) = (Server::redirecting(307, other.url("/end")).await, Setup::open().start());
    run.masker.add("violet-kettle", testlab_mask::Source::Declared);
    let headers =
        [("X-Api-Key", "a"), ("Proxy-Authorization", "b"), ("X-Note", "it is violet-kettle"), ("X-Kept", "c")];
    run.send(STEP, request("GET", first.url("/"), &headers, None)).await.unwrap();
    let followed = headers.map(|(name, _)| other.seen()[0].header(&name.to_lowercase()).is_some());
    assert_eq!(followed, [false, false, false, true]);
}
