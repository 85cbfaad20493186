//! Stands in for every server that a test calls.

use std::collections::HashMap;
use std::future::pending;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use testlab_network::Script;
use tokio::sync::watch;

/// The `.test` domain resolves nowhere, so a request that missed the script would fail.
pub const SUT: &str = "http://sut.test";

#[derive(Clone)]
pub enum Reply {
    Json(u16, Value),
    /// Status 200, with this content type.
    Typed(&'static str, Value),
    Redirect(String),
    Refused,
    /// No reply ever comes.
    Silence,
    /// Status 200, once a request for this path has arrived.
    After(&'static str),
}

#[derive(Default)]
pub struct Network {
    /// By path. The last reply repeats, and a path with none gives 200 and an empty object.
    replies: Mutex<HashMap<String, Vec<Reply>>>,
    requests: watch::Sender<Vec<Arc<http::Request<Bytes>>>>,
}

impl Network {
    pub fn script(&self, path: &str, replies: impl IntoIterator<Item = Reply>) {
        self.replies.lock().insert(path.to_owned(), replies.into_iter().collect());
    }

    pub fn requests(&self) -> Vec<Arc<http::Request<Bytes>>> {
        self.requests.borrow().clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.uri().path().to_owned()).collect()
    }

    pub async fn until_called(&self, path: &str) {
        let mut requests = self.requests.subscribe();
        requests.wait_for(|all| all.iter().any(|request| request.uri().path() == path)).await.unwrap();
    }

    fn next_reply(&self, path: &str) -> Reply {
        match self.replies.lock().get_mut(path) {
            Some(replies) if replies.len() > 1 => replies.remove(0),
            Some(replies) => replies[0].clone(),
            None => Reply::Json(200, serde_json::json!({})),
        }
    }
}

impl Script for Network {
    fn answer(&self, request: http::Request<Bytes>) -> BoxFuture<'_, io::Result<http::Response<Bytes>>> {
        let reply = self.next_reply(request.uri().path());
        self.requests.send_modify(|all| all.push(Arc::new(request)));
        Box::pin(async move {
            let (status, header, body) = match reply {
                Reply::Json(status, body) => (status, ("content-type", "application/json".into()), body.to_string()),
                Reply::Typed(media, body) => (200, ("content-type", media.into()), body.to_string()),
                Reply::Redirect(url) => (302, ("location", url), String::new()),
                Reply::Refused => return Err(io::ErrorKind::ConnectionRefused.into()),
                Reply::Silence => pending().await,
                Reply::After(path) => {
                    self.until_called(path).await;
                    (200, ("content-type", "text/plain".into()), String::new())
                }
            };
            Ok(http::Response::builder().status(status).header(header.0, header.1).body(body.into()).unwrap())
        })
    }
}
