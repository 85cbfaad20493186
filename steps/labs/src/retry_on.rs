use testlab_sdk::prelude::*;

/// Repeats the call while its status is one of those listed. Checks see only the last reply.
#[derive(Deserialize, JsonSchema)]
pub struct RetryOn {
    /// The statuses after which to call again. A request that gets no reply is not repeated.
    #[schemars(length(min = 1))]
    retry_on: Vec<u16>,
    /// The most calls to make in all.
    #[schemars(range(min = 1), extend("default" = 3))]
    retry_attempts: u64,
    /// Seconds between two calls.
    #[schemars(range(min = 0), extend("default" = 1))]
    retry_delay_s: Seconds,
}

impl Wrapper for RetryOn {
    const STEPS: &[&str] = &["connector/dataplane/http_request"];

    fn around(self) -> Result<()> {
        let mut calls = 1;
        while wrapped::proceed()?.status.is_some_and(|status| self.retry_on.contains(&status))
            && calls < self.retry_attempts
        {
            clock::sleep(self.retry_delay_s.duration());
            calls += 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;
    use testlab_sdk::wrapped::StepResult;

    use super::*;

    fn host(statuses: [u16; 4]) -> TestHost {
        let mut statuses = statuses.into_iter();
        TestHost::new().on_proceed(move || Ok(StepResult { status: statuses.next(), ..StepResult::default() }))
    }

    #[test]
    fn stops_at_the_first_status_that_is_not_listed() {
        let host = host([404, 503, 500, 404]);
        host.around::<RetryOn>(json!({"retry_on": [404, 503], "retry_attempts": 9, "retry_delay_s": 0.5})).unwrap();
        assert_eq!((host.proceeds(), host.elapsed()), (3, Duration::from_secs(1)));
    }

    #[test]
    fn running_out_of_attempts_is_no_failure() {
        let host = host([503; 4]);
        host.around::<RetryOn>(json!({"retry_on": [503]})).unwrap();
        assert_eq!((host.proceeds(), host.elapsed()), (3, Duration::from_secs(2)));
    }

    #[test]
    fn an_error_is_not_retried() {
        let host = TestHost::new().on_proceed(|| Err(Failure::sut("no reply")));
        assert_eq!(host.around::<RetryOn>(json!({"retry_on": [503]})), Err(Failure::sut("no reply")));
        assert_eq!(host.proceeds(), 1);
    }
}
