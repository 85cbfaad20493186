//! Steps that create and remove what a provider offers.

pub mod asset;
pub mod definition;
pub mod delete;
pub mod mock_asset;
pub mod offers;
pub mod policy;
pub mod retire;

use testlab_sdk::prelude::*;

#[derive(Serialize, JsonSchema)]
pub struct Answered {
    /// The status of the connector's reply.
    pub status_code: u16,
}
