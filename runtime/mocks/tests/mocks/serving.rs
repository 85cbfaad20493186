use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use hyper::body::Frame;
use parking_lot::Mutex;
use serde_json::Value;
use testlab_mocks::{Listeners, MockHub};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

#[tokio::test]
async fn health_is_served_on_both_loopback_addresses() {
    let lab = Lab::start();
    let health: Value =
        serde_json::from_slice(&lab.request("GET /testlab/health").send().await.unwrap().bytes().await.unwrap())
            .unwrap();
    assert_eq!(health["status"], "ok");
    if TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).await.is_ok() {
        TcpStream::connect((Ipv6Addr::LOCALHOST, lab.server.port())).await.unwrap();
    }
}

#[tokio::test]
async fn a_taken_port_is_named_with_the_remedy() {
    let lab = Lab::start();
    let port = lab.server.port();
    let failure = lab.hub.listen(LOOPBACK, port).err().unwrap();
    assert!(failure.message.contains(&port.to_string()) && failure.message.contains("server_port"), "{failure}");
}

#[tokio::test]
async fn a_stalled_client_is_cut_off() {
    let listeners = Listeners::bind(LOOPBACK, 0).unwrap().with_stall_timeout(Duration::from_millis(20));
    let server = listeners.serve(MockHub::new(0).router());
    let mut client = TcpStream::connect((LOOPBACK, server.port())).await.unwrap();
    client.write_all(b"GET /hook HTTP/1.1\r\nHost:").await.unwrap();
    assert!(tokio::time::timeout(Duration::from_secs(20), client.read_to_end(&mut Vec::new())).await.is_ok());
}

#[tokio::test]
async fn shutdown_finishes_a_reply_and_frees_the_port() {
    let lab = Lab::start();
    let (started, mut answering) = tokio::sync::mpsc::unbounded_channel();
    let slow = move |_| {
        started.send(()).unwrap();
        async {
            tokio::time::sleep(Duration::from_millis(20)).await;
            Ok(reply(200, Value::Null))
        }
    };
    let _run = lab.run("a", computed_hook(30.0, slow));
    let port = lab.server.port();
    let _idle = TcpStream::connect((LOOPBACK, port)).await.unwrap();
    let calling = tokio::spawn(lab.request("POST /hook").send());

    answering.recv().await;
    lab.server.shutdown().await;
    assert_eq!(calling.await.unwrap().unwrap().status(), 200);
    assert_eq!(lab.hub.listen(LOOPBACK, port).unwrap().port(), port);
}

#[tokio::test]
async fn a_client_that_stops_reading_is_cut_off() {
    let (alive, mut watch) = tokio::sync::mpsc::channel::<()>(1);
    let reply = Arc::new(Mutex::new(Some(Body::new(Endless { _alive: alive }))));
    let router = Router::new().fallback(async move || reply.lock().take().unwrap());
    let server = Listeners::bind(LOOPBACK, 0).unwrap().with_stall_timeout(Duration::from_millis(500)).serve(router);
    let mut client = TcpStream::connect((LOOPBACK, server.port())).await.unwrap();
    client.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").await.unwrap();
    assert_eq!(tokio::time::timeout(Duration::from_secs(60), watch.recv()).await, Ok(None));
}

/// A reply whose channel closes when the server gives it up.
struct Endless {
    _alive: tokio::sync::mpsc::Sender<()>,
}

impl HttpBody for Endless {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(Some(Ok(Frame::data(Bytes::from_static(&[0; 1 << 16])))))
    }
}
