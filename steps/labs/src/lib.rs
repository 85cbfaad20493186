//! The built-in `labs` extension.

mod api;
mod connector_queries;
mod dynamic_mock;
mod follow_cursor;
mod for_each;
mod now;
mod retry_on;

use testlab_sdk::contract::KeyRole;
use testlab_sdk::prelude::*;

testlab_sdk::export! {
    name: "labs",
    summary: "Experimental steps, parameters and keys, which may still change.",
    steps: [
        connector_queries::QueryAssets,
        connector_queries::QueryContractDefinitions,
        connector_queries::QueryPolicies,
        for_each::ForEach,
        follow_cursor::FollowCursor,
        dynamic_mock::DynamicMock,
        now::Now,
        api::ApiRequest,
        api::DataPlaneApiRequest,
        api::ApiSweep,
        api::ApiResponse,
        api::ApiErrors,
        api::ApiMock,
        api::ApiCalls,
    ],
    wrappers: [retry_on::RetryOn],
    keys: [Async],
    answers: Mocks,
}

struct Mocks;

impl Answers for Mocks {
    fn answer(tag: &str, call: mocks::InboundCall) -> Result<mocks::MockReply> {
        match tag.strip_prefix(api::MOCK_TAG) {
            Some(own) => api::ApiMock::answer(own, call),
            None => dynamic_mock::DynamicMock::answer(tag, call),
        }
    }
}

/// Lets a program that embeds the player start the test on demand. `run` and the server run it in its place.
#[derive(Deserialize, JsonSchema)]
struct Async(#[expect(dead_code, reason = "the compiler reads the value, and this gives its schema")] bool);

impl Key for Async {
    const NAME: &str = "async";
    const PLACES: &[KeyPlace] = &[KeyPlace::TestEntry];
    const CHECKED: bool = false;
    const ROLE: Option<KeyRole> = Some(KeyRole::OnDemand);
}
