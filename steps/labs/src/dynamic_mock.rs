use testlab_sdk::mocks::{Endpoint, InboundCall, MockReply, Registered, Responder};
use testlab_sdk::prelude::*;

/// Opens a mock that works out its reply for each call. `process` and the three `response_*` parameters can read the
/// call as `*.request`, and what the steps of `process` return as `*.process.ID.NAME`.
#[derive(Deserialize, JsonSchema)]
pub struct DynamicMock {
    #[serde(flatten)]
    endpoint: Endpoint,
    /// Steps to run for each call. If one fails, the caller gets status 500 and the test goes on.
    #[serde(default)]
    process: Steps<nested::Answer>,
    /// Seconds that one call may take.
    #[schemars(extend("default" = 10, "exclusiveMinimum" = 0))]
    process_timeout: Seconds,
    /// The reply's status.
    #[serde(default, rename = "response_status")]
    #[schemars(extend("type" = ["integer", "string"], "default" = 200))]
    _status: Late<Value>,
    /// The reply's body; by default, an empty object.
    #[serde(default, rename = "response_body")]
    _body: Late<Value>,
    /// The reply's headers.
    #[serde(default, rename = "response_headers")]
    _headers: Late<Map<String, Value>>,
}

impl Step for DynamicMock {
    const ID: &str = "labs/mock/api/dynamic";
    type Output = Registered;

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(Endpoint::role())
    }

    fn run(self) -> Result<Registered> {
        // The number of steps is all that an answer needs to know.
        self.endpoint
            .register(Responder::Computed { tag: self.process.len().to_string(), timeout: self.process_timeout })
    }
}

impl Answers for DynamicMock {
    fn answer(tag: &str, _: InboundCall) -> Result<MockReply> {
        let count = tag.parse().map_err(|_| Failure::engine(format!("No dynamic mock has the tag '{tag}'")))?;
        Steps::<nested::Answer>::under("process", count).run()?;

        let status = nested::resolve("response_status")?.map_or(Ok(200), |status| read_status(&status))?;
        let headers: Option<Map<String, Value>> = nested::resolve("response_headers")?.flatten();
        Ok(MockReply {
            status,
            headers: headers.into_iter().flatten().map(|(name, value)| (name, expressions::text(&value))).collect(),
            body: nested::resolve("response_body")?.unwrap_or_else(|| json!({})),
        })
    }
}

/// The message does not quote the value, because it goes to the caller.
fn read_status(status: &Value) -> Result<u16> {
    let number = status.as_str().map_or(status.as_f64(), |text| text.trim().parse().ok());
    let status = number.filter(|number| number.fract() == 0.0 && (100.0..1000.0).contains(number));
    status.map(|status| status as u16).ok_or_else(|| Failure::authoring("`response_status` is not an HTTP status"))
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn answer(host: &TestHost, mut with: Value) -> Result<MockReply> {
        with["path"] = json!("/hook");
        host.run::<DynamicMock>(with).unwrap();
        let Responder::Computed { tag, .. } = host.routes().remove(0).responder else { panic!("a fixed reply") };
        DynamicMock::answer(&tag, InboundCall::default())
    }

    #[test]
    fn registers_a_keyed_mock_and_stores_its_url() {
        let host = TestHost::new();
        let with = json!({"path": "hook", "method": "put", "id": "url", "process_timeout": 0.5});
        let output = host.run::<DynamicMock>(with).unwrap();
        assert_eq!((&output["mock"]["path"], &output["mock"]["method"]), (&json!("/hook"), &json!("PUT")));
        assert_eq!(host.stored("url").unwrap(), output["full_mock_url"]);
        let route = host.routes().remove(0);
        assert_eq!(route.key_header.as_deref(), Some("x-api-key"));
        assert!(matches!(route.responder, Responder::Computed { timeout: Seconds(0.5), .. }));
    }

    #[test]
    fn answers_200_and_an_empty_object_by_default() {
        assert_eq!(answer(&TestHost::new(), json!({})), Ok(MockReply::new(200, json!({}))));
    }

    #[test]
    fn runs_the_steps_then_converts_status_and_headers() {
        let host = TestHost::new().on_nested(|list, position, _| {
            trace::info(&format!("{list} {position}"));
            Ok(Value::Null)
        });
        let with = json!({"process": [{}, {}], "response_status": "201", "response_headers": {"X-N": 7}, "response_body": null});
        let expected = MockReply { status: 201, headers: vec![("X-N".into(), "7".into())], body: Value::Null };
        assert_eq!(answer(&host, with), Ok(expected));
        assert_eq!(host.logs().into_iter().map(|(_, line)| line).collect::<Vec<_>>(), ["process 0", "process 1"]);
    }

    #[test]
    fn a_failed_step_or_a_bad_status_is_a_failure() {
        let host = TestHost::new().on_nested(|_, _, _| Err(Failure::sut("no word")));
        assert_eq!(answer(&host, json!({"process": [{}]})), Err(Failure::sut("no word")));
        for status in [json!("soon"), json!(70000), json!(200.5), json!(null)] {
            assert!(answer(&TestHost::new(), json!({"response_status": status})).is_err(), "{status}");
        }
    }
}
