//! The routes of the mocks that stand in for a whole service.

use testlab_sdk::mocks::{InboundCall, MockReply, Responder, Route};
use testlab_sdk::prelude::*;

use crate::{discovery, registry};

const ANSWER_TIMEOUT: Seconds = Seconds(30.0);

/// Opens a route that needs no key and keeps no call. `tag` names the service.
pub fn open(tag: &str, method: &str, path: &str) -> Result<()> {
    let responder = Responder::Computed { tag: tag.to_owned(), timeout: ANSWER_TIMEOUT };
    mocks::register(&Route {
        method: method.to_owned(),
        path: path.to_owned(),
        key_header: None,
        listen: false,
        responder,
    })?;
    Ok(())
}

pub fn bad_request(reason: &str) -> MockReply {
    MockReply::new(400, json!({"error": reason}))
}

pub struct StandIns;

impl Answers for StandIns {
    fn answer(tag: &str, call: InboundCall) -> Result<MockReply> {
        match tag {
            registry::TAG => registry::answer(call),
            discovery::TAG => discovery::answer(&call.body),
            discovery::FINDER_TAG => discovery::search(&call.body),
            _ => Err(Failure::engine(format!("no mock was registered as `{tag}`"))),
        }
    }
}
