use std::io::Write;
use std::time::Duration;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use testlab_contract::Origin;
use testlab_network::Request;
use tokio::io::{AsyncWriteExt, BufReader};

use crate::support::*;

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

fn limited_to(reply_bytes: u64) -> Run {
    let mut setup = Setup::open();
    setup.settings.limits.reply_bytes = reply_bytes;
    setup.start()
}

/// Sends `part` for ever, with `pause` in between.
async fn endless(part: &'static [u8], pause: Duration) -> Server {
    Server::conversing(move |stream| async move {
        let mut stream = BufReader::new(stream);
        Seen::read(&mut stream).await;
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok();
        while stream.write_all(part).await.is_ok() {
            tokio::time::sleep(pause).await;
        }
    })
    .await
}

async fn silent() -> Server {
    Server::answering(|_| Vec::new()).await
}

#[tokio::test]
async fn compressed_replies_are_unpacked_and_keep_their_headers() {
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflated.write_all(b"plain").unwrap();
    for (coding, body) in [("gzip", gzip(b"plain")), ("deflate", deflated.finish().unwrap())] {
        let server = Server::answering(move |_| reply(200, &[("Content-Encoding", coding)], &body)).await;
        let reply = limited_to(100).send(STEP, Request::get(server.url("/"))).await.unwrap();
        assert_eq!((&*reply.body, reply.header("content-encoding")), (&b"plain"[..], Some(coding)));
    }
}

#[tokio::test]
async fn the_limit_counts_bytes_after_decompression() {
    let server = Server::answering(|_| reply(200, &[("Content-Encoding", "gzip")], gzip(&[0; 10_000]))).await;
    assert_eq!(limited_to(10_000).get(STEP, server.url("/")).await, Ok(200));
    let failure = failure(limited_to(9_999).get(STEP, server.url("/")).await, "LIMIT_EXCEEDED");
    assert!(failure.origin == Origin::Sut && failure.message.contains("limits.reply_bytes"), "{failure}");
}

#[tokio::test]
async fn a_corrupt_or_cut_reply_is_a_transport_failure() {
    let corrupt = Server::answering(|_| reply(200, &[("Content-Encoding", "gzip")], "not gzip")).await;
    let hanging_up = Server::conversing(async |stream| drop(Seen::read(&mut BufReader::new(stream)).await)).await;
    for server in [corrupt, hanging_up] {
        let failure = failure(limited_to(100).get(STEP, server.url("/?token=hush")).await, "TRANSPORT_FAILED");
        assert!(!failure.message.contains("hush"), "{failure}");
        assert_eq!(server.connections(), 1);
    }
}

#[tokio::test]
async fn an_endless_reply_ends_at_the_limit() {
    let server = endless(&[b'x'; 4096], Duration::ZERO).await;
    failure(limited_to(20_000).get(STEP, server.url("/")).await, "LIMIT_EXCEEDED");
}

#[tokio::test]
async fn silent_and_dripping_replies_time_out() {
    for server in [silent().await, endless(b"x", Duration::from_millis(5)).await] {
        let request = Request { timeout_s: Some(0.05), ..Request::get(server.url("/")) };
        let failure = failure(Setup::open().start().send(STEP, request).await, "TRANSPORT_FAILED");
        assert!(failure.message.contains("timed out"), "{failure}");
    }
}

#[tokio::test]
async fn a_huge_timeout_is_no_timeout() {
    let server = Server::ok().await;
    let request = Request { timeout_s: Some(1e300), ..Request::get(server.url("/")) };
    assert_eq!(Setup::open().start().send(STEP, request).await.unwrap().status, 200);
}

#[tokio::test]
async fn an_abandoned_request_is_still_recorded() {
    let (server, run) = (silent().await, Setup::open().start());
    assert!(tokio::time::timeout(Duration::from_millis(20), run.get(STEP, server.url("/quiet"))).await.is_err());
    let exchange = run.exchanges().remove(0);
    assert_eq!(exchange.url, server.url("/quiet"));
    failure(exchange.outcome, "TRANSPORT_FAILED");
}

#[tokio::test]
async fn a_folded_header_and_a_long_head_are_read() {
    let headers = [vec![("X-Filler", "1"); 200], vec![("X-Folded", "a\r\n b")]].concat();
    let server = Server::answering(move |_| reply(200, &headers, "")).await;
    let reply = limited_to(100).send(STEP, Request::get(server.url("/"))).await.unwrap();
    assert_eq!(reply.header("x-folded"), Some("a b"));
}

#[tokio::test]
async fn json_is_also_bounded_by_what_it_takes_once_parsed() {
    let zeros = format!("[{}0]", "0,".repeat(400));
    let get = async |content_type: &'static str| {
        let zeros = zeros.clone();
        let server = Server::answering(move |_| reply(200, &[("Content-Type", content_type)], &zeros)).await;
        limited_to(1000).send(STEP, Request::get(server.url("/"))).await
    };
    assert_eq!(get("text/plain").await.unwrap().body.len(), zeros.len());
    assert!(failure(get("application/json").await, "LIMIT_EXCEEDED").message.contains("once parsed"));
}
