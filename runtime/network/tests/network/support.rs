use std::sync::Arc;

use hyper_util::client::proxy::matcher::Matcher;
use parking_lot::Mutex;
use serde_json::{Value, json};
use testlab_contract::Failure;
use testlab_mask::Masker;
use testlab_network::{
    Caller, Config, Cookies, Exchange, Grant, Mode, Network, OwnMocks, Reply, Request, Service, Source, Transport,
    Variable,
};
use testlab_settings::{Bindings, Inputs, Requirements, Settings};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

pub const STEP: Caller<'_> = Caller::BuiltIn { management: false };
pub const CONNECTOR_STEP: Caller<'_> = Caller::BuiltIn { management: true };
pub const ENGINE_KEY: &str = "engine/key+7f3a=";

/// A request as it came off the wire.
#[derive(Clone, Debug)]
pub struct Seen {
    /// Such as `GET /path`.
    pub line: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub async fn read(stream: &mut BufReader<impl AsyncRead + AsyncWrite + Unpin>) -> Option<Self> {
        let mut lines = stream.lines();
        let line = lines.next_line().await.ok()??.rsplit_once(' ')?.0.to_owned();
        let mut seen = Self { line, headers: Vec::new(), body: String::new() };
        while let Some((name, value)) = lines.next_line().await.ok()??.split_once(": ") {
            seen.headers.push((name.to_owned(), value.to_owned()));
        }
        let length = seen.header("content-length").map_or(0, |length| length.parse().unwrap());
        lines.into_inner().take(length).read_to_string(&mut seen.body).await.ok()?;
        Some(seen)
    }
}

pub struct Server {
    pub port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
    connections: Arc<Mutex<usize>>,
}

impl Server {
    pub async fn ok() -> Self {
        Self::answering(|_| reply(200, &[], "ok")).await
    }

    pub async fn redirecting(status: u16, location: String) -> Self {
        Self::answering(move |_| reply(status, &[("Location", &location)], "")).await
    }

    pub async fn answering(answer: impl Fn(&Seen) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let answer = Arc::new(answer);
        let seen = Arc::<Mutex<Vec<Seen>>>::default();
        let log = seen.clone();
        let server = Self::conversing(move |stream| {
            let (answer, log) = (answer.clone(), log.clone());
            async move {
                let mut stream = BufReader::new(stream);
                while let Some(request) = Seen::read(&mut stream).await {
                    let bytes = answer(&request);
                    log.lock().push(request);
                    stream.write_all(&bytes).await.ok();
                }
            }
        });
        Self { seen, ..server.await }
    }

    pub async fn conversing<F: Future<Output = ()> + Send + 'static>(
        converse: impl Fn(TcpStream) -> F + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server =
            Self { port: listener.local_addr().unwrap().port(), seen: Arc::default(), connections: Arc::default() };
        let connections = server.connections.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                *connections.lock() += 1;
                tokio::spawn(converse(stream));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().clone()
    }

    pub fn lines(&self) -> Vec<String> {
        self.seen().into_iter().map(|seen| seen.line).collect()
    }

    pub fn connections(&self) -> usize {
        *self.connections.lock()
    }
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Vec<u8> {
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn request(method: &str, url: impl Into<String>, headers: &[(&str, &str)], body: Option<&str>) -> Request {
    Request {
        method: method.to_owned(),
        headers: headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
        body: body.map(|body| body.to_owned().into()),
        ..Request::get(url)
    }
}

/// The failure, which must have `code`.
#[track_caller]
pub fn failure<T: std::fmt::Debug>(outcome: Result<T, Failure>, code: &str) -> Failure {
    let failure = outcome.unwrap_err();
    assert_eq!(failure.code, code, "{failure}");
    failure
}

/// Asserts a denial whose message has `remedy`.
#[track_caller]
pub fn assert_denied<T: std::fmt::Debug>(outcome: Result<T, Failure>, remedy: &str) {
    let failure = failure(outcome, "CAPABILITY_DENIED");
    assert!(failure.message.contains(remedy), "{failure}");
}

pub struct Setup {
    pub mode: Mode,
    pub settings: Settings,
    pub services: Vec<Service>,
    pub mocks: Option<OwnMocks>,
    pub proxies: Matcher,
    inputs: Inputs,
    variables: Vec<(String, Value, bool)>,
}

impl Setup {
    pub fn open() -> Self {
        Self {
            mode: Mode::Open,
            settings: Settings::default(),
            services: Vec::new(),
            mocks: None,
            proxies: Matcher::builder().build(),
            inputs: Inputs::default(),
            variables: Vec::new(),
        }
    }

    pub fn strict() -> Self {
        Self { mode: Mode::Strict, ..Self::open() }
    }

    pub fn bind(mut self, field: &str, value: &str) -> Self {
        self.inputs.insert(format!("infrastructure.{field}"), json!(value));
        self
    }

    /// Binds the engine's connector at `/management`, with [`ENGINE_KEY`].
    pub fn engine(self, server: &Server) -> Self {
        self.bind("engine.connector.management_url", &server.url("/management"))
            .bind("engine.connector.api_key", ENGINE_KEY)
    }

    pub fn supplied(mut self, id: &str, value: impl Into<Value>) -> Self {
        self.variables.push((id.to_owned(), value.into(), true));
        self
    }

    pub fn written(mut self, id: &str, url: &str) -> Self {
        self.variables.push((id.to_owned(), url.into(), false));
        self
    }

    pub fn allow(mut self, target: &str) -> Self {
        self.settings.allow.push(target.to_owned());
        self
    }

    pub fn deny(mut self, rule: &str) -> Self {
        self.settings.deny.push(rule.to_owned());
        self
    }

    pub fn service(mut self, service: Service) -> Self {
        self.services.push(service);
        self
    }

    pub fn start(self) -> Run {
        let masker = Arc::new(Masker::new());
        let network = Network::new(Config {
            transport: Transport::with_proxies(&self.settings, self.proxies).unwrap(),
            mode: self.mode,
            settings: &self.settings,
            bindings: &Bindings::resolve(&self.settings, &self.inputs, &Requirements::default()).unwrap(),
            services: self.services,
            variables: self
                .variables
                .iter()
                .map(|(id, value, from_operator)| Variable { id, value, from_operator: *from_operator })
                .collect(),
            resource_prefix: "testlab:run:".to_owned(),
            mocks: self.mocks,
            masker: masker.clone(),
        });
        Run { network: network.unwrap(), masker, exchanges: Mutex::default() }
    }
}

pub struct Run {
    pub network: Network,
    pub masker: Arc<Masker>,
    exchanges: Mutex<Vec<Exchange>>,
}

impl Run {
    pub async fn send(&self, caller: Caller<'_>, request: Request) -> Result<Reply, Failure> {
        self.network.send(caller, request, &Cookies::default(), &|exchange| self.exchanges.lock().push(exchange)).await
    }

    pub async fn get(&self, caller: Caller<'_>, url: impl Into<String>) -> Result<u16, Failure> {
        self.send(caller, Request::get(url)).await.map(|reply| reply.status)
    }

    pub fn grant(&self, targets: &[&str]) -> Grant {
        let targets: Vec<_> = targets.iter().map(ToString::to_string).collect();
        self.network.grant("acme", Source::Shipped, &targets).unwrap()
    }

    pub fn engine_key(&self) -> String {
        self.network.vault().binding_handles().remove(0).1
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        self.exchanges.lock().clone()
    }
}
