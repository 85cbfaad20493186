//! The test host refuses what the real one would.

use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;
use testlab_sdk::testing::TestHost;

/// Makes the call that `action` names. Its contract declares only some variables.
#[derive(Deserialize, JsonSchema)]
struct Try {
    #[schemars(extend("default" = "count"))]
    action: String,
}

impl Step for Try {
    const ID: &str = "acme/try";
    type Output = Option<u32>;

    fn contract(contract: Contract) -> Contract {
        contract.reads(&["env.*"])
    }

    fn run(self) -> Result<Option<u32>> {
        match self.action.as_str() {
            "count" => state::set("count", &(state::get("count")?.unwrap_or(0) + 1)).and_then(|()| state::get("count")),
            "send" => http::Request::get("http://sut").send().map(|reply| Some(reply.call)),
            variable => variables::get(variable),
        }
    }
}

impl Wrapper for Try {
    const STEPS: &[&str] = &["util/log"];

    fn around(self) -> Result<()> {
        Ok(())
    }
}

#[test]
fn defaults_are_filled_in_and_state_outlives_a_step() {
    let host = TestHost::new();
    assert_eq!([(); 2].map(|()| host.run::<Try>(json!({})).unwrap()), [1, 2]);
}

#[test]
fn unknown_and_mistyped_parameters_are_refused() {
    let host = TestHost::new();
    assert_eq!(host.run::<Try>(json!({"acton": "x"})), Err(Failure::authoring("'acton' is not a parameter")));
    let message = host.run::<Try>(json!({"action": 1})).unwrap_err().message;
    assert_eq!(message, "The parameters cannot be used: invalid type: integer `1`, expected a string");
}

#[test]
fn only_declared_variables_can_be_read() {
    let host = TestHost::new().variable("env.n", 7).variable("other", 8);
    assert_eq!(host.run::<Try>(json!({"action": "env.n"})), Ok(json!(7)));
    assert_eq!(host.run::<Try>(json!({"action": "env.unset"})), Ok(Value::Null));
    assert_eq!(host.run::<Try>(json!({"action": "other"})).unwrap_err().code, code::CAPABILITY_DENIED);
}

#[test]
fn an_undeclared_request_is_denied_and_not_sent() {
    let host = TestHost::new().reply(Reply::new(200));
    assert_eq!(host.run::<Try>(json!({"action": "send"})).unwrap_err().code, code::CAPABILITY_DENIED);
    assert_eq!(host.requests(), []);
}

#[test]
fn a_wrapper_must_proceed() {
    assert_eq!(TestHost::new().around::<Try>(json!({})).unwrap_err().code, code::COMPONENT_FAULT);
}

#[test]
fn queued_replies_come_before_the_closure_and_calls_are_numbered() {
    let _host = TestHost::new().on_request(|_| Ok(Reply::new(404))).reply(Reply::new(200));
    let replies = [(); 2].map(|()| http::Request::get("http://sut").send().unwrap());
    assert_eq!(replies.map(|reply| (reply.call, reply.status)), [(1, 200), (2, 404)]);
}

#[test]
#[should_panic(expected = "no reply is scripted for GET http://sut")]
fn a_request_with_no_reply_fails_the_test() {
    let _host = TestHost::new();
    drop(http::Request::get("http://sut").send());
}
