use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn wasi_has_a_clock_and_nothing_else() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let seen = run(&probe(), "wasi", json!({ "port": listener.local_addr().unwrap().port() })).await.unwrap();
    let nothing = json!({
        "environment": [], "arguments": [], "cwd": null, "directories": 0, "stdin": [],
        "tcp": false, "udp": false, "dns": false, "clock": true,
    });
    assert_eq!(seen, nothing);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

async fn printed(params: Value) -> Vec<String> {
    let host = Recorder::new();
    run_as(&probe(), allowing(ALL_RIGHTS, &host), "print", params).await.unwrap();
    host.calls()
}

#[tokio::test]
async fn output_becomes_log_lines() {
    assert_eq!(printed(json!({ "text": "a\r\nb", "times": 2 })).await, ["Info a", "Info ba", "Info b"]);
    assert_eq!(printed(json!({ "text": "oops\n", "name": "stderr" })).await, ["Warning oops"]);
}

#[tokio::test]
async fn output_is_capped() {
    assert_eq!(printed(json!({ "text": "x".repeat(10_000) })).await, [format!("Info {}", "x".repeat(2048))]);
    let lines = printed(json!({ "text": "x\n".repeat(1000), "times": 5 })).await;
    assert_eq!((lines.len(), &*lines[1000]), (1001, "Info (output past 1000 lines is left out)"));
}
