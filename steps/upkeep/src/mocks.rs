//! Tries the public address of the mocks.

use testlab_dataspace::Refusal;
use testlab_sdk::contract::MockRole;
use testlab_sdk::http::Request;
use testlab_sdk::mocks::{MockReply, Responder, Route};
use testlab_sdk::prelude::*;

use crate::finding::{Findings, TIMEOUT, origin_of};

/// Opens a mock, and calls it at the address that a system under test would be given.
#[derive(Deserialize, JsonSchema)]
pub struct TryMocks {}

impl Step for TryMocks {
    const ID: &str = "upkeep/try_mocks";
    type Output = Findings;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http]).mock_role(MockRole::StandIn).opens_public_mock()
    }

    fn run(self) -> Result<Findings> {
        let proof = json!({"testlab": random::uuid()});
        let responder = Responder::Fixed(MockReply::new(200, proof.clone()));
        let (method, path) = ("GET".to_owned(), "/doctor".to_owned());
        let address = mocks::register(&Route { method, path, key_header: None, listen: false, responder })?;
        let (mut found, setting, origin) = (Findings::default(), "mock_public_url".to_owned(), origin_of(&address.url));
        let remedy = "give the address at which others reach this machine's `server_port`, and forward /runs/ to it";
        match Refusal::send(&Request::get(&address.url).timeout(TIMEOUT).follow_redirects(false))? {
            Ok(reply) if reply.json::<Value>().is_ok_and(|body| body == proof) => {
                found.ok(setting, format!("{origin} leads to the mocks, at least from this machine"));
            }
            Ok(reply) => {
                found.fault(setting, format!("{origin} answers {}, but not as the mock", reply.status), remedy)
            }
            Err(refusal) => found.fault(setting, refusal.message, remedy),
        }
        Ok(found)
    }
}
