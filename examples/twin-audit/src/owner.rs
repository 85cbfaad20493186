use testlab_sdk::prelude::*;

/// Who answers for this: the `name` of an entry of `metadata.authors`.
#[derive(Deserialize, JsonSchema)]
pub struct Owner(String);

impl Key for Owner {
    const NAME: &str = "owner";
    const PLACES: &[KeyPlace] = &[KeyPlace::Test, KeyPlace::Step];

    fn check(self, metadata: &Value) -> Vec<Finding> {
        let Self(owner) = self;
        let mut authors = metadata["authors"].as_array().into_iter().flatten();
        match authors.find(|author| author["name"] == owner) {
            None => vec![Finding::error(format!("the owner `{owner}` is not a name under `metadata.authors`"))],
            Some(author) if author["email"].is_null() => {
                vec![Finding::warning(format!("the owner `{owner}` has no `email` under `metadata.authors`"))]
            }
            Some(_) => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn an_owner_must_be_an_author_and_should_have_an_address() {
        let metadata = json!({"authors": [{"name": "Twins", "email": "twins@example.com"}, {"name": "Quality"}]});
        let host = TestHost::new();
        let warns = |owner| host.check::<Owner>(json!(owner), metadata.clone()).pop().map(|finding| finding.warning);
        assert_eq!(["Twins", "Quality", "Sales"].map(warns), [None, Some(true), Some(false)]);
    }
}
