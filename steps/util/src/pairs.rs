use testlab_sdk::prelude::*;

/// Splits text such as `id=1;kind=part` into an object.
#[derive(Deserialize, JsonSchema)]
pub struct ParseKv {
    /// The text to split. Keys and values are trimmed, and of two equal keys the last counts.
    input: String,
    /// What stands between two pairs.
    #[schemars(extend("default" = ";"))]
    pair_separator: String,
    /// What stands between a key and its value. A pair without it has the empty value.
    #[schemars(extend("default" = "="))]
    kv_separator: String,
    /// A key whose value alone is the output. The step fails if it is absent.
    select: Option<String>,
    #[serde(default)]
    store_in_variable: store::StoreIn,
}

/// The selected value, or all pairs.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Parsed {
    Selected(String),
    All(IndexMap<String, String>),
}

impl Step for ParseKv {
    const ID: &str = "util/parse_kv";
    type Output = Parsed;

    fn run(self) -> Result<Parsed> {
        if self.pair_separator.is_empty() || self.kv_separator.is_empty() {
            return Err(Failure::authoring("`pair_separator` and `kv_separator` must not be empty"));
        }
        let mut pairs = self.pairs();
        let output = match &self.select {
            None => Parsed::All(pairs),
            Some(key) => Parsed::Selected(pairs.swap_remove(key).ok_or_else(|| {
                let keys: Vec<_> = pairs.keys().map(String::as_str).collect();
                Failure::sut(format!("The input has no key '{key}'; its keys are [{}]", keys.join(", ")))
            })?),
        };
        self.store_in_variable.keep(&output)?;
        Ok(output)
    }
}

impl ParseKv {
    fn pairs(&self) -> IndexMap<String, String> {
        self.input
            .split(&self.pair_separator)
            .filter(|pair| !pair.trim().is_empty())
            .map(|pair| pair.split_once(&self.kv_separator).unwrap_or((pair, "")))
            .map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn splits_at_the_first_separator_and_trims() {
        let output = TestHost::new().run::<ParseKv>(json!({"input": "n=0; url = a?b=c ; ;bare;n=1"})).unwrap();
        assert_eq!(output.to_string(), r#"{"n":"1","url":"a?b=c","bare":""}"#);
    }

    #[test]
    fn selects_and_stores_one_value() {
        let host = TestHost::new();
        let with = json!({
            "input": "a::1&&b::2", "pair_separator": "&&", "kv_separator": "::", "select": "b", "store_in_variable": "b",
        });
        assert_eq!(host.run::<ParseKv>(with).unwrap(), "2");
        assert_eq!(host.stored("b").unwrap(), "2");
    }

    #[test]
    fn a_missing_key_and_an_empty_separator_blame_different_parties() {
        let host = TestHost::new();
        let missing = host.run::<ParseKv>(json!({"input": "a=1;b=2", "select": "c"})).unwrap_err();
        assert_eq!(missing, Failure::sut("The input has no key 'c'; its keys are [a, b]"));
        let empty = host.run::<ParseKv>(json!({"input": "a=1", "kv_separator": ""})).unwrap_err();
        assert_eq!(empty.origin, Origin::Authoring);
    }
}
