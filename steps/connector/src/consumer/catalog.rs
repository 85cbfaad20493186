use testlab_dataspace::catalog::{Catalog, Dataset, Offer};
use testlab_dataspace::{Connector, ConnectorChoice, Counterparty, CounterpartyChoice, Criterion, management_contract};
use testlab_sdk::prelude::*;

use super::ProtocolChoice;

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    /// The catalog as it was received.
    #[schemars(with = "Map<String, Value>")]
    catalog: Value,
    /// Its datasets, as a list however many there are.
    #[schemars(with = "Vec<Map<String, Value>>")]
    datasets: Vec<Value>,
}

impl From<Catalog> for Listing {
    fn from(catalog: Catalog) -> Self {
        Self { datasets: catalog.dataset_list(), catalog: catalog.0 }
    }
}

fn read_catalog(consumer: &Connector, provider: &Counterparty, filters: &[Criterion]) -> Result<Catalog> {
    let catalog = consumer.catalog(provider, filters)?;
    if catalog.0.as_object().is_some_and(Map::is_empty) {
        return Err(Failure::sut(format!("{} gave an empty object in place of its catalog", provider.address)));
    }
    Ok(catalog)
}

#[derive(Deserialize, JsonSchema)]
struct CatalogSource {
    #[serde(flatten)]
    protocol: ProtocolChoice,
    #[serde(flatten)]
    provider: CounterpartyChoice,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl CatalogSource {
    fn read(self, filters: &[Criterion]) -> Result<Catalog> {
        let consumer = self.connector.or(Connector::engine)?;
        read_catalog(&consumer, &self.protocol.towards(self.provider.resolve()?), filters)
    }
}

/// Reads a provider's catalog. One without datasets passes.
#[derive(Deserialize, JsonSchema)]
pub struct QueryCatalog {
    /// Conditions that each dataset must meet.
    #[serde(default)]
    filters: Vec<Criterion>,
    #[serde(flatten)]
    source: CatalogSource,
}

impl Step for QueryCatalog {
    const ID: &str = "connector/consumer/query_catalog";
    type Output = Listing;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Listing> {
        self.source.read(&self.filters).map(Listing::from)
    }
}

/// Another name for `connector/consumer/query_catalog`.
#[derive(Deserialize, JsonSchema)]
pub struct QueryCatalogWithFilters(QueryCatalog);

impl Step for QueryCatalogWithFilters {
    const ID: &str = "connector/consumer/query_catalog_with_filters";
    type Output = Listing;

    fn contract(contract: Contract) -> Contract {
        QueryCatalog::contract(contract)
    }

    fn run(self) -> Result<Listing> {
        self.0.run()
    }
}

/// Looks for one asset in a provider's catalog, and outputs its first offer for `negotiate`. Finding nothing passes.
#[derive(Deserialize, JsonSchema)]
pub struct QueryCatalogByAssetId {
    /// The asset's id as the provider has it; the run's prefix is not added.
    asset_id: String,
    #[serde(flatten)]
    source: CatalogSource,
}

#[derive(Serialize, JsonSchema)]
pub struct AssetListing {
    #[serde(flatten)]
    listing: Listing,
    /// The id of the first dataset, if it has an offer.
    catalog_asset_id: Option<String>,
    /// That dataset's first offer.
    catalog_policy: Option<Value>,
}

impl Step for QueryCatalogByAssetId {
    const ID: &str = "connector/consumer/query_catalog_by_asset_id";
    type Output = AssetListing;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<AssetListing> {
        let catalog = self.source.read(&[Criterion::asset_id(&self.asset_id)])?;
        let offer = catalog.offers().next();
        Ok(AssetListing {
            catalog_asset_id: offer.and_then(|offer| offer.dataset.target()).map(str::to_owned),
            catalog_policy: offer.map(|offer| offer.policy.clone()),
            listing: catalog.into(),
        })
    }
}

/// The parameters that name a provider by its business partner number.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Partner {
    /// The provider's business partner number.
    bpnl: String,
    /// The provider's DSP endpoint, with or without its version. By default, the `dsp_url` of the system under test.
    pub counter_party_address: Option<String>,
}

impl Partner {
    pub fn find(&self, consumer: &Connector) -> Result<Counterparty> {
        consumer.counterparty_by_bpn(&self.bpnl, self.counter_party_address.as_deref().unwrap_or_default())
    }
}

/// Reads the catalog of a business partner, whose connector is first discovered on saturn.
#[derive(Deserialize, JsonSchema)]
pub struct QueryCatalogByBpnl {
    #[serde(flatten)]
    partner: Partner,
    /// Conditions that each dataset must meet.
    #[serde(default)]
    filters: Vec<Criterion>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for QueryCatalogByBpnl {
    const ID: &str = "connector/consumer/query_catalog_by_bpnl";
    type Output = Listing;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Listing> {
        let consumer = self.connector.or(Connector::engine)?;
        read_catalog(&consumer, &self.partner.find(&consumer)?, &self.filters).map(Listing::from)
    }
}

/// Picks the first dataset of a type from a catalog's datasets, without a call. With none, every output is null.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractDataset {
    /// The `datasets` of a catalog step.
    #[schemars(with = "Vec<Map<String, Value>>")]
    datasets: Vec<Value>,
    /// The IRI that the dataset has as its `dct:type`.
    dct_type: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Extracted {
    /// The dataset.
    #[schemars(with = "Option<Map<String, Value>>")]
    dataset: Option<Value>,
    /// The id of its first offer.
    offer_id: Option<String>,
    /// The id of its asset.
    asset_id: Option<String>,
    /// Its first offer, which `negotiate` takes as `policy`.
    #[schemars(with = "Option<Map<String, Value>>")]
    catalog_policy: Option<Value>,
}

impl Step for ExtractDataset {
    const ID: &str = "connector/consumer/extract_dataset";
    type Output = Extracted;

    fn run(self) -> Result<Extracted> {
        let dataset = Dataset::all(&self.datasets).find(|dataset| dataset.has_type(&self.dct_type));
        let offer = dataset.and_then(|dataset| dataset.offers().next());
        Ok(Extracted {
            dataset: dataset.map(|dataset| dataset.0.clone()),
            offer_id: offer.and_then(Offer::id).map(str::to_owned),
            asset_id: dataset.and_then(Dataset::asset_id).map(str::to_owned),
            catalog_policy: offer.map(|offer| offer.policy.clone()),
        })
    }
}
