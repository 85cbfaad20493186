//! Measures how long a guest computes, and interrupts it often enough to act on that.

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(10);
const LONGEST_WAIT_S: f64 = 365.0 * 24.0 * 3600.0;

/// A time that a guest or a setting gave, which may be any float.
pub(crate) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT_S)).unwrap_or_default()
}

/// Advances the engine's epoch while a guest is running, and sleeps while none is.
pub(crate) struct Ticker {
    demand: Arc<Demand>,
    thread: Thread,
}

#[derive(Default)]
struct Demand {
    running_guests: AtomicUsize,
    ended: AtomicBool,
}

impl Ticker {
    pub fn start(engine: Engine) -> io::Result<Self> {
        let demand = Arc::new(Demand::default());
        let watched = demand.clone();
        let tick = move || {
            while !watched.ended.load(Ordering::SeqCst) {
                if watched.running_guests.load(Ordering::SeqCst) == 0 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        };
        let thread = thread::Builder::new().name("epoch".into()).spawn(tick)?.thread().clone();
        Ok(Self { demand, thread })
    }

    fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.demand.running_guests.fetch_add(1, Ordering::SeqCst);
        self.thread.unpark();
        let result = work();
        self.demand.running_guests.fetch_sub(1, Ordering::SeqCst);
        result
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.demand.ended.store(true, Ordering::SeqCst);
        self.thread.unpark();
    }
}

/// The computing time of one invocation: the time for which it was polled, without the time in host calls.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<Mutex<Stopwatch>>);

#[derive(Default)]
struct Stopwatch {
    spent: Duration,
    since: Option<Instant>,
    polled: bool,
    in_host: bool,
}

impl Meter {
    pub async fn watch<T>(&self, ticker: &Ticker, guest: impl Future<Output = T>) -> T {
        let mut guest = pin!(guest);
        poll_fn(|context| {
            self.update(|watch| watch.polled = true);
            let progress = ticker.during(|| guest.as_mut().poll(context));
            self.update(|watch| watch.polled = false);
            progress
        })
        .await
    }

    pub fn enter_host(&self) {
        self.update(|watch| watch.in_host = true);
    }

    pub fn leave_host(&self) {
        self.update(|watch| watch.in_host = false);
    }

    pub fn spent(&self) -> Duration {
        self.update(|_| {})
    }

    fn update(&self, change: impl FnOnce(&mut Stopwatch)) -> Duration {
        let now = Instant::now();
        let watch = &mut *self.0.lock();
        watch.spent += watch.since.map_or(Duration::ZERO, |since| now - since);
        change(watch);
        watch.since = (watch.polled && !watch.in_host).then_some(now);
        watch.spent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_float_is_a_time() {
        assert_eq!([f64::NAN, -1.0, 0.25].map(seconds), [Duration::ZERO, Duration::ZERO, Duration::from_millis(250)]);
        assert_eq!(seconds(f64::INFINITY).as_secs_f64(), LONGEST_WAIT_S);
    }
}
