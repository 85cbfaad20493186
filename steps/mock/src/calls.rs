use testlab_sdk::contract::MockRole;
use testlab_sdk::mocks::{InboundCall, Mock};
use testlab_sdk::prelude::*;

/// Lists the calls that a mock got since it was opened, refused ones too. Check `count` for "exactly once" or "never".
#[derive(Deserialize, JsonSchema)]
pub struct ListCalls {
    /// The `mock` output of the step that opened it.
    mock: Mock,
    /// How many seconds to listen first, for a call that may still be on its way.
    #[schemars(range(min = 0), extend("default" = 0))]
    listen_s: Seconds,
}

#[derive(Serialize, JsonSchema)]
#[schemars(description = "")]
pub struct Call {
    /// The call's method.
    request_method: String,
    /// Its path, without the run's prefix.
    request_path: String,
    /// Its headers. Names are in lower case. Checks see secret values, and records mask them.
    request_headers: IndexMap<String, String>,
    /// Its query. The values of a repeated name are joined by a comma and a space, as in headers.
    request_query_params: IndexMap<String, String>,
    /// Its body, as JSON if it parses and else as text.
    request_body: Value,
}

impl From<InboundCall> for Call {
    fn from(call: InboundCall) -> Self {
        Self {
            request_method: call.method,
            request_path: call.path,
            request_headers: joined(call.headers),
            request_query_params: joined(call.query),
            request_body: call.body,
        }
    }
}

fn joined(pairs: Vec<(String, String)>) -> IndexMap<String, String> {
    let mut all = IndexMap::<String, String>::new();
    for (name, value) in pairs {
        all.entry(name).and_modify(|earlier| earlier.push_str(", ")).or_default().push_str(&value);
    }
    all
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    #[serde(flatten)]
    call: Call,
    /// Why it was turned away; null if it was accepted.
    refused: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Calls {
    /// How many calls came.
    count: usize,
    /// How many of them the mock accepted.
    accepted: usize,
    /// The calls, oldest first.
    calls: Vec<Listed>,
}

impl Step for ListCalls {
    const ID: &str = "mock/calls";
    type Output = Calls;

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(MockRole::Wait { mock_parameter: "mock".to_owned() })
    }

    fn run(self) -> Result<Calls> {
        clock::sleep(self.listen_s.duration());
        let logged = mocks::calls(&self.mock.method, &self.mock.path)?;
        let calls: Vec<_> =
            logged.into_iter().map(|each| Listed { call: each.call.into(), refused: each.refused }).collect();
        Ok(Calls { count: calls.len(), accepted: calls.iter().filter(|each| each.refused.is_none()).count(), calls })
    }
}
