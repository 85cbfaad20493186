//! WASI's clocks, timers and random numbers. They come from the guest's host, like all else that a guest learns.

use std::pin::Pin;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;
use testlab_contract::code;
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::WasiView;
use wasmtime_wasi::p2::bindings::clocks::{monotonic_clock, wall_clock};
use wasmtime_wasi::p2::bindings::random::{insecure, insecure_seed, random};
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use crate::gatekeeper::Gatekeeper;

const MAX_RANDOM_BYTES: u64 = 1 << 20;

/// Completes when its time has passed, counted from when it was made.
pub type Timer = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Time and chance, as a guest sees them.
pub trait Ambient {
    /// The time since 1970.
    fn wall_clock(&self) -> Duration;
    /// The time since some fixed moment.
    fn monotonic_clock(&self) -> Duration;
    fn timer(&self, duration: Duration) -> Timer;
    fn fill_random(&self, bytes: &mut [u8]);
}

/// The clocks and the random numbers of the operating system.
pub struct Machine;

impl Ambient for Machine {
    fn wall_clock(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn monotonic_clock(&self) -> Duration {
        static FIRST_READING: LazyLock<Instant> = LazyLock::new(Instant::now);
        FIRST_READING.elapsed()
    }

    fn timer(&self, duration: Duration) -> Timer {
        // Even a wait of no time yields, so that a guest which polls in a loop does not starve the runtime.
        if duration.is_zero() { Box::pin(tokio::task::yield_now()) } else { Box::pin(tokio::time::sleep(duration)) }
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the operating system supplies random bytes");
    }
}

/// Replaces these interfaces of the WASI that `linker` already has.
pub(crate) fn link(linker: &mut Linker<Gatekeeper>) -> Result<()> {
    type Own = HasSelf<Gatekeeper>;
    linker.allow_shadowing(true);
    wall_clock::add_to_linker::<_, Own>(linker, |gatekeeper| gatekeeper)?;
    monotonic_clock::add_to_linker::<_, Own>(linker, |gatekeeper| gatekeeper)?;
    random::add_to_linker::<_, Own>(linker, |gatekeeper| gatekeeper)?;
    insecure::add_to_linker::<_, Own>(linker, |gatekeeper| gatekeeper)?;
    insecure_seed::add_to_linker::<_, Own>(linker, |gatekeeper| gatekeeper)?;
    linker.allow_shadowing(false);
    Ok(())
}

impl wall_clock::Host for Gatekeeper {
    fn now(&mut self) -> Result<wall_clock::Datetime> {
        let now = self.ambient().wall_clock();
        Ok(wall_clock::Datetime { seconds: now.as_secs(), nanoseconds: now.subsec_nanos() })
    }

    fn resolution(&mut self) -> Result<wall_clock::Datetime> {
        Ok(wall_clock::Datetime { seconds: 0, nanoseconds: 1 })
    }
}

impl monotonic_clock::Host for Gatekeeper {
    fn now(&mut self) -> Result<u64> {
        Ok(u64::try_from(self.ambient().monotonic_clock().as_nanos()).unwrap_or(u64::MAX))
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = monotonic_clock::Host::now(self)?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        let alarm = Alarm(Some(self.ambient().timer(Duration::from_nanos(nanoseconds))));
        let table = self.ctx().table;
        let alarm = table.push(alarm)?;
        subscribe(table, alarm)
    }
}

/// `None` once it has rung.
struct Alarm(Option<Timer>);

#[async_trait]
impl Pollable for Alarm {
    async fn ready(&mut self) {
        if let Some(timer) = &mut self.0 {
            timer.await;
        }
        self.0 = None;
    }
}

impl random::Host for Gatekeeper {
    fn get_random_bytes(&mut self, length: u64) -> Result<Vec<u8>> {
        if length > MAX_RANDOM_BYTES {
            let complaint = "asked for too many random bytes at once; this limit is fixed";
            return Err(self.component.blame(code::LIMIT_EXCEEDED, complaint).into());
        }
        let mut bytes = vec![0; length as usize];
        self.ambient().fill_random(&mut bytes);
        Ok(bytes)
    }

    fn get_random_u64(&mut self) -> Result<u64> {
        let mut bytes = [0; 8];
        self.ambient().fill_random(&mut bytes);
        Ok(u64::from_le_bytes(bytes))
    }
}

impl insecure::Host for Gatekeeper {
    fn get_insecure_random_bytes(&mut self, length: u64) -> Result<Vec<u8>> {
        random::Host::get_random_bytes(self, length)
    }

    fn get_insecure_random_u64(&mut self) -> Result<u64> {
        random::Host::get_random_u64(self)
    }
}

impl insecure_seed::Host for Gatekeeper {
    fn insecure_seed(&mut self) -> Result<(u64, u64)> {
        Ok((random::Host::get_random_u64(self)?, random::Host::get_random_u64(self)?))
    }
}
