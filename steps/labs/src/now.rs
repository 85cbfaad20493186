use testlab_sdk::prelude::*;

/// Gives the time in UTC, as `2026-01-31T12:00:00.000Z`.
#[derive(Deserialize, JsonSchema)]
pub struct Now {}

impl Step for Now {
    const ID: &str = "labs/util/now";
    type Output = String;

    fn run(self) -> Result<String> {
        Ok(format!("{:.3}", clock::now()))
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn always_has_three_decimals() {
        let host = TestHost::new();
        assert_eq!(host.run::<Now>(json!({})).unwrap(), "2026-01-01T00:00:00.000Z");
        clock::sleep(Duration::from_micros(61_250_900));
        assert_eq!(host.run::<Now>(json!({})).unwrap(), "2026-01-01T00:01:01.250Z");
    }
}
