use std::net::Ipv4Addr;
use std::sync::Arc;

use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use testlab_contract::Failure;
use testlab_mocks::{InboundCall, MockHub, MockReply, Responder, Route, RunMocks, Server};

pub const MAX_BODY: usize = 1000;

pub struct Lab {
    pub hub: MockHub,
    pub server: Server,
    client: Client,
}

impl Lab {
    pub fn start() -> Self {
        Self::of(MockHub::new(MAX_BODY as u64))
    }

    pub fn of(hub: MockHub) -> Self {
        let server = hub.listen(Ipv4Addr::LOCALHOST.into(), 0).unwrap();
        Self { hub, server, client: Client::builder().no_proxy().tls_certs_only([]).build().unwrap() }
    }

    pub fn origin(&self) -> String {
        format!("http://localhost:{}", self.server.port())
    }

    /// A run with the one mock `route`.
    pub fn run(&self, id: &str, route: Route) -> RunMocks {
        let run = self.hub.open_run(id, &self.origin()).unwrap();
        run.register(route).unwrap();
        run
    }

    /// `line` is a method and a path.
    pub fn request(&self, line: &str) -> RequestBuilder {
        let (method, path) = line.split_once(' ').unwrap();
        self.client.request(method.parse().unwrap(), format!("{}{path}", self.origin()))
    }

    pub async fn status(&self, line: &str, key: Option<&str>) -> u16 {
        let request = key.into_iter().fold(self.request(line), |request, key| request.header("x-api-key", key));
        request.send().await.unwrap().status().as_u16()
    }

    pub async fn post(&self, path: &str, body: impl Into<reqwest::Body>) -> (u16, Value) {
        let response = self.request(&format!("POST {path}")).body(body).send().await.unwrap();
        (response.status().as_u16(), serde_json::from_slice(&response.bytes().await.unwrap()).unwrap())
    }
}

pub fn reply(status: u16, body: Value) -> MockReply {
    MockReply { status, headers: Vec::new(), body }
}

/// A public `POST /hook`.
pub fn hook() -> Route {
    let responder = Responder::Fixed(reply(200, json!({})));
    Route { method: "post".to_owned(), path: "/hook".to_owned(), key_header: None, listen: true, responder }
}

pub fn keyed_hook() -> Route {
    Route { key_header: Some("X-Api-Key".to_owned()), ..hook() }
}

pub fn computed_hook<F>(timeout_s: f64, answer: impl Fn(InboundCall) -> F + Send + Sync + 'static) -> Route
where
    F: Future<Output = Result<MockReply, Failure>> + Send + 'static,
{
    Route {
        responder: Responder::Computed { answer: Arc::new(move |call| Box::pin(answer(call))), timeout_s },
        ..hook()
    }
}

pub async fn next_call(run: &RunMocks) -> InboundCall {
    run.wait("POST", "/hook", 30.0).unwrap().arrival().await.unwrap().call
}
