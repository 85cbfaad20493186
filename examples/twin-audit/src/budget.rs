use testlab_sdk::prelude::*;

use crate::submodels::CheckSubmodels;

/// Fails the step if it takes too long. Unlike `timeout_s`, it lets the step finish, so the record shows the real time.
#[derive(Deserialize, JsonSchema)]
pub struct Budget {
    /// The most milliseconds that the step may take.
    #[schemars(range(min = 1))]
    budget_ms: u64,
}

impl Wrapper for Budget {
    const STEPS: &[&str] = &["http/http_request", CheckSubmodels::ID];

    fn around(self) -> Result<()> {
        let taken = wrapped::proceed()?.duration;
        if taken <= Duration::from_millis(self.budget_ms) {
            return Ok(());
        }
        let (taken_ms, budget_ms) = (taken.as_micros().div_ceil(1000), self.budget_ms);
        Err(Failure::sut(format!("The step took {taken_ms} ms, and its budget is {budget_ms} ms"))
            .with_code("OVER_BUDGET")
            .with_context(json!({"taken_ms": taken_ms, "budget_ms": budget_ms})))
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;
    use testlab_sdk::wrapped::StepResult;

    use super::*;

    #[test]
    fn the_budget_may_be_used_up_but_not_passed() {
        let step = || Ok(StepResult { duration: Duration::from_millis(250), ..StepResult::default() });
        let host = TestHost::new().on_proceed(step);
        assert_eq!(host.around::<Budget>(json!({"budget_ms": 250})), Ok(()));
        let failure = host.around::<Budget>(json!({"budget_ms": 249})).unwrap_err();
        assert_eq!(failure.message, "The step took 250 ms, and its budget is 249 ms");
    }
}
