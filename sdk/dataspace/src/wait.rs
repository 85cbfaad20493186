use testlab_sdk::prelude::*;

const FIRST_SLEEP: Duration = Duration::from_millis(50);
/// Keeps an interval of zero from using up the step's requests.
const SHORTEST_SLEEP: Duration = Duration::from_millis(10);

/// How long to wait for a connector, and how often to ask it.
#[derive(Clone, Copy, Debug)]
pub struct Wait {
    /// When to give up.
    pub limit: Duration,
    /// The longest sleep between two reads.
    pub interval: Duration,
}

/// What one read found.
#[derive(Clone, Debug)]
pub enum Progress<T> {
    /// The wait is over.
    Done(T),
    /// Not yet. The text says how things stand, in case the wait runs out.
    Pending(String),
}

impl Default for Wait {
    fn default() -> Self {
        Self { limit: Duration::from_secs(60), interval: Duration::from_secs(1) }
    }
}

impl Wait {
    /// From a step's `max_wait` and `poll_interval`.
    pub fn new(max_wait: Seconds, poll_interval: Seconds) -> Self {
        Self { limit: max_wait.duration(), interval: poll_interval.duration() }
    }

    /// Reads at once, again after 50 ms, and then ever more slowly, down to once per interval. The last read is at the
    /// limit; if `subject` is still pending then, that is the fault of `origin`.
    pub fn until<T>(self, subject: &str, origin: Origin, mut read: impl FnMut() -> Result<Progress<T>>) -> Result<T> {
        let stopwatch = clock::Stopwatch::start();
        let longest = self.interval.max(SHORTEST_SLEEP);
        let mut sleep = FIRST_SLEEP.min(longest);
        loop {
            let standing = match read()? {
                Progress::Done(found) => return Ok(found),
                Progress::Pending(standing) => standing,
            };
            let left = self.limit.saturating_sub(stopwatch.elapsed());
            if left.is_zero() {
                let waited = self.limit.as_secs_f64();
                return Err(Failure::new(origin, format!("gave up on {subject} after {waited} s: {standing}")));
            }
            clock::sleep(sleep.min(left));
            sleep = sleep.saturating_add(sleep / 2).min(longest);
        }
    }
}

impl<T> Progress<T> {
    /// Pending, because the negotiation or transfer is still in `state`.
    pub fn in_state(state: Option<&str>) -> Self {
        Self::Pending(state.map_or_else(|| "it has no state".to_owned(), |state| format!("its state is {state}")))
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn read_times_ms(wait: Wait) -> (Vec<u128>, Failure) {
        let host = TestHost::new();
        let mut times = Vec::new();
        let result: Result<()> = wait.until("the test", Origin::Connector, || {
            times.push(host.elapsed().as_millis());
            Ok(Progress::in_state(Some("REQUESTED")))
        });
        (times, result.unwrap_err())
    }

    #[test]
    fn reads_come_at_once_then_back_off_to_the_interval_and_end_at_the_limit() {
        let (times, failure) = read_times_ms(Wait::new(Seconds(0.5), Seconds(0.1)));
        assert_eq!(times, [0, 50, 125, 225, 325, 425, 500]);
        assert_eq!(failure.code, code::CONNECTOR_ERROR);
        assert!(failure.message.contains("REQUESTED"), "{failure}");
    }

    #[test]
    fn no_time_means_one_read_and_no_interval_still_sleeps() {
        assert_eq!(read_times_ms(Wait::new(Seconds(-1.0), Seconds(1e300))).0, [0]);
        assert_eq!(read_times_ms(Wait::new(Seconds(0.02), Seconds(0.0))).0, [0, 10, 20]);
    }
}
