use std::collections::BTreeSet;

use testlab_dataspace::jsonld::{self, Vocabulary};
use testlab_dataspace::{Collection, Connector, ConnectorChoice, Criterion, Order, json_or_text, management_contract};
use testlab_sdk::prelude::*;

const TIMEOUT: Seconds = Seconds(30.0);
const MOST_PAGES: usize = 1000;

#[derive(Deserialize, JsonSchema)]
struct Retiring {
    /// The reason that the connector keeps on record.
    #[schemars(length(min = 1), extend("default" = "TCK execution ended"))]
    reason: String,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Retirement {
    /// The agreement.
    agreement_id: String,
    /// The status of the connector's reply, or 0 if there was none.
    status_code: u16,
    /// The reply's body, or why there was no reply.
    response_body: Option<Value>,
}

impl Retiring {
    fn connector(&self) -> Result<Connector> {
        Ok(self.connector.or(Connector::engine)?.with_timeout(TIMEOUT))
    }

    fn retire(&self, connector: &Connector, agreement_id: String) -> Result<Retirement> {
        let (status_code, response_body) = match connector.retire(&agreement_id, &self.reason)? {
            Ok(reply) => (reply.status, (!reply.body.is_empty()).then(|| json_or_text(&reply))),
            Err(refusal) => (refusal.status, Some(refusal.message.into())),
        };
        Ok(Retirement { agreement_id, status_code, response_body })
    }
}

/// Retires an agreement on the engine's connector, which ends the consumer's access. It always passes, so check
/// `status_code`. Saturn only.
#[derive(Deserialize, JsonSchema)]
pub struct RetireContractAgreement {
    /// The agreement, by the id that the provider has for it or that a step of this run output.
    #[schemars(length(min = 1))]
    agreement_id: String,
    #[serde(flatten)]
    retiring: Retiring,
}

impl Step for RetireContractAgreement {
    const ID: &str = "connector/provider/retire_contract_agreement";
    type Output = Retirement;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract).releases(&["saturn"])
    }

    fn run(self) -> Result<Retirement> {
        let connector = self.retiring.connector()?;
        let retirement = self.retiring.retire(&connector, self.agreement_id)?;
        if retirement.status_code == 404
            && let Some(own_id) = connector.own_agreement_id(&retirement.agreement_id)?
        {
            // Later steps of the consumer take the last `agreement_id` that a step output.
            return Ok(Retirement {
                agreement_id: retirement.agreement_id,
                ..self.retiring.retire(&connector, own_id)?
            });
        }
        Ok(retirement)
    }
}

/// Retires every agreement for one asset of the engine's connector. It always passes, so check `status_code`.
/// Saturn only.
#[derive(Deserialize, JsonSchema)]
pub struct RetireAssetAgreements {
    /// The asset's full id; the run's prefix is not added.
    #[schemars(length(min = 1))]
    asset_id: String,
    #[serde(flatten)]
    retiring: Retiring,
}

#[derive(Serialize, JsonSchema)]
pub struct Retirements {
    /// The asset.
    asset_id: String,
    /// Its agreements, oldest first.
    agreement_ids: Vec<String>,
    /// What came of each.
    retirements: Vec<Retirement>,
    /// 204 if nothing was refused, else the first refusal's status; 0 if there was no usable reply.
    status_code: u16,
    /// Why the agreements could not be listed; empty if they could.
    error: String,
}

impl Step for RetireAssetAgreements {
    const ID: &str = "connector/provider/retire_asset_agreements";
    type Output = Outcome<Retirements>;

    fn contract(contract: Contract) -> Contract {
        RetireContractAgreement::contract(contract)
    }

    fn run(self) -> Result<Self::Output> {
        let Self { asset_id, retiring } = self;
        let connector = retiring.connector()?;
        let (filter, order) =
            ([Criterion::equals("assetId", asset_id.as_str())], Order::Ascending("contractSigningDate"));
        let (agreement_ids, refusal) = match connector.list(Collection::Agreements, &filter, order, MOST_PAGES)? {
            Ok(rows) => (agreements_for(&asset_id, &rows), None),
            Err(refusal) => {
                testlab_sdk::rules::empty_output_for(refusal.status)?;
                (Vec::new(), Some(refusal))
            }
        };
        let retirements: Vec<Retirement> =
            agreement_ids.iter().map(|id| retiring.retire(&connector, id.clone())).collect::<Result<_>>()?;
        let refused = retirements.iter().map(|each| each.status_code).find(|status| !matches!(status, 200 | 204));
        let (status_code, error) = refusal
            .map_or_else(|| (refused.unwrap_or(204), String::new()), |refusal| (refusal.status, refusal.message));
        Ok(Outcome::new(Retirements { asset_id, agreement_ids, retirements, status_code, error }).status(status_code))
    }
}

/// The ids of the asset's agreements. Each row is checked, because if a connector ignored the filter, the step would
/// otherwise retire all of its agreements.
fn agreements_for(asset_id: &str, rows: &[Value]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let own = rows.iter().filter(|row| Vocabulary::EDC.text(row, "assetId") == Some(asset_id));
    let ids = own.filter_map(|row| jsonld::id(row).or_else(|| Vocabulary::EDC.text(row, "id")));
    ids.filter(|id| seen.insert(*id)).map(str::to_owned).collect()
}
