//! Tries the binding `engine.discovery`.

use testlab_dataspace::Finder;
use testlab_sdk::prelude::*;

use crate::finding::{Findings, TIMEOUT, setting};

/// Asks the Discovery Finder for the connector discovery, with the technical user's token.
#[derive(Deserialize, JsonSchema)]
pub struct TryDiscovery {}

impl Step for TryDiscovery {
    const ID: &str = "upkeep/try_discovery";
    type Output = Findings;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http, Need::Management, Need::Credentials]).reads(&["infrastructure.engine.discovery.*"])
    }

    fn run(self) -> Result<Findings> {
        let (mut found, setting) = (Findings::default(), setting("engine.discovery", "finder_url"));
        match Finder::at("", Some(TIMEOUT))?.service_for("bpn") {
            Ok(service) => found.ok(setting, format!("the finder names the connector discovery at {service}")),
            Err(failure) => {
                found.fault(setting, failure.message, "give the URL of its search, and check the technical user")
            }
        }
        Ok(found)
    }
}
