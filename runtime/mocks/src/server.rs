//! An HTTP server that a stalled client cannot hold up.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use testlab_contract::Failure;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

/// How long a client may take over a request's head, or go without reading its reply. It also closes idle connections.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);
const MAX_CONNECTIONS: usize = 4096;
const BACKLOG: u32 = 1024;
/// The pause after a failed accept, which mostly means that the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// How many times to retry binding port 0, since the port that the system picks for IPv4 may be taken for IPv6.
const PICKS: usize = 8;

/// A bound port that is not served yet. Connections queue until it is.
pub struct Listeners {
    sockets: Vec<TcpListener>,
    port: u16,
    stall_timeout: Duration,
}

impl Listeners {
    /// Binds `host`, with port 0 for any free one. 127.0.0.1 and 0.0.0.0 also bind ::1, as `localhost` may mean either.
    pub fn bind(host: IpAddr, port: u16) -> Result<Self, Failure> {
        let retries = if port == 0 { PICKS } else { 0 };
        let bound =
            (0..retries).fold(Self::try_bind(host, port), |bound, _| bound.or_else(|_| Self::try_bind(host, port)));
        bound.map_err(|error| {
            let remedy = match error.kind() {
                ErrorKind::AddrInUse => "Stop what listens there, or choose another port (`--port` for `serve`, else the setting `server_port`)",
                _ => "Choose another address, or another port (`--port` for `serve`, else the setting `server_port`)",
            };
            Failure::infrastructure(format!("cannot listen on {}: {error}. {remedy}", SocketAddr::new(host, port)))
        })
    }

    fn try_bind(host: IpAddr, port: u16) -> io::Result<Self> {
        let mut sockets = vec![listen(SocketAddr::new(host, port))?];
        let port = sockets[0].local_addr()?.port();
        if host == Ipv4Addr::LOCALHOST || host == Ipv4Addr::UNSPECIFIED {
            match listen(SocketAddr::new(Ipv6Addr::LOCALHOST.into(), port)) {
                Ok(socket) => sockets.push(socket),
                // The process that has this port on ::1 would get the calls to `localhost`, with their keys.
                Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(error),
                // This host has no IPv6.
                Err(_) => {}
            }
        }
        Ok(Self { sockets, port, stall_timeout: STALL_TIMEOUT })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Changes how long a client may take over a request's head, or go without reading.
    pub fn with_stall_timeout(self, stall_timeout: Duration) -> Self {
        Self { stall_timeout, ..self }
    }

    /// Serves `router`, whose handlers may extract `ConnectInfo<SocketAddr>`.
    pub fn serve(self, router: Router) -> Server {
        let stopping = CancellationToken::new();
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let site = Site { router, stall_timeout: self.stall_timeout, stopping: stopping.clone(), places };
        let loops = self.sockets.into_iter().map(|socket| site.clone().accept(socket)).collect();
        Server { port: self.port, stopping, loops }
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Lets the next run have the port at once. On Windows it would let two runs share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// A running server. Dropping it cuts every connection.
pub struct Server {
    port: u16,
    stopping: CancellationToken,
    loops: JoinSet<()>,
}

impl Server {
    /// Binds as [`Listeners::bind`] does, and serves `router`.
    pub fn start(host: IpAddr, port: u16, router: Router) -> Result<Self, Failure> {
        Ok(Listeners::bind(host, port)?.serve(router))
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Frees the port, and gives the replies under way a moment to finish.
    pub async fn shutdown(mut self) {
        self.stopping.cancel();
        let drained = async { while self.loops.join_next().await.is_some() {} };
        if tokio::time::timeout(SHUTDOWN_GRACE, drained).await.is_err() {
            self.loops.shutdown().await;
        }
    }
}

#[derive(Clone)]
struct Site {
    router: Router,
    stall_timeout: Duration,
    stopping: CancellationToken,
    places: Arc<Semaphore>,
}

impl Site {
    async fn accept(self, socket: TcpListener) {
        let mut connections = JoinSet::new();
        let next = async || (self.places.clone().acquire_owned().await, socket.accept().await);
        while let Some((place, accepted)) = self.stopping.run_until_cancelled(next()).await {
            let Ok((stream, peer)) = accepted else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            let site = self.clone();
            connections.spawn(async move {
                site.converse(stream, peer).await;
                drop(place);
            });
        }
        drop(socket);
        while connections.join_next().await.is_some() {}
    }

    /// A connection that fails concerns only its client, so errors end here.
    async fn converse(self, stream: TcpStream, peer: SocketAddr) {
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.stall_timeout));
        let service = service_fn(|mut request: hyper::Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            self.router.clone().oneshot(request)
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(self.stall_timeout);
        let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(Box::pin(stream)), service));
        if self.stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
