use testlab_sdk::prelude::*;

/// Waits.
#[derive(Deserialize, JsonSchema)]
pub struct Delay {
    /// How long to wait.
    #[schemars(range(min = 0), extend("default" = 1))]
    seconds: Seconds,
}

impl Step for Delay {
    const ID: &str = "flow/delay";
    type Output = ();

    fn run(self) -> Result<()> {
        clock::sleep(self.seconds.duration());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn waits_one_second_unless_told_otherwise() {
        let host = TestHost::new();
        assert_eq!(host.run::<Delay>(json!({})), Ok(Value::Null));
        host.run::<Delay>(json!({"seconds": 0.25})).unwrap();
        assert_eq!(host.elapsed(), Duration::from_millis(1250));
    }
}
