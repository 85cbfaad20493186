use testlab_sdk::prelude::*;

/// Gives a random (version 4) UUID in lower case.
#[derive(Deserialize, JsonSchema)]
pub struct GenerateUuid {}

impl Step for GenerateUuid {
    const ID: &str = "util/generate_uuid";
    type Output = String;

    fn run(self) -> Result<String> {
        Ok(random::uuid())
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn each_uuid_is_new_and_of_version_4() {
        let host = TestHost::new();
        let [first, second] = [(); 2].map(|()| host.run::<GenerateUuid>(json!({})).unwrap());
        assert_ne!(first, second);
        let first = first.as_str().unwrap();
        assert_eq!(first.split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
        assert_eq!(&first[14..15], "4");
        assert_eq!(first, first.to_lowercase());
    }
}
