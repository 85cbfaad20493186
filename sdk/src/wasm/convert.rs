//! Types that cross the boundary in both directions.

use serde_json::Value;
use testlab_contract::Origin;

use super::guest::testlab::extension::{mocks, types};
use crate::mocks::{Address, InboundCall, MockReply};
use crate::{Failure, Result, json};

impl From<types::Failure> for Failure {
    fn from(failure: types::Failure) -> Self {
        let origin = match failure.origin {
            types::Origin::Sut => Origin::Sut,
            types::Origin::Connector => Origin::Connector,
            types::Origin::Infrastructure => Origin::Infrastructure,
            types::Origin::Authoring => Origin::Authoring,
            types::Origin::Engine => Origin::Engine,
        };
        let context = failure.context.and_then(|context| serde_json::from_str::<Value>(&context).ok()).map(Box::new);
        Self { code: failure.code, origin, message: failure.message, context }
    }
}

impl From<Failure> for types::Failure {
    fn from(failure: Failure) -> Self {
        let origin = match failure.origin {
            Origin::Sut => types::Origin::Sut,
            Origin::Connector => types::Origin::Connector,
            Origin::Infrastructure => types::Origin::Infrastructure,
            Origin::Authoring => types::Origin::Authoring,
            Origin::Engine => types::Origin::Engine,
        };
        let context = failure.context.as_deref().map(json::encode);
        Self { code: failure.code, origin, message: failure.message, context }
    }
}

pub(super) fn mock_reply(reply: &MockReply) -> mocks::MockReply {
    mocks::MockReply { status: reply.status, headers: reply.headers.clone(), body: json::encode(&reply.body) }
}

pub(super) fn inbound_call(call: mocks::InboundCall) -> Result<InboundCall> {
    let mocks::InboundCall { method, path, headers, query, body } = call;
    Ok(InboundCall { method, path, headers, query, body: json::decode(&body, "The body of the call")? })
}

pub(super) fn address(address: mocks::Address) -> Address {
    let mocks::Address { base_url, url, key_header, key } = address;
    Address { base_url, url, key_header, key }
}
