use std::io::Read;
use std::time::Duration;

use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::{Value, json};
use testlab_mocks::{MockHub, Route};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::*;

const MIB: usize = 1 << 20;

/// The status line of the reply to a call that announces a large body and sends none.
async fn announce(lab: &Lab, path: &str) -> String {
    let mut client = TcpStream::connect(("127.0.0.1", lab.server.port())).await.unwrap();
    let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MIB}\r\n\r\n");
    client.write_all(head.as_bytes()).await.unwrap();
    let mut line = String::new();
    tokio::time::timeout(Duration::from_secs(20), BufReader::new(client).read_line(&mut line)).await.unwrap().unwrap();
    line
}

#[tokio::test]
async fn a_large_body_is_not_read_of_a_call_that_its_head_refuses() {
    let lab = Lab::of(MockHub::new(2 * MIB as u64));
    let run = lab.run("a", keyed_hook());
    let mut wait = run.wait("POST", "/hook", 30.0).unwrap();
    assert!(announce(&lab, "/runs/a/hook").await.contains("401"));
    let arrival = wait.arrival().await.unwrap();
    assert!(arrival.refused.is_some() && arrival.call.body.is_null());

    assert_eq!(lab.post("/hook", "[1]").await.0, 401);
    assert_eq!(*wait.arrival().await.unwrap().call.body, json!([1]));

    assert!(announce(&lab, "/runs/a/other").await.contains("404"));
    run.set_held(true);
    assert!(announce(&lab, "/runs/a/hook").await.contains("404"));
}

#[tokio::test]
async fn a_body_counts_as_what_it_takes_once_parsed() {
    let lab = Lab::of(MockHub::new(MIB as u64).with_total_body_bytes(MIB));
    let run = lab.run("a", hook());
    let zeros = format!("[{}0]", "0,".repeat(50_000));
    let (status, refusal) = lab.post("/hook", zeros.clone()).await;
    assert!(status == 413 && refusal["detail"].as_str().unwrap().contains("limits.reply_bytes"), "{refusal}");

    let text = format!("\"{zeros}");
    for body in [Value::from(&*text).to_string(), text.clone()] {
        assert_eq!(lab.post("/hook", body).await.0, 200);
        assert_eq!(*next_call(&run).await.body, text);
    }
}

#[tokio::test]
async fn no_object_passes_for_a_number() {
    let lab = Lab::of(MockHub::new(MIB as u64));
    let run = lab.run("a", hook());
    lab.post("/hook", r#"{"$serde_json::private::Number": "1"}"#).await;
    assert!(next_call(&run).await.body.is_object());
}

#[tokio::test]
async fn large_bodies_share_a_total_that_small_ones_are_outside_of() {
    let lab = Lab::of(MockHub::new(MIB as u64).with_total_body_bytes(MIB));
    let keeping = lab.run("a", Route { path: "/kept".to_owned(), ..hook() });
    let run = lab.run("b", hook());
    let large = "x".repeat(MIB / 3);
    assert_eq!(lab.post("/kept", large.clone()).await.0, 200);

    let mut wait = run.wait("POST", "/hook", 0.01).unwrap();
    assert_eq!(lab.post("/hook", large.clone()).await.0, 503);
    assert!(wait.arrival().await.unwrap_err().message.contains("too many large bodies"));
    assert_eq!(lab.post("/hook", "1").await.0, 200);

    drop(keeping);
    assert_eq!(lab.post("/hook", large).await.0, 200);
}

#[tokio::test]
async fn a_body_is_read_by_its_coding_and_its_charset_within_the_limit() {
    let lab = Lab::start();
    let run = lab.run("a", hook());
    let send = async |coding: &str, plain: &[u8]| {
        let mut coded = Vec::new();
        GzEncoder::new(plain, Compression::best()).read_to_end(&mut coded).unwrap();
        let request = lab.request("POST /runs/a/hook").header("Content-Type", "text/plain; charset=latin1");
        request.header("Content-Encoding", coding).body(coded).send().await.unwrap().status()
    };
    assert_eq!(send("gzip", b"gr\xF6\xDFe").await, 200);
    assert_eq!(*next_call(&run).await.body, json!("größe"));
    assert_eq!(send("gzip", &[b' '; MAX_BODY + 1]).await, 413);
    assert_eq!(send("compress", b"{}").await, 415);
    assert_eq!(send("br", b"{}").await, 400);
}
