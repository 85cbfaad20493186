//! Stops matching that takes too long.
//!
//! The regex engine limits backtracking, but not how much text a look-around reads each time. It does call `as_bytes`
//! on its input at every step, so that method checks the deadline and unwinds out of the engine.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use fancy_regex::{Input, Regex};

use crate::abandon::is_abandoned;

const BASE_TIME: Duration = Duration::from_secs(5);
/// About ten times the time needed by a pattern that backtracks at every character.
const NANOSECONDS_PER_BYTE: u64 = 500;
/// The time is read whenever the engine may have been through this much text.
const BYTES_PER_READING: usize = 16 << 20;
/// The fixed cost of one step of the engine, added to the length of the text.
const BYTES_PER_STEP: usize = 1024;

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
    static BYTES_SINCE_READING: Cell<usize> = const { Cell::new(0) };
}

struct GaveUp;

/// Runs `work`, which matches patterns on a subject of this many `bytes`. `None` if a match takes too long.
pub(crate) fn within_time<T>(bytes: u64, work: impl FnOnce() -> T) -> Option<T> {
    let allowed = BASE_TIME + Duration::from_nanos(bytes.saturating_mul(NANOSECONDS_PER_BYTE));
    DEADLINE.set(Instant::now().checked_add(allowed));
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<GaveUp>() => None,
        Err(cause) => resume_unwind(cause),
    }
}

/// Runs `work` with the clock stopped.
pub(crate) fn untimed<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    DEADLINE.set(DEADLINE.get().and_then(|deadline| deadline.checked_add(started.elapsed())));
    result
}

/// Only for use inside [`within_time`].
pub(crate) fn is_match(regex: &Regex, text: &str) -> bool {
    regex.is_match(&Timed(text)).unwrap_or_else(|_| give_up())
}

fn give_up() -> ! {
    // Unlike a panic, this prints nothing.
    resume_unwind(Box::new(GaveUp))
}

struct Timed<'t>(&'t str);

impl Input for Timed<'_> {
    type Match<'m>
        = ()
    where
        Self: 'm;

    fn as_bytes(&self) -> &[u8] {
        let bytes = BYTES_SINCE_READING.get() + self.0.len() + BYTES_PER_STEP;
        BYTES_SINCE_READING.set(if bytes < BYTES_PER_READING { bytes } else { 0 });
        let is_late = || DEADLINE.get().is_some_and(|deadline| Instant::now() > deadline);
        if bytes >= BYTES_PER_READING && (is_late() || is_abandoned()) {
            give_up();
        }
        self.0.as_bytes()
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn is_char_boundary(&self, at: usize) -> bool {
        self.0.is_char_boundary(at)
    }

    fn is_ascii(&self) -> bool {
        self.0.is_ascii()
    }

    fn prev_codepoint_ix(&self, at: usize) -> usize {
        Input::prev_codepoint_ix(self.0, at)
    }

    fn make_match(&self, _: usize, _: usize) {}

    fn advance_position(&self, at: usize) -> usize {
        Input::advance_position(self.0, at)
    }
}
