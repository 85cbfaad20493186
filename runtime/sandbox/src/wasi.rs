//! WASI with nothing in it but output that goes to the log. Clocks and random numbers are in `ambient`.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use testlab_contract::Failure;
use tokio::io::AsyncWrite;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};
use wasmtime_wasi::{WasiCtx, WasiCtxView};

use crate::data::Level;
use crate::host::Host;

pub(crate) const MAX_RESOURCES: usize = 10_000;
const MAX_LINES: usize = 1000;
const MAX_LINE_BYTES: usize = 2048;
const MAX_WRITE_BYTES: usize = 64 << 10;

pub(crate) fn offers(import: &str) -> bool {
    const PACKAGES: [&str; 6] =
        ["wasi:cli", "wasi:clocks", "wasi:filesystem", "wasi:io", "wasi:random", "wasi:sockets"];
    import.split_once('/').is_some_and(|(package, rest)| PACKAGES.contains(&package) && rest.contains("@0.2."))
}

pub(crate) struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
}

impl Wasi {
    pub fn new(host: &Arc<dyn Host>) -> Self {
        let context = WasiCtx::builder()
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .stdout(LogStream::new(host, Level::Info))
            .stderr(LogStream::new(host, Level::Warning))
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_RESOURCES);
        Self { context, table }
    }

    pub fn view(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.context, table: &mut self.table }
    }
}

#[derive(Clone)]
struct LogStream(Arc<Mutex<Lines>>);

struct Lines {
    host: Arc<dyn Host>,
    level: Level,
    unfinished: Vec<u8>,
    count: usize,
}

impl LogStream {
    fn new(host: &Arc<dyn Host>, level: Level) -> Self {
        Self(Arc::new(Mutex::new(Lines { host: host.clone(), level, unfinished: Vec::new(), count: 0 })))
    }
}

impl Lines {
    fn push(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.count > MAX_LINES {
                break;
            }
            self.unfinished.extend(piece.iter().take(MAX_LINE_BYTES - self.unfinished.len()));
            if piece.ends_with(b"\n") {
                self.finish_line()?;
            }
        }
        Ok(())
    }

    fn finish_line(&mut self) -> Result<(), Failure> {
        let line = std::mem::take(&mut self.unfinished);
        self.count += 1;
        if self.count > MAX_LINES {
            return self.host.log(self.level, &format!("(output past {MAX_LINES} lines is left out)"));
        }
        self.host.log(self.level, String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']))
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        if !self.unfinished.is_empty() {
            // An error here would only end the guest, which is already gone.
            let _ = self.finish_line();
        }
    }
}

impl IsTerminal for LogStream {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for LogStream {
    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[async_trait]
impl Pollable for LogStream {
    async fn ready(&mut self) {}
}

impl OutputStream for LogStream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.0.lock().push(&bytes).map_err(|failure| StreamError::Trap(failure.into()))
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE_BYTES)
    }
}
