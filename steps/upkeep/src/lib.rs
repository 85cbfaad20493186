//! The built-in component behind `testlab doctor` and `testlab clean`. No TCK can use its steps.

mod connector;
mod discovery;
mod finding;
mod leftovers;
mod mocks;
mod registry;

#[cfg(test)]
mod tests;

testlab_sdk::export! {
    name: "upkeep",
    summary: "Tries the bindings, and removes what runs have left behind.",
    steps: [
        connector::TryEngine,
        connector::TrySut,
        registry::TryRegistry,
        discovery::TryDiscovery,
        mocks::TryMocks,
        leftovers::ListLeftovers,
        leftovers::RemoveLeftovers,
    ],
}
