use testlab_sdk::prelude::*;

/// Runs a list of steps once for each item. The checks of all rounds count, and the first failure ends the loop.
#[derive(Deserialize, JsonSchema)]
pub struct ForEach {
    /// The values to go through.
    items: Vec<Json>,
    /// The steps of one round. They can read `each.item`, and `each.index`, which starts at 0.
    #[schemars(length(min = 1))]
    steps: Steps<nested::Loop>,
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
        let outputs = self.items.iter().zip(0..).map(|(item, index)| self.steps.run_for(item, index));
        Ok(Rounds { iterations: self.items.len(), outputs: outputs.collect::<Result<_>>()? })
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
}
