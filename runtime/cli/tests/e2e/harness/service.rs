use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, Response, Uri};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

/// An HTTP server on a free loopback port, which keeps what it receives.
pub struct Service {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    _runtime: Runtime,
}

#[derive(Clone, Debug)]
pub struct Received {
    pub method: Method,
    /// With its query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

pub struct Reply(Response<Body>);

impl Service {
    /// Answers every request with `{"ok": true}`.
    pub fn ok() -> Self {
        Self::start(|_| Reply::json(json!({"ok": true})))
    }

    /// `answer` may block.
    pub fn start(answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Self {
        let (received, answer) = (Arc::<Mutex<Vec<Received>>>::default(), Arc::new(answer));
        let kept = Arc::clone(&received);
        let handle = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            let request =
                Received { method, path: uri.to_string(), headers, body: String::from_utf8_lossy(&body).into() };
            kept.lock().unwrap().push(request.clone());
            tokio::task::spawn_blocking(move || answer(&request).0).await.unwrap()
        };
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
        Self { url, received, _runtime: runtime }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// `METHOD PATH` of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.received().iter().map(|request| format!("{} {}", request.method, request.path)).collect()
    }
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Body>) -> Self {
        Self(Response::builder().status(status).body(body.into()).unwrap())
    }

    pub fn json(body: Value) -> Self {
        Self::new(200, body.to_string()).with_header("content-type", "application/json")
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.0.headers_mut().append(name, value.parse().unwrap());
        self
    }
}

/// A loopback port on which nothing listens just now.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
