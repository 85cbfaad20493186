use testlab_dataspace::{Access, Connector, ConnectorChoice, CounterpartyChoice, Criterion, Flow, policy};
use testlab_sdk::prelude::*;

use super::catalog::Partner;
use super::offers::Wanted;
use super::sealing_contract;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ExpectedPolicies {
    /// The policies of which the offer must match one: a policy or a list, in ODRL or the shorthand, or as JSON text.
    /// By default, any offer will do.
    expected_policies: Option<Value>,
}

impl ExpectedPolicies {
    pub fn read(self) -> Result<Option<Vec<Value>>> {
        policy::expected(self.expected_policies.unwrap_or_default())
    }
}

/// Finds an asset, negotiates it and outputs its data plane and token.
#[derive(Deserialize, JsonSchema)]
pub struct DoDsp {
    #[serde(flatten)]
    wanted: Wanted,
    #[serde(flatten)]
    provider: CounterpartyChoice,
    #[serde(flatten)]
    policies: ExpectedPolicies,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for DoDsp {
    const ID: &str = "connector/consumer/do_dsp";
    type Output = Access;

    fn contract(contract: Contract) -> Contract {
        Wanted::contract(contract)
    }

    fn run(self) -> Result<Access> {
        let filters = self.wanted.filters()?;
        let flow = Flow::new(self.connector.or(Connector::engine)?, self.provider.resolve()?, filters);
        Flow { expected_policies: self.policies.read()?, ..flow }.run()?.address.seal()
    }
}

/// Does what `connector/consumer/do_dsp` does, with a business partner whose connector is first discovered on saturn.
#[derive(Deserialize, JsonSchema)]
pub struct DoDspWithBpnl {
    #[serde(flatten)]
    partner: Partner,
    #[serde(flatten)]
    wanted: Wanted,
    #[serde(flatten)]
    policies: ExpectedPolicies,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for DoDspWithBpnl {
    const ID: &str = "connector/consumer/do_dsp_with_bpnl";
    type Output = Access;

    fn contract(contract: Contract) -> Contract {
        Wanted::contract(contract)
    }

    fn run(self) -> Result<Access> {
        let (filters, expected_policies) = (self.wanted.filters()?, self.policies.read()?);
        let consumer = self.connector.or(Connector::engine)?;
        let provider = self.partner.find(&consumer)?;
        let transfer = Flow { expected_policies, ..Flow::new(consumer, provider, filters) }.run();
        transfer.map_err(|failure| as_written(failure, self.partner.counter_party_address))?.address.seal()
    }
}

/// Makes a policy mismatch name the address that the test wrote, not the one that discovery returned.
fn as_written(mut failure: Failure, address: Option<String>) -> Failure {
    let reported = failure.context.as_mut().and_then(|context| context.get_mut("counter_party_address"));
    if let Some((reported, address)) = reported.zip(address.filter(|address| !address.is_empty())) {
        *reported = address.into();
    }
    failure
}

/// Negotiates a provider's twin registry and outputs its data plane and token.
#[derive(Deserialize, JsonSchema)]
pub struct RegistryAuth {
    #[serde(flatten)]
    provider: CounterpartyChoice,
    /// The `dct:type` of the registry's asset.
    #[schemars(extend("default" = "https://w3id.org/catenax/taxonomy#DigitalTwinRegistry"))]
    dct_type: String,
    #[serde(flatten)]
    policies: ExpectedPolicies,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

impl Step for RegistryAuth {
    const ID: &str = "connector/discover/digital-twin-registry/auth";
    type Output = Access;

    fn contract(contract: Contract) -> Contract {
        sealing_contract(contract)
    }

    fn run(self) -> Result<Access> {
        let Self { provider, dct_type, policies, connector } = self;
        let wanted = Wanted { filters: vec![Criterion::asset_type(&dct_type)], allow_any_offer: false };
        DoDsp { wanted, provider, policies, connector }.run()
    }
}
