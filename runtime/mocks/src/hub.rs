//! Finds the run that a call is for.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use parking_lot::RwLock;
use serde_json::json;
use testlab_contract::Failure;

use crate::body::Bodies;
use crate::reply::Encoded;
use crate::route::RouteId;
use crate::run::{Run, not_found};
use crate::{InboundCall, RunMocks, Server};

/// The mocks of every run in this process.
#[derive(Clone)]
pub struct MockHub {
    runs: Arc<RwLock<HashMap<String, Family>>>,
    bodies: Bodies,
}

/// A run and its lanes.
struct Family {
    run: Arc<Run>,
    lanes: HashMap<usize, Arc<Run>>,
}

impl Family {
    /// The lanes that have the mock, or the run if it has the mock and no lane does. Lanes come first because their
    /// mocks are registered later, and so replace the run's.
    fn owners(&self, id: &RouteId) -> Vec<Arc<Run>> {
        let lanes: Vec<_> = self.lanes.values().filter(|lane| lane.mock(id).is_some()).cloned().collect();
        if lanes.is_empty() && self.run.mock(id).is_some() { vec![self.run.clone()] } else { lanes }
    }

    /// Who a call that matches no mock was meant for: the only lane that waits on its path, or else the run.
    fn meant(&self, path: &str) -> &Arc<Run> {
        let mut waiting = self.lanes.values().filter(|lane| lane.awaits_path(path));
        waiting.next().filter(|_| waiting.next().is_none()).unwrap_or(&self.run)
    }
}

impl MockHub {
    /// A call with a body over `max_body_bytes` is refused.
    pub fn new(max_body_bytes: u64) -> Self {
        Self { runs: Arc::default(), bodies: Bodies::new(usize::try_from(max_body_bytes).unwrap_or(usize::MAX)) }
    }

    /// Changes how much memory the bodies that are being read, answered or kept may take together.
    pub fn with_total_body_bytes(mut self, bytes: usize) -> Self {
        self.bodies.total_bytes = bytes;
        self
    }

    /// Starts the mocks of a run, whose URLs are published under `origin`.
    pub fn open_run(&self, run_id: &str, origin: &str) -> Result<RunMocks, Failure> {
        let mut key = [0; 32];
        getrandom::fill(&mut key)
            .map_err(|error| Failure::engine(format!("no random mock key could be made: {error}")))?;
        self.reopen_run(run_id, origin, hex::encode(key))
    }

    /// As [`open_run`](Self::open_run), for a replay, whose recorded calls carry a `key` already.
    pub fn reopen_run(&self, run_id: &str, origin: &str, key: String) -> Result<RunMocks, Failure> {
        RunMocks::open(self.clone(), run_id, origin, key)
    }

    /// A router that treats every path as a call to a mock. Use it as the fallback of another router.
    pub fn router(&self) -> Router {
        let hub = self.clone();
        Router::new().fallback(async move |request: Request| hub.handle(request).await)
    }

    /// Serves the mocks and a health route on a port of their own.
    pub fn listen(&self, host: IpAddr, port: u16) -> Result<Server, Failure> {
        let health = async || Json(json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}));
        Server::start(host, port, self.router().route("/testlab/health", get(health)))
    }

    /// Answers one call.
    pub async fn handle(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let mut call = InboundCall::from_head(&head);
        match self.route(&mut call) {
            Ok(run) => {
                run.keep_segments(&mut call, head.uri.path());
                run.serve(call, body, &self.bodies).await
            }
            Err(reply) => *reply,
        }
        .into_response()
    }

    /// Finds who answers `call`, and takes their prefix off its path.
    fn route(&self, call: &mut InboundCall) -> Result<Arc<Run>, Box<Encoded>> {
        let runs = self.runs.read();
        let Some(family) = strip_segment(&mut call.path, "/runs/", |id| runs.get(id)) else {
            return implied_run(&runs, call);
        };
        if let Some(lane) = strip_segment(&mut call.path, "/tests/", |number| family.lanes.get(&number.parse().ok()?)) {
            let id = RouteId::of(call);
            let is_inherited = lane.mock(&id).is_none() && family.run.mock(&id).is_some();
            return Ok(if is_inherited { &family.run } else { lane }.clone());
        }
        let id = RouteId::of(call);
        let owners = family.owners(&id);
        if owners.is_empty() { Ok(family.meant(&id.path).clone()) } else { only_owner(&owners, &id) }
    }

    /// False if the id is taken.
    pub(crate) fn insert_run(&self, run: Arc<Run>) -> bool {
        let mut runs = self.runs.write();
        let family = runs.entry(run.id.clone()).or_insert_with(|| Family { run: run.clone(), lanes: HashMap::new() });
        Arc::ptr_eq(&family.run, &run)
    }

    pub(crate) fn insert_lane(&self, number: usize, lane: Arc<Run>) {
        // Here and in `remove`, a run is dropped only after the lock is released: it may own a `RunMocks`, whose drop
        // takes this lock.
        let replaced = self.runs.write().get_mut(&lane.id).and_then(|family| family.lanes.insert(number, lane));
        drop(replaced);
    }

    pub(crate) fn remove(&self, run: &Arc<Run>) {
        let mut runs = self.runs.write();
        let Some(family) = runs.get_mut(&run.id) else { return };
        family.lanes.retain(|_, lane| !Arc::ptr_eq(lane, run));
        let removed = Arc::ptr_eq(&family.run, run).then(|| runs.remove(&run.id));
        drop(runs);
        drop(removed);
    }
}

/// Takes `prefix` and the segment after it off `path`, if `find` knows that segment.
fn strip_segment<T>(path: &mut String, prefix: &str, find: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let below = path.strip_prefix(prefix)?;
    let (segment, rest) = below.find('/').map_or((below, "/"), |slash| below.split_at(slash));
    let found = find(segment)?;
    *path = rest.to_owned();
    Some(found)
}

/// The run that a call without a `/runs/ID` prefix is for: the only one that has the mock or, if several do, the one
/// whose key the call carries.
fn implied_run(runs: &HashMap<String, Family>, call: &mut InboundCall) -> Result<Arc<Run>, Box<Encoded>> {
    if let Some(aliased) = call.path.strip_prefix("/testlab").filter(|rest| rest.starts_with("/callbacks/")) {
        call.path = aliased.to_owned();
    }
    let id = RouteId::of(call);
    let shared = || runs.values().filter(|family| !family.run.is_private());
    let mut owners: Vec<_> = shared().flat_map(|family| family.owners(&id)).collect();
    if owners.is_empty() {
        if !shared().any(|family| family.run.is_held()) {
            shared().for_each(|family| family.meant(&id.path).refuse_stray(call, runs.len() == 1));
        }
        return Err(not_found(&id).into());
    }
    if owners.len() > 1 {
        owners.retain(|run| run.is_keyed(call));
    }
    only_owner(&owners, &id)
}

fn only_owner(owners: &[Arc<Run>], id: &RouteId) -> Result<Arc<Run>, Box<Encoded>> {
    match owners {
        [run] => Ok(run.clone()),
        _ => {
            let detail = format!("several runs or tests have the mock {id}. Call its full URL");
            Err(Encoded::error(StatusCode::CONFLICT, detail).into())
        }
    }
}
