use testlab_sdk::prelude::*;
use testlab_sdk::rules;

/// Runs a list of steps once for each item. The checks of all rounds count.
#[derive(Deserialize, JsonSchema)]
pub struct ForEach {
    /// The values to go through.
    items: Vec<Json>,
    /// The steps of one round. They can read `each.item`, a path such as `each.item.id`, and `each.index`, from 0.
    #[schemars(length(min = 1))]
    steps: Steps<nested::Loop>,
    /// Runs the remaining rounds after one has failed. The step still fails.
    #[serde(default)]
    continue_on_failure: bool,
    /// Says that having no items is fine. Otherwise that fails by exact rules, and is doubtful by loose ones.
    #[serde(default)]
    allow_empty: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Rounds {
    /// How many rounds ran.
    iterations: usize,
    /// For each round, the outputs of its steps.
    outputs: Vec<Vec<Json>>,
}

impl Step for ForEach {
    const ID: &str = "labs/flow/for_each";
    type Output = Rounds;

    fn run(self) -> Result<Rounds> {
        if self.items.is_empty() && !self.allow_empty {
            rules::unsound("`items` is empty, so the loop checked nothing; write `allow_empty: true` if that may be")?;
        }
        let (mut outputs, mut failures) = (Vec::new(), Vec::new());
        for (item, index) in self.items.iter().zip(0..) {
            match self.steps.run_for(item, index) {
                Ok(round) => outputs.push(round),
                Err(failure) if self.continue_on_failure && failure.is_retryable() => failures.push((index, failure)),
                Err(failure) if index as usize + 1 < self.items.len() => return Err(failure),
                Err(failure) => failures.push((index, failure)),
            }
        }
        self.steps.rounds_are_complete();
        let failed = failures.len();
        match failures.into_iter().next() {
            None => Ok(Rounds { iterations: self.items.len(), outputs }),
            Some((_, failure)) if !self.continue_on_failure => Err(failure),
            Some((index, failure)) => {
                let count = format!("{failed} of {} rounds failed; in round {index}", self.items.len());
                Err(Failure { message: format!("{count}: {}", failure.message), ..failure })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn host() -> TestHost {
        TestHost::new().on_nested(|_, position, item| {
            trace::info("ran");
            if item == Some(json!("bad")) { Err(Failure::sut("bad item")) } else { Ok(json!([item, position])) }
        })
    }

    #[test]
    fn gives_a_list_of_outputs_for_each_round() {
        let output = host().run::<ForEach>(json!({"items": ["a", 2], "steps": [{}, {}]})).unwrap();
        assert_eq!(output, json!({"iterations": 2, "outputs": [[["a", 0], ["a", 1]], [[2, 0], [2, 1]]]}));
        let output = host().run::<ForEach>(json!({"items": [], "steps": [{}]})).unwrap();
        assert_eq!(output, json!({"iterations": 0, "outputs": []}));
    }

    #[test]
    fn the_first_failure_ends_the_loop() {
        let host = host();
        assert_eq!(
            host.run::<ForEach>(json!({"items": [1, "bad", 3], "steps": [{}, {}]})),
            Err(Failure::sut("bad item"))
        );
        assert_eq!(host.logs().len(), 3);
    }

    #[test]
    fn it_can_go_on_after_a_failure_and_still_fails() {
        let host = host();
        let with = json!({"items": [1, "bad", 3, "bad"], "steps": [{}], "continue_on_failure": true});
        assert_eq!(host.run::<ForEach>(with), Err(Failure::sut("2 of 4 rounds failed; in round 1: bad item")));
        assert_eq!(host.logs().len(), 4);
    }

    #[test]
    fn no_items_is_a_doubt_or_a_failure_unless_it_is_allowed() {
        let (empty, allowed) =
            (json!({"items": [], "steps": [{}]}), json!({"items": [], "steps": [{}], "allow_empty": true}));
        let loose = host();
        assert!(loose.run::<ForEach>(empty.clone()).is_ok() && loose.run::<ForEach>(allowed.clone()).is_ok());
        assert_eq!(loose.doubts().len(), 1);
        let exact = host().check_mode(rules::CheckMode::Exact);
        assert!(exact.run::<ForEach>(empty).is_err() && exact.run::<ForEach>(allowed).is_ok());
    }
}
