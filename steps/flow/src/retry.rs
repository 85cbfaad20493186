use testlab_sdk::prelude::*;

/// Runs a list of steps again, from its start, until all of them pass. Only the last attempt's checks count.
#[derive(Deserialize, JsonSchema)]
pub struct Retry {
    /// The steps of one attempt.
    #[schemars(length(min = 1))]
    steps: Steps<nested::Retry>,
    /// The most attempts to make.
    #[schemars(range(min = 1), extend("default" = 3))]
    max_attempts: u64,
    /// Seconds between two attempts.
    #[schemars(range(min = 0), extend("default" = 1))]
    delay_s: Seconds,
}

impl Step for Retry {
    const ID: &str = "flow/retry";
    type Output = Vec<Json>;

    fn run(self) -> Result<Vec<Json>> {
        for _ in 1..self.max_attempts {
            match self.steps.run() {
                Err(failure) if failure.is_retryable() => clock::sleep(self.delay_s.duration()),
                result => return result,
            }
        }
        self.steps.run()
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    /// Each step outputs the attempt's number, but the second fails until attempt `passing`.
    fn host(passing: u32) -> TestHost {
        let mut attempt = 0;
        TestHost::new().on_nested(move |_, position, _| {
            attempt += u32::from(position == 0);
            if position == 1 && attempt < passing {
                Err(Failure::sut(format!("attempt {attempt}")))
            } else {
                Ok(json!(attempt))
            }
        })
    }

    #[test]
    fn starts_again_until_the_list_passes() {
        let host = host(3);
        assert_eq!(
            host.run::<Retry>(json!({"steps": [{}, {}], "max_attempts": 9, "delay_s": 0.5})).unwrap(),
            json!([3, 3])
        );
        assert_eq!(host.elapsed(), Duration::from_secs(1));
    }

    #[test]
    fn gives_up_with_the_last_failure_and_no_last_wait() {
        let host = host(4);
        assert_eq!(host.run::<Retry>(json!({"steps": [{}, {}]})), Err(Failure::sut("attempt 3")));
        assert_eq!(host.elapsed(), Duration::from_secs(2));
    }

    #[test]
    fn what_the_host_has_refused_is_not_tried_again() {
        for code in [code::CAPABILITY_DENIED, code::CREDENTIAL_ORIGIN_MISMATCH, code::LIMIT_EXCEEDED] {
            let refusal = move || Failure::authoring("no").with_code(code);
            let host = TestHost::new().on_nested(move |_, _, _| Err(refusal()));
            assert_eq!(host.run::<Retry>(json!({"steps": [{}]})), Err(refusal()));
            assert_eq!(host.elapsed(), Duration::ZERO, "{code}");
        }
    }
}
