//! Time. The clocks of `std` panic in a component.

use std::time::Duration;

pub use jiff::Timestamp;

use crate::host;

/// The time of day. `format!("{:.3}", now())` gives `2026-01-31T12:00:00.000Z`.
pub fn now() -> Timestamp {
    Timestamp::UNIX_EPOCH.checked_add(host::wall_clock()).unwrap_or(Timestamp::MAX)
}

/// Waits. The time does not count against the limit on computing.
pub fn sleep(duration: Duration) {
    if !duration.is_zero() {
        host::sleep(duration);
    }
}

/// Measures time on a clock that never goes back.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(Duration);

impl Stopwatch {
    pub fn start() -> Self {
        Self(host::monotonic_clock())
    }

    pub fn elapsed(&self) -> Duration {
        host::monotonic_clock().saturating_sub(self.0)
    }
}
