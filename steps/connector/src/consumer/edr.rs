use testlab_dataspace::{Connector, ConnectorChoice, DataAddress, binding, jsonld};
use testlab_sdk::contract::Caution;
use testlab_sdk::contract::secret_names::is_secret_name;
use testlab_sdk::prelude::*;

use super::sealing_contract;

/// Reads the data plane's URL and token for a transfer.
#[derive(Deserialize, JsonSchema)]
pub struct GetEdr {
    /// The transfer. By default, the last `transfer_id` that a step output.
    #[schemars(transform = mark::fallback("transfer_id"))]
    transfer_id: Option<String>,
    #[serde(flatten)]
    _tls: Verify,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

/// A parameter that existing TCKs may carry. Which certificates to trust is for the operator to say.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Verify {
    /// Has no effect: certificates are always verified. The setting `ca_file` adds an authority.
    #[serde(rename = "verify")]
    _verify: Option<Value>,
}

impl Verify {
    pub fn caution() -> Caution {
        Caution {
            message: "`verify` has no effect; to trust a private authority, the operator sets `ca_file`".to_owned(),
            written: Some("verify".to_owned()),
            ..Caution::default()
        }
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Edr {
    /// Where the provider's data plane serves the asset.
    dataplane_url: Option<String>,
    /// The token for that data plane, as a handle that can be sent nowhere else.
    edr_token: Option<String>,
    /// The whole data address, with handles in place of its secrets.
    #[schemars(with = "Option<Map<String, Value>>")]
    data_address: Option<Value>,
}

impl Step for GetEdr {
    const ID: &str = "connector/consumer/get_edr";
    type Output = Edr;

    fn contract(contract: Contract) -> Contract {
        sealing_contract(contract).caution(Verify::caution())
    }

    fn run(self) -> Result<Edr> {
        let consumer = self.connector.or(Connector::engine)?;
        Edr::sealed(consumer.data_address(&binding::id_or_variable(self.transfer_id, "transfer_id")?)?)
    }
}

impl Edr {
    pub(super) fn sealed(mut address: DataAddress) -> Result<Self> {
        address.declare()?;
        let dataplane_url = address.endpoint().map(str::to_owned);
        let mut members = address.document.as_object().into_iter().flatten();
        let refresh =
            members.find(|(key, _)| local_name(key) == "refreshendpoint").and_then(|(_, url)| jsonld::iri(url));
        let endpoints = Endpoints {
            data: dataplane_url.clone().unwrap_or_default(),
            refresh: refresh.unwrap_or_default().to_owned(),
        };
        endpoints.seal_within("", &mut address.document)?;
        Ok(Self { dataplane_url, edr_token: address.token().map(str::to_owned), data_address: Some(address.document) })
    }
}

/// Where the secrets of a data address may be sent. An empty URL means nowhere.
struct Endpoints {
    data: String,
    refresh: String,
}

impl Endpoints {
    fn seal_within(&self, key: &str, value: &mut Value) -> Result<()> {
        match value {
            Value::String(secret) if !secret.is_empty() && is_secret_name(key) => {
                let name = local_name(key);
                let url = if name.starts_with("refresh") { &self.refresh } else { &self.data };
                *secret = credentials::seal(&format!("data_address.{name}"), secret, url)?;
                Ok(())
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.seal_within(key, item)),
            Value::Object(members) => members.iter_mut().try_for_each(|(inner_key, inner)| match inner_key.as_str() {
                "@context" => Ok(()),
                "@value" | "@id" => self.seal_within(key, inner),
                _ => self.seal_within(inner_key, inner),
            }),
            _ => Ok(()),
        }
    }
}

fn local_name(key: &str) -> String {
    key.rsplit(['/', '#', ':', '.']).next().unwrap_or(key).to_lowercase()
}
