//! The built-in `mock` component: endpoints for a system under test to call, and the waits for those calls.

mod api;
mod calls;
mod discovery;
mod offer;
mod registry;
mod stand_in;
mod wait;

testlab_sdk::export! {
    name: "mock",
    summary: "Endpoints for the system under test to call, and the waits for those calls.",
    steps: [api::Api, wait::WaitForCall, wait::WaitForDataplaneCall, calls::ListCalls, registry::Registry, discovery::Discovery],
    answers: stand_in::StandIns
}
