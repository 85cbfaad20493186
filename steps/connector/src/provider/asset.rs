use testlab_dataspace::asset::AssetConfig;
use testlab_dataspace::{Collection, Connector, ConnectorChoice, Scope, management_contract};
use testlab_sdk::prelude::*;

#[derive(Serialize, JsonSchema)]
pub struct AssetCreated {
    /// The asset's id, with the run's prefix.
    pub asset_id: String,
}

fn create(connector: &ConnectorChoice, config: &AssetConfig) -> Result<AssetCreated> {
    let asset_id = Scope::current().new_id(config.id().as_deref());
    connector.or(Connector::provider)?.create(Collection::Assets, &config.body(&asset_id))?;
    Ok(AssetCreated { asset_id })
}

/// Creates an asset. One that exists passes, with `status_code` 409.
#[derive(Deserialize, JsonSchema)]
pub struct CreateAsset {
    /// The asset, as in a `config/connector/asset` variable: `asset_id`, `name`, `base_url`, `dct_type`, `dct_subject`,
    /// `version`, `semantic_id`, `properties`, `private_properties`, `proxy_params`, `headers` and `@context`.
    #[serde(default)]
    asset: Map<String, Value>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for CreateAsset {
    const ID: &str = "connector/provider/create_asset";
    type Output = AssetCreated;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<AssetCreated> {
        create(&self.connector, &AssetConfig::read(&self.asset.into())?)
    }
}

/// Creates an asset from a name and a backend. One that exists passes, with `status_code` 409.
#[derive(Deserialize, JsonSchema)]
pub struct AssetWizard {
    /// The id, to which the run's prefix is added. By default, the name in lower case with dashes for spaces.
    #[serde(default)]
    asset_id: String,
    /// The name that the catalog shows.
    name: String,
    /// The description that the catalog shows.
    #[serde(default)]
    description: String,
    /// The backend that the data plane calls.
    base_url: String,
    /// The data's media type.
    #[serde(default)]
    content_type: String,
    /// Further properties, such as `dct:type`. They win over the parameters above.
    #[serde(default)]
    properties: Map<String, Value>,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for AssetWizard {
    const ID: &str = "connector/provider/wizard/create_asset";
    type Output = AssetCreated;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<AssetCreated> {
        let mut properties = self.properties;
        for (key, text) in [("description", self.description), ("contenttype", self.content_type)] {
            if !text.is_empty() {
                properties.entry(key).or_insert(text.into());
            }
        }
        let config = AssetConfig {
            asset_id: Some(self.asset_id),
            name: Some(self.name),
            base_url: Some(self.base_url),
            properties,
            ..AssetConfig::default()
        };
        create(&self.connector, &config)
    }
}
