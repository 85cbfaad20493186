use testlab_sdk::prelude::*;

use crate::connector::document;
use crate::jsonld::{self, Vocabulary};
use crate::{Answer, Collection, Connector};

/// A connector's note that a transfer has given it access to a data plane.
#[derive(Clone, Debug)]
pub struct EdrEntry {
    /// The row as it was received.
    pub row: Value,
    /// The transfer, by whose id the data address is read.
    pub transfer_id: String,
}

/// Where and with which token a transfer's data is fetched.
#[derive(Clone)]
pub struct DataAddress {
    /// The document as it was received, with its secrets.
    pub document: Value,
    call: u32,
}

/// A data plane and the handle of its token.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Access {
    /// Where the provider's data plane serves the asset.
    pub dataplane_url: String,
    /// The token for that data plane, as a handle that can be sent nowhere else.
    pub edr_token: String,
}

impl DataAddress {
    /// The data plane's URL.
    pub fn endpoint(&self) -> Option<&str> {
        Vocabulary::EDC.text(&self.document, "endpoint")
    }

    /// What the data plane wants as `Authorization`.
    pub fn token(&self) -> Option<&str> {
        ["authorization", "authCode"].into_iter().find_map(|term| Vocabulary::EDC.text(&self.document, term))
    }

    /// Tells the host that a connector handed out this endpoint. For built-in components only.
    pub fn declare(&self) -> Result<()> {
        self.endpoint().map_or(Ok(()), |endpoint| credentials::dataplane(endpoint, self.call))
    }

    /// Declares the endpoint and turns the token into a handle. For built-in components only.
    pub fn seal(&self) -> Result<Access> {
        let lacks = |what| Failure::connector(format!("the transfer's data address has no `{what}`"));
        let endpoint = self.endpoint().ok_or_else(|| lacks("endpoint"))?;
        let token = self.token().ok_or_else(|| lacks("authorization"))?;
        self.declare()?;
        Ok(Access { dataplane_url: endpoint.to_owned(), edr_token: credentials::seal("edr_token", token, endpoint)? })
    }
}

impl Connector {
    /// The EDR entry whose `field`, such as `contractNegotiationId`, is `id`.
    pub fn edr_entry(&self, field: &str, id: &str) -> Answer<Option<EdrEntry>> {
        Ok(self.find(Collection::Edrs, field, id)?.map(|row| {
            let row = row?;
            let transfer_id = Vocabulary::EDC.text(&row, "transferProcessId").or_else(|| jsonld::id(&row))?.to_owned();
            Some(EdrEntry { row, transfer_id })
        }))
    }

    /// The data address of a transfer. The connector first renews a token that has expired.
    pub fn data_address(&self, transfer_id: &str) -> Result<DataAddress> {
        let path = format!("{}/dataaddress?auto_refresh=True", Collection::Edrs.item(transfer_id)?);
        let reply = self.send("GET", &path, None)?;
        reply
            .and_then(|reply| Ok(DataAddress { document: document(&reply)?, call: reply.call }))
            .map_err(|refusal| refusal.blame_connector(&format!("read the data address of transfer {transfer_id}")))
    }
}
