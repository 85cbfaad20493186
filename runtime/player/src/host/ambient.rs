//! A guest's clocks, timers and random numbers.

use std::time::Duration;

use testlab_sandbox::{Ambient, Machine, Timer};

use super::StepHost;

impl Ambient for StepHost {
    fn wall_clock(&self) -> Duration {
        self.strand.wall_clock(|| Machine.wall_clock())
    }

    fn monotonic_clock(&self) -> Duration {
        self.strand.monotonic_clock(|| Machine.monotonic_clock())
    }

    fn timer(&self, duration: Duration) -> Timer {
        self.strand.timer(duration, || Machine.timer(duration))
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.strand.fill_random(bytes, |bytes| Machine.fill_random(bytes));
    }
}
