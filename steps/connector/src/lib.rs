//! The `connector/*` steps.

mod by_bpn;
mod consumer;
mod dataplane;
mod health_check;
mod provider;
mod select;

#[cfg(test)]
mod tests;

use consumer::{catalog, discovery, edr, flow, negotiate, pull, transfer};
use provider::{asset, definition, delete, mock_asset, policy, retire};

testlab_sdk::export! {
    name: "connector",
    summary: "Offers, finds, negotiates and fetches data through dataspace connectors.",
    steps: [
        by_bpn::ConnectorsByBpn,
        discovery::DiscoverConnector,
        catalog::QueryCatalog,
        catalog::QueryCatalogWithFilters,
        catalog::QueryCatalogByAssetId,
        catalog::QueryCatalogByBpnl,
        catalog::ExtractDataset,
        select::SelectOffer,
        negotiate::Negotiate,
        transfer::InitiateTransfer,
        edr::GetEdr,
        flow::DoDsp,
        flow::DoDspWithBpnl,
        flow::RegistryAuth,
        pull::PullDataFiltered,
        pull::PullDataFilteredByPolicy,
        dataplane::DataPlaneRequest,
        asset::CreateAsset,
        asset::AssetWizard,
        mock_asset::CreateMockAsset,
        policy::CreatePolicy,
        policy::PolicyWizard,
        definition::CreateContractDefinition,
        delete::DeleteAsset,
        delete::DeletePolicy,
        delete::DeleteContractDefinition,
        retire::RetireContractAgreement,
        retire::RetireAssetAgreements,
        health_check::HealthCheck,
    ],
    pausing: provider::offers::Offers
}
