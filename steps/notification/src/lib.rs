//! The `notification/*` steps.

mod discover;
mod message;
mod send;

#[cfg(test)]
mod tests;

testlab_sdk::export! {
    name: "notification",
    summary: "Finds a partner's event API and sends it notifications.",
    steps: [discover::DiscoverAssets, send::SendNotification]
}
