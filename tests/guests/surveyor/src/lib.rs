//! A guest for tests that uses API files, as a shipped component would.

use testlab_sdk::apis::Api;
use testlab_sdk::prelude::*;
use testlab_sdk::schemas::{self, Schema};

testlab_sdk::export! { name: "surveyor", summary: "Uses API files.", steps: [CallAll, Fits] }

/// Calls an operation at several addresses at once.
#[derive(Deserialize, JsonSchema)]
pub struct CallAll {
    api: Api,
    #[schemars(transform = mark::operation())]
    operation: String,
    base_urls: Vec<String>,
}

impl Step for CallAll {
    const ID: &str = "surveyor/call_all";
    type Output = Value;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Value> {
        let operation = self.api.operation(&self.operation)?;
        let requests: Vec<_> = self.base_urls.into_iter().map(|it| http::Request::get(it + &operation.path)).collect();
        let mut bodies = Vec::new();
        for outcome in http::send_all(&requests)? {
            let (reply, _) = outcome?;
            self.api.exercised(&operation, reply.status)?;
            bodies.push(reply.json::<Value>()?);
        }
        Ok(json!({"bodies": bodies}))
    }
}

/// Checks a value against one schema of an API.
#[derive(Deserialize, JsonSchema)]
pub struct Fits {
    input: Value,
    api: Api,
    pointer: String,
}

impl Step for Fits {
    const ID: &str = "surveyor/fits";
    type Output = ();

    fn contract(contract: Contract) -> Contract {
        contract.usable_as_check()
    }

    fn run(self) -> Result<()> {
        match schemas::validate(Schema::OfApi(&self.api, &self.pointer), &self.input)?.violations.first() {
            Some(first) => Err(Failure::sut(format!("{} is {}: {}", first.pointer, first.received, first.keyword))),
            None => Ok(()),
        }
    }
}
