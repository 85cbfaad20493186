//! Clocks, timers and random bytes. A step that the recording does not know gets made-up ones.

use std::time::Duration;

use futures::future::BoxFuture;

use crate::recording::Topic;
use crate::replay::Cursor;
use crate::strand::{Counter, Taped};
use crate::{Fact, Strand};

/// A step that reads a clock more often than this, with nothing in between, sees it move only at each such number of
/// readings. A busy loop would otherwise fill the disk.
const READINGS_PER_TICK: u64 = 4096;

#[derive(Clone, Copy)]
enum Clock {
    Wall,
    Monotonic,
}

impl Strand {
    pub fn wall_clock(&self, now: impl FnOnce() -> Duration) -> Duration {
        self.read(Clock::Wall, now)
    }

    pub fn monotonic_clock(&self, now: impl FnOnce() -> Duration) -> Duration {
        self.read(Clock::Monotonic, now)
    }

    fn read(&self, clock: Clock, now: impl FnOnce() -> Duration) -> Duration {
        let Some(own) = &self.0 else { return now() };
        let mut beats = own.thread.beats.lock();
        let earlier = if beats.readings.0 == beats.count { beats.readings.1 } else { 0 };
        beats.readings = (beats.count, earlier + 1);
        let is_resting = earlier > READINGS_PER_TICK && earlier % READINGS_PER_TICK > 1;
        let latest = &mut beats.latest[clock as usize];
        let reading = latest.filter(|_| is_resting).unwrap_or_else(|| match own.cursor() {
            Some(cursor) => recorded_reading(cursor, &own.step, clock, *latest),
            None => {
                let reading = nanoseconds(now());
                own.write(|| match clock {
                    Clock::Wall => Fact::WallClock(reading),
                    Clock::Monotonic => Fact::MonotonicClock(reading),
                });
                reading
            }
        });
        Duration::from_nanos(*latest.insert(reading))
    }

    /// Completes as the timer that `start` makes does. In a replay, a step's timers ring at once, in the recorded order.
    pub fn timer(&self, duration: Duration, start: impl FnOnce() -> BoxFuture<'static, ()>) -> BoxFuture<'static, ()> {
        let Some(own) = self.0.clone() else { return start() };
        let (number, live) = (own.count(Counter::Timers), own.cursor().is_none().then(start));
        own.beat();
        Box::pin(async move {
            match live {
                Some(timer) => timer.await,
                None => own.ring_as_recorded(number, duration).await,
            }
            own.write(|| Fact::Timer(number));
            own.step_on().await;
        })
    }

    pub fn fill_random(&self, bytes: &mut [u8], fill: impl FnOnce(&mut [u8])) {
        let Some(own) = &self.0 else { return fill(bytes) };
        let Some(cursor) = own.cursor() else {
            fill(bytes);
            return own.write(|| Fact::Random(bytes.to_vec()));
        };
        match cursor.draw(&own.step) {
            Some(drawn) if drawn.len() == bytes.len() => bytes.copy_from_slice(&drawn),
            _ => own.make_up(bytes),
        }
    }
}

impl Taped {
    async fn ring_as_recorded(&self, number: u32, duration: Duration) {
        let Some(cursor) = self.cursor().filter(|_| !self.is_spent()) else { return };
        let (next, mut passed_over) = (|| cursor.peek(Topic::Timer(&self.step)), None);
        // Another timer goes first, for as long as some other does ring in the meantime.
        while let Some(Fact::Timer(other)) = next()
            && other != number
            && passed_over.replace(other) != Some(other)
        {
            tokio::task::yield_now().await;
        }
        if let Some((position, _)) = cursor.take(Topic::Timer(&self.step)) {
            cursor.answer_calls_before(position).await;
        } else {
            let mut beats = self.thread.beats.lock();
            beats.latest.iter_mut().flatten().for_each(|time| *time = time.saturating_add(nanoseconds(duration)));
        }
        // A replay waits for nothing, and must still let its deadline through.
        tokio::task::coop::consume_budget().await;
    }

    /// The same bytes in every replay, which depend on nothing but the step.
    fn make_up(&self, bytes: &mut [u8]) {
        let draw = self.count(Counter::MadeUpDraws);
        for (block, part) in bytes.chunks_mut(blake2b_simd::OUTBYTES).enumerate() {
            let hash =
                blake2b_simd::blake2b(format!("{}\0{}\0{draw}\0{block}", self.thread.test, self.step).as_bytes());
            part.copy_from_slice(&hash.as_bytes()[..part.len()]);
        }
    }
}

fn recorded_reading(cursor: &Cursor, step: &str, clock: Clock, latest: Option<u64>) -> u64 {
    /// A made-up reading is this much after the one before, so that a wait on the clock comes to an end.
    const TICK_NANOSECONDS: u64 = 1_000_000;
    let (topic, start) = match clock {
        Clock::Wall => (Topic::WallClock(step), nanoseconds(cursor.replay.started_at)),
        Clock::Monotonic => (Topic::MonotonicClock(step), 0),
    };
    match cursor.take(topic) {
        Some((_, Fact::WallClock(reading) | Fact::MonotonicClock(reading))) => reading,
        _ => latest.map_or(start, |latest| latest.saturating_add(TICK_NANOSECONDS)),
    }
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}
