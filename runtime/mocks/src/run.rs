//! The mocks of one run, and how a call to them is handled.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use axum::body::Body;
use axum::http::StatusCode;
use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use subtle::ConstantTimeEq;
use testlab_contract::{Failure, code};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::body::{Bodies, REFUSED_BYTES};
use crate::listener::Listener;
use crate::log::Logs;
use crate::reply::Encoded;
use crate::route::{Mock, RouteId, positive_duration};
use crate::{Address, Arrival, InboundCall, LoggedCall, MockHub, Route, Wait, template};

/// Bounds what the mocks of one run keep in memory.
const MAX_MOCK_BYTES: usize = 256 << 20;

/// A run's handle on its mocks. They end when it is closed or dropped.
pub struct RunMocks {
    hub: MockHub,
    run: Arc<Run>,
    base_url: String,
    /// For a lane: the run and its base URL. The lane can use the run's mocks, unless it registers the same route.
    inherited: Option<(Arc<Run>, String)>,
}

/// The part of a run that the hub serves calls from.
pub(crate) struct Run {
    pub id: String,
    key: String,
    held: AtomicBool,
    /// It gets only the calls that name it.
    private: AtomicBool,
    routes: RwLock<Routes>,
    logs: Mutex<Logs>,
    closed: CancellationToken,
}

#[derive(Default)]
struct Routes {
    mocks: HashMap<RouteId, Arc<Mock>>,
    /// Those of the mocks whose path has variable parts, oldest first.
    templates: Vec<RouteId>,
    listeners: HashMap<RouteId, Arc<Listener>>,
    bytes: usize,
}

impl RunMocks {
    pub(crate) fn open(hub: MockHub, id: &str, origin: &str, key: String) -> Result<Self, Failure> {
        let run = Run::new(id, key, CancellationToken::new());
        if !hub.insert_run(run.clone()) {
            return Err(Failure::engine(format!("a run with the id {id} already has mocks")));
        }
        let origin = origin.trim_end_matches('/');
        let names_run = Url::parse(origin).is_ok_and(|url| url.path().split('/').any(|segment| segment == id));
        let base_url = if names_run { origin.to_owned() } else { format!("{origin}/runs/{id}") };
        Ok(Self { hub, run, base_url, inherited: None })
    }

    /// Separate mocks under `/tests/NUMBER`, with the same key, for one of several tests that run at once. They end
    /// with the run at the latest, and take the place of an earlier lane with that number.
    pub fn lane(&self, number: usize) -> Self {
        let run = Run::new(&self.run.id, self.run.key.clone(), self.run.closed.child_token());
        self.hub.insert_lane(number, run.clone());
        let inherited = Some((self.run.clone(), self.base_url.clone()));
        Self { hub: self.hub.clone(), run, base_url: format!("{}/tests/{number}", self.base_url), inherited }
    }

    /// The key that every mock of this run asks for, unless it is public.
    pub fn key(&self) -> &str {
        &self.run.key
    }

    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    /// Registering a method and path again replaces the reply.
    pub fn register(&self, route: Route) -> Result<Address, Failure> {
        let (id, path, listen) = (RouteId::new(&route.method, &route.path), route.path.clone(), route.listen);
        let mock = Arc::new(Mock::new(route)?);
        let mut routes = self.run.routes.write();
        if self.run.closed.is_cancelled() {
            return Err(Failure::engine("the run has ended, so it can have no more mocks"));
        }
        let bytes = routes.bytes - routes.mocks.get(&id).map_or(0, |replaced| replaced.size) + mock.size;
        if bytes > MAX_MOCK_BYTES {
            let message =
                format!("the mocks of one run may hold {MAX_MOCK_BYTES} bytes. Register fewer or smaller ones");
            return Err(Failure::authoring(message).with_code(code::LIMIT_EXCEEDED));
        }
        routes.bytes = bytes;
        if listen {
            routes.listeners.entry(id.clone()).or_default().rearm();
        }
        self.run.logs.lock().restart(id.clone());
        routes.mocks.insert(id, mock.clone());
        Ok(self.address(&self.base_url, &path, &mock))
    }

    /// As [`register`](Self::register), for a path in which `{NAME}` stands for a part of one segment, and a last `{*}`
    /// for the rest.
    pub fn register_template(&self, route: Route) -> Result<Address, Failure> {
        let id = RouteId::new(&route.method, &route.path);
        let address = self.register(route)?;
        let templates = &mut self.run.routes.write().templates;
        if id.path.contains('{') && !templates.contains(&id) {
            templates.push(id);
        }
        Ok(address)
    }

    pub fn find(&self, method: &str, path: &str) -> Option<Address> {
        let id = RouteId::new(method, path);
        self.reachable().find_map(|(run, base_url)| Some(self.address(base_url, path, &*run.mock(&id)?)))
    }

    fn reachable(&self) -> impl Iterator<Item = (&Arc<Run>, &String)> {
        std::iter::once((&self.run, &self.base_url)).chain(self.inherited.iter().map(|(run, url)| (run, url)))
    }

    fn address(&self, base_url: &str, path: &str, mock: &Mock) -> Address {
        Address {
            base_url: base_url.to_owned(),
            url: format!("{base_url}{path}"),
            key_header: mock.key_header.clone(),
            key: if mock.key_header.is_some() { self.run.key.clone() } else { String::new() },
        }
    }

    /// From now on a call reaches these mocks only under `/runs/ID`, and one that lacks their key fails no wait.
    pub fn keep_private(&self) {
        self.run.private.store(true, Ordering::SeqCst);
    }

    /// While a run is held its mocks answer 404, and no call reaches a wait.
    pub fn set_held(&self, held: bool) {
        self.reachable().for_each(|(run, _)| run.held.store(held, Ordering::SeqCst));
    }

    /// Opens a wait on a mock that listens.
    pub fn wait(&self, method: &str, path: &str, timeout_s: f64) -> Result<Wait, Failure> {
        let id = RouteId::new(method, path);
        let listener = self.reachable().find_map(|(run, _)| run.listener(&id)).ok_or_else(|| {
            Failure::authoring(format!("this run has no mock {id} to wait on. Register it in an earlier step"))
        })?;
        Ok(Wait::begin(listener, id, positive_duration(timeout_s)?))
    }

    /// The calls that a mock got since it was last registered, oldest first.
    pub fn calls(&self, method: &str, path: &str) -> Result<Vec<LoggedCall>, Failure> {
        let id = RouteId::new(method, path);
        self.reachable().find_map(|(run, _)| run.logs.lock().of(&id)).unwrap_or_else(|| {
            Err(Failure::authoring(format!("this run has no mock {id}. Register it in an earlier step")))
        })
    }

    /// Ends the run's mocks and the answers under way, and drops their callbacks.
    pub fn close(&self) {
        self.run.closed.cancel();
        self.hub.remove(&self.run);
        // A callback may own this handle, so it is dropped only after the lock is released.
        let routes = std::mem::take(&mut *self.run.routes.write());
        drop(routes);
    }
}

impl Drop for RunMocks {
    fn drop(&mut self) {
        self.close();
    }
}

impl Run {
    fn new(id: &str, key: String, closed: CancellationToken) -> Arc<Self> {
        let (held, private, routes, logs) = Default::default();
        Arc::new(Self { id: id.to_owned(), key, held, private, routes, logs, closed })
    }

    pub fn is_held(&self) -> bool {
        self.held.load(Ordering::SeqCst)
    }

    pub fn is_private(&self) -> bool {
        self.private.load(Ordering::SeqCst)
    }

    pub fn mock(&self, id: &RouteId) -> Option<Arc<Mock>> {
        self.routes.read().mocks.get(id).cloned()
    }

    /// The mock that is to answer `call`, else what the call names.
    fn route_of(&self, call: &InboundCall) -> RouteId {
        let (called, routes) = (RouteId::of(call), self.routes.read());
        if routes.mocks.contains_key(&called) {
            return called;
        }
        let candidates = routes.templates.iter().filter(|id| id.method == called.method);
        let fitting = candidates.filter_map(|id| Some((template::fit(&id.path, &called.path)?, id)));
        fitting.max_by(|(one, _), (other, _)| one.cmp(other)).map_or(called, |(_, id)| id.clone())
    }

    /// In a call for a template, an encoded slash is a part of one value, and so it stays encoded.
    pub fn keep_segments(&self, call: &mut InboundCall, sent: &str) {
        let decoded = |path: &str| RouteId::new(&call.method, path).path;
        let (whole, kept) = (decoded(sent), decoded(&sent.replace("%2F", "%252F").replace("%2f", "%252F")));
        let path = whole.strip_suffix(&call.path).and_then(|prefix| kept.strip_prefix(prefix));
        if let Some(path) = path.filter(|path| *path != call.path && self.mock(&RouteId::of(call)).is_none()) {
            let spelled = InboundCall { path: path.to_owned(), ..call.clone() };
            let id = self.route_of(&spelled);
            if self.routes.read().templates.contains(&id) {
                *call = spelled;
            }
        }
    }

    fn listener(&self, id: &RouteId) -> Option<Arc<Listener>> {
        self.routes.read().listeners.get(id).cloned()
    }

    /// Whether a wait is open on this path, for any method.
    pub fn awaits_path(&self, path: &str) -> bool {
        self.routes.read().listeners.iter().any(|(id, listener)| id.path == path && listener.is_waiting())
    }

    /// Whether any header of `call` holds this run's key.
    pub fn is_keyed(&self, call: &InboundCall) -> bool {
        call.headers.iter().any(|(_, value)| self.is_key(value))
    }

    fn is_key(&self, text: &str) -> bool {
        text.as_bytes().ct_eq(self.key.as_bytes()).into()
    }

    /// Answers a call that was routed to this run. Its head decides whether its body is worth reading.
    pub async fn serve(self: Arc<Self>, mut call: InboundCall, body: Body, bodies: &Bodies) -> Encoded {
        let id = self.route_of(&call);
        if let Some(refusal) = self.turn_away_stranger(&id, &call) {
            return refusal;
        }
        if self.is_held() {
            return self.turn_away_in_pause(&id, &call);
        }
        let Some(mock) = self.mock(&id) else {
            call.body = Arc::new(bodies.glance(&call, body).await);
            if !self.is_held() {
                self.refuse_stray(&call, true);
            }
            return not_found(&id);
        };
        let (body, room, refusal) = match self.key_fault(&mock, &call) {
            Some(reason) => (bodies.glance(&call, body).await, None, Some((StatusCode::UNAUTHORIZED, reason))),
            None => match bodies.read(&call, body).await {
                Ok((body, room)) => (body, Some(Arc::new(room)), None),
                Err(refusal) => (Value::Null, None, Some(refusal)),
            },
        };
        call.body = Arc::new(body);
        let body_bytes = room.as_ref().map_or_else(|| refused_bytes(&call), |room| room.body_bytes);
        if self.is_held() {
            call.body = Arc::default();
            return self.turn_away_in_pause(&id, &call);
        }
        self.logs.lock().add(&id, &call, body_bytes, refusal.as_ref().map(|(_, reason)| reason.as_str()));
        let received_at = SystemTime::now();
        // A task of its own, so that the call reaches the listener even if the caller hangs up first.
        let answering = tokio::spawn(async move {
            let reply = match &refusal {
                Some((status, reason)) => Encoded::error(*status, format!("the call was refused: {reason}")),
                None => self.closed.run_until_cancelled(mock.reply_to(&call)).await.unwrap_or_else(|| not_found(&id)),
            };
            match (self.listener(&id), refusal) {
                (None, _) => {}
                (Some(listener), Some((status, reason))) if status.is_server_error() => listener.count_refusal(&reason),
                (Some(listener), refusal) => {
                    let (response, refused) = (reply.source.clone(), refusal.map(|(_, reason)| reason));
                    listener.deliver(Arrival { call, received_at, response, refused, _room: room });
                }
            }
            reply
        });
        answering.await.unwrap_or_else(|_| Encoded::error(StatusCode::INTERNAL_SERVER_ERROR, "the mock broke"))
    }

    /// A private run's id may be known to a competitor, so a call that lacks its key must not touch its verdict.
    fn turn_away_stranger(&self, id: &RouteId, call: &InboundCall) -> Option<Encoded> {
        if !self.is_private() || self.is_keyed(call) {
            return None;
        }
        let Some(mock) = self.mock(id) else { return Some(not_found(id)) };
        let reason = self.key_fault(&mock, call)?;
        self.listener(id).iter().for_each(|listener| listener.count_refusal(&reason));
        Some(Encoded::error(StatusCode::UNAUTHORIZED, format!("the call was refused: {reason}")))
    }

    fn turn_away_in_pause(&self, id: &RouteId, call: &InboundCall) -> Encoded {
        self.logs.lock().add(id, call, 0, Some("the run was paused"));
        not_found(id)
    }

    fn key_fault(&self, mock: &Mock, call: &InboundCall) -> Option<String> {
        let header = mock.key_header.as_ref()?;
        match call.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(header)) {
            Some((_, value)) if self.is_key(value) => None,
            Some(_) => Some(format!("its header `{header}` does not hold this run's mock key")),
            None => Some(format!("it lacks the header `{header}` with this run's mock key")),
        }
    }

    /// Fails the open waits that `call`, which matches no mock, was evidently meant for. The evidence is this run's key
    /// in the call or, if `surely_ours`, a path that a wait is on.
    pub fn refuse_stray(&self, call: &InboundCall, surely_ours: bool) {
        let called = RouteId::of(call);
        let is_keyed = self.is_keyed(call);
        if surely_ours || is_keyed {
            let mut logs = self.logs.lock();
            for id in logs.at(&call.path) {
                let reason = format!("it used the method {}, not {}", call.method, id.method);
                logs.add(&id, call, refused_bytes(call), Some(&reason));
            }
        }
        for (id, listener) in self.routes.read().listeners.iter().filter(|(_, listener)| listener.is_waiting()) {
            let reason = if id.path == call.path && (surely_ours || is_keyed) {
                format!("it used the method {}, not {}", call.method, id.method)
            } else if is_keyed {
                format!("it went to {called}, not to {id}")
            } else {
                continue;
            };
            let response = not_found(&called).source;
            listener.deliver(Arrival {
                call: call.clone(),
                received_at: SystemTime::now(),
                response,
                refused: Some(reason),
                _room: None,
            });
        }
    }
}

fn refused_bytes(call: &InboundCall) -> usize {
    if call.body.is_null() { 0 } else { REFUSED_BYTES }
}

pub(crate) fn not_found(id: &RouteId) -> Encoded {
    Encoded::error(StatusCode::NOT_FOUND, format!("no mock answers {id}"))
}
