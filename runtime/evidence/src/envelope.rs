//! The DSSE envelope around the statement.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use testlab_package::{SigningKey, VerifyingKey};

use crate::{ATTESTATION, Error, Result};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Signature {
    #[serde(default)]
    keyid: String,
    sig: String,
}

impl Envelope {
    pub fn around(statement: &[u8], key: Option<&SigningKey>) -> Result<Self> {
        let sign = |key: &SigningKey| {
            let sig = String::from_utf8_lossy(&key.sign(&to_be_signed(statement))).into_owned();
            Ok(Signature { keyid: key.verifying_key().id()?, sig })
        };
        let signatures = key.map(sign).into_iter().collect::<Result<_>>()?;
        Ok(Self { payload_type: PAYLOAD_TYPE.to_owned(), payload: BASE64_STANDARD.encode(statement), signatures })
    }

    /// The statement, which nothing vouches for yet.
    pub fn statement(&self) -> Result<Vec<u8>> {
        if self.payload_type != PAYLOAD_TYPE {
            return Err(Error::damaged(ATTESTATION, "it holds no in-toto statement"));
        }
        BASE64_STANDARD.decode(&self.payload).map_err(|cause| Error::damaged(ATTESTATION, cause))
    }

    /// Checks that the key which the `statement` names has signed it, and no other. Gives that key's fingerprint.
    pub fn signer(&self, statement: &[u8], named: Option<&str>) -> Result<Option<String>> {
        let altered = |how: &str| Error::Altered(how.to_owned());
        let (key, signature) = match (named, self.signatures.as_slice()) {
            (None, []) => return Ok(None),
            (Some(_), []) => return Err(altered("its signature was removed")),
            (Some(pem), [only]) => (VerifyingKey::parse(pem).ok_or_else(|| altered("it names no valid key"))?, only),
            _ => return Err(altered("a signature was added")),
        };
        let fingerprint = key.id()?;
        if signature.keyid != fingerprint || !key.signed(&to_be_signed(statement), signature.sig.as_bytes()) {
            return Err(altered("its signature does not fit its statement"));
        }
        Ok(Some(fingerprint))
    }
}

/// DSSE's pre-authentication encoding.
fn to_be_signed(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len()).as_bytes(), payload].concat()
}
