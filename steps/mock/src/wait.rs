use testlab_sdk::contract::{Checkpoint, CheckpointKind, Direction, MockRole, Via};
use testlab_sdk::mocks::{Arrival, ExpectedCall, Mock};
use testlab_sdk::operator::Action;
use testlab_sdk::prelude::*;

use crate::calls::Call;
use crate::offer;

/// Waits until the system under test calls a mock, and outputs that call.
#[derive(Deserialize, JsonSchema)]
pub struct WaitForCall {
    /// The `mock` output of the step that opened it.
    mock: Mock,
    /// How many seconds to wait. Time in a pause does not count.
    #[schemars(extend("default" = 30, "exclusiveMinimum" = 0))]
    timeout_s: Seconds,
    /// What the operator is told to do meanwhile.
    action: Option<Action>,
}

/// Waits for a call that comes through the engine's data plane, and announces the offer that leads to the mock.
#[derive(Deserialize, JsonSchema)]
pub struct WaitForDataplaneCall {
    #[serde(flatten)]
    wait: WaitForCall,
    /// The asset in front of the mock. It may be left out if `asset` has one.
    #[serde(default)]
    asset_id: String,
    /// That asset's config. Its public properties are announced, so that the offer can be found without its id.
    asset: Option<Map<String, Value>>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReceivedCall {
    #[serde(flatten)]
    call: Call,
    /// How many milliseconds the step waited.
    elapsed_ms: u64,
}

impl WaitForCall {
    fn wait(self, offer: Option<Value>) -> Result<ReceivedCall> {
        let Self { mock: Mock { method, path, .. }, timeout_s: timeout, action } = self;
        let Arrival { call, waited_ms } = mocks::wait(&ExpectedCall { method, path, timeout, offer, action })?;
        Ok(ReceivedCall { call: call.into(), elapsed_ms: waited_ms })
    }
}

fn waiting(contract: Contract, via: Via) -> Contract {
    contract.mock_role(MockRole::Wait { mock_parameter: "mock".to_owned() }).checkpoint(Checkpoint {
        direction: Direction::Inbound,
        kind: CheckpointKind::Wait,
        via: Some(via),
        timeout_parameter: Some("timeout_s".to_owned()),
        action_parameter: Some("action".to_owned()),
    })
}

impl Step for WaitForCall {
    const ID: &str = "mock/wait/http_request";
    type Output = ReceivedCall;

    fn contract(contract: Contract) -> Contract {
        waiting(contract, Via::Direct)
    }

    fn run(self) -> Result<ReceivedCall> {
        self.wait(None)
    }
}

impl Step for WaitForDataplaneCall {
    const ID: &str = "mock/wait/dataplane/http_request";
    type Output = ReceivedCall;

    fn contract(contract: Contract) -> Contract {
        waiting(contract, Via::Dataplane).reads(&offer::READS)
    }

    fn run(self) -> Result<ReceivedCall> {
        let offer = offer::describe(&self.asset_id, &self.asset.unwrap_or_default().into())?;
        self.wait.wait(Some(offer))
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::mocks::InboundCall;
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn mock() -> Value {
        json!({"path": "/hook", "method": "POST", "base_mock_url": "http://lab", "full_mock_url": "http://lab/hook"})
    }

    #[test]
    fn the_output_is_the_call_with_every_value_of_a_repeated_parameter() {
        let query = vec![("a".to_owned(), "1".to_owned()), ("a".to_owned(), "2".to_owned())];
        let host = TestHost::new().inbound(InboundCall { query, body: json!({"b": 1}), ..InboundCall::default() });
        let output = host.run::<WaitForCall>(json!({"mock": mock(), "action": {"label": "Push"}})).unwrap();
        assert_eq!(
            (&output["request_query_params"], &output["request_body"]),
            (&json!({"a": "1, 2"}), &json!({"b": 1}))
        );

        let expected = &host.waits()[0];
        assert_eq!((expected.path.as_str(), expected.timeout.0, &expected.offer), ("/hook", 30.0, &None));
        assert_eq!(expected.action.as_ref().unwrap().label.as_deref(), Some("Push"));
    }

    #[test]
    fn a_data_plane_wait_announces_the_engines_offer() {
        let host = TestHost::new().variable(offer::READS[0], "http://edc/dsp").inbound(InboundCall::default());
        host.run::<WaitForDataplaneCall>(json!({"mock": mock(), "asset_id": "inbox", "timeout_s": 0.5})).unwrap();
        let expected = &host.waits()[0];
        let offer = expected.offer.as_ref().unwrap();
        assert_eq!((&offer["asset_id"], &offer["dsp_url"]), (&json!("testlab:run-1:inbox"), &json!("http://edc/dsp")));
        assert_eq!(expected.timeout.0, 0.5);
    }

    #[test]
    fn a_data_plane_wait_needs_an_asset() {
        let host = TestHost::new();
        let failure = host.run::<WaitForDataplaneCall>(json!({"mock": mock(), "asset": {"version": "1"}})).unwrap_err();
        assert!(failure.origin == Origin::Authoring && host.waits().is_empty(), "{failure}");
    }
}
