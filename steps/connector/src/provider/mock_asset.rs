use testlab_dataspace::asset::AssetConfig;
use testlab_dataspace::{Collection, Connector, ConnectorChoice, Scope, management_contract};
use testlab_sdk::contract::MockRole;
use testlab_sdk::mocks::Mock;
use testlab_sdk::prelude::*;

use super::asset::AssetCreated;

const DEFAULT_PROXY_PARAMS: [(&str, &str); 4] =
    [("proxyQueryParams", "false"), ("proxyPath", "true"), ("proxyMethod", "true"), ("proxyBody", "true")];

/// Puts a mock behind the engine's connector, as an asset whose data plane sends the mock's key.
#[derive(Deserialize, JsonSchema)]
pub struct CreateMockAsset {
    /// The asset, as for `connector/provider/create_asset` but without `base_url` and `headers`.
    asset: Map<String, Value>,
    /// The `mock` that a `mock/api` step output. It may not be public.
    mock: Mock,
    /// Where the data plane reaches the run's mocks. By default, the mock's `base_mock_url`.
    #[serde(default)]
    base_url: String,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for CreateMockAsset {
    const ID: &str = "connector/provider/create_mock_asset";
    type Output = AssetCreated;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract).mock_role(MockRole::Lookup)
    }

    fn run(self) -> Result<AssetCreated> {
        let mut config = AssetConfig::read(&self.asset.into())?;
        if config.base_url.is_some() || !config.headers.is_empty() {
            return Err(Failure::authoring(
                "a mock's asset gets `base_url` and `headers` from the mock; leave them out",
            ));
        }
        let connector = self.connector.or(Connector::engine)?;
        config.headers.extend([key_header(&self.mock)?]);
        config.base_url = Some(if self.base_url.is_empty() { self.mock.base_mock_url } else { self.base_url });
        if config.proxy_params.is_empty() {
            config.proxy_params.extend(DEFAULT_PROXY_PARAMS.map(|(name, value)| (name.to_owned(), json!(value))));
        }
        let id = config.asset_id.clone().unwrap_or_else(|| format!("testlab-mock-{}", context::get().run_id));
        let asset_id = Scope::current().apply(&id);
        // An existing asset may point at another backend, and a wait on the mock would then never get its call.
        if connector.create(Collection::Assets, &config.body(&asset_id))? == 409 {
            return Err(Failure::authoring(format!("the asset {asset_id} exists; give this one its own `asset_id`")));
        }
        Ok(AssetCreated { asset_id })
    }
}

fn key_header(mock: &Mock) -> Result<(String, Value)> {
    let route = format!("{} {}", mock.method, mock.path);
    let address = mocks::find(&mock.method, &mock.path)?
        .ok_or_else(|| Failure::authoring(format!("this run has no mock for {route}; register it with `mock/api`")))?;
    let header = address.key_header.ok_or_else(|| {
        Failure::authoring(format!(
            "the mock for {route} is public, so a caller could bypass the connector; drop `public`"
        ))
    })?;
    Ok((header.to_lowercase(), address.key.into()))
}
