use testlab_sdk::prelude::*;

/// Gives the value at a path, and fails if there is none.
#[derive(Deserialize, JsonSchema)]
pub struct JsonPathExtract {
    /// The value to look in. Text is the name of a stored value, never JSON.
    #[schemars(transform = mark::variable(VariableUse::Read))]
    input: Json,
    /// A path as in checks, such as `items[id=a].name`. An index may also be negative or in brackets: `items.[-1]`.
    path: String,
    #[serde(default)]
    store_in_variable: store::StoreIn,
}

impl Step for JsonPathExtract {
    const ID: &str = "util/json_path_extract";
    type Output = Json;

    fn run(self) -> Result<Json> {
        let subject = match self.input.text() {
            Some(name) => variables::get(&name)?.ok_or_else(|| {
                Failure::authoring(format!(
                    "Nothing is stored under '{name}'. Text as `input` is a name; to give a value, write a reference"
                ))
            })?,
            None => self.input,
        };
        let found = expressions::extract(&subject, &self.path)?;
        self.store_in_variable.keep(&found)?;
        Ok(found)
    }
}

/// Another name for `util/json_path_extract`, for a test that only asks whether the path exists.
#[derive(Deserialize, JsonSchema)]
pub struct ValidatePath(JsonPathExtract);

impl Step for ValidatePath {
    const ID: &str = "util/validate_path";
    type Output = Json;

    fn run(self) -> Result<Json> {
        self.0.run()
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn host() -> TestHost {
        TestHost::new().on_extract(|subject, path| testlab_language::extract(subject, path).cloned())
    }

    #[test]
    fn extracts_from_a_value_or_from_a_named_one() {
        let host = host().variable("doc", json!({"parts": [{"id": "a"}, {"id": "b"}]}));
        assert_eq!(host.run::<JsonPathExtract>(json!({"input": [4, 5], "path": "-1"})).unwrap(), 5);
        let with = json!({"input": "doc", "path": "parts.[1].id", "store_in_variable": "id"});
        assert_eq!(host.run::<ValidatePath>(with).unwrap(), "b");
        assert_eq!(host.stored("id").unwrap(), "b");
    }

    #[test]
    fn null_is_found_but_a_missing_key_is_not() {
        let host = host();
        assert_eq!(host.run::<ValidatePath>(json!({"input": {"a": null}, "path": "a"})), Ok(Value::Null));
        let failure = host.run::<ValidatePath>(json!({"input": {"a": null}, "path": "b"})).unwrap_err();
        assert_eq!(failure.origin, Origin::Sut);
    }

    #[test]
    fn text_is_never_parsed_as_json() {
        let failure = host().run::<JsonPathExtract>(json!({"input": "[1]", "path": "0"})).unwrap_err();
        assert_eq!(failure.origin, Origin::Authoring);
    }
}
