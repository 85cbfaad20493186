//! The imports that version 1.1.0 adds.

use testlab_contract::CheckMode;
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

use super::imports::Answer;
use crate::gatekeeper::Gatekeeper;
use crate::rights::Access;

mod bindings {
    wasmtime::component::bindgen!({
        path: ["../../wit", "../../wit/1.1.0"],
        world: "testlab:extension/additions@1.1.0",
        imports: { default: trappable },
        require_store_data_send: true,
        with: {
            "testlab:extension/types@1.0.0": crate::v1::wit::types,
            "testlab:extension/mocks@1.0.0": crate::v1::wit::mocks,
        },
    });
}

use bindings::testlab::extension1_1_0::{mock_calls, rules, signatures};

pub(super) fn link(linker: &mut Linker<Gatekeeper>) -> Result<()> {
    rules::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
    mock_calls::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
    signatures::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)
}

impl rules::Host for Gatekeeper {
    fn mode(&mut self) -> Result<rules::CheckMode> {
        Ok(match self.ask(|host| host.check_mode()) {
            CheckMode::Loose => rules::CheckMode::Loose,
            CheckMode::Exact => rules::CheckMode::Exact,
            CheckMode::Both => rules::CheckMode::Both,
        })
    }

    fn doubt(&mut self, reason: String) -> Result<()> {
        self.spend_trace([&reason])?;
        Ok(self.ask(|host| host.doubt(reason))?)
    }

    fn status_is_checked(&mut self) -> Result<bool> {
        Ok(self.ask(|host| host.status_is_checked()))
    }

    fn rounds_are_complete(&mut self, parameter: String) -> Result<()> {
        self.ask(|host| host.rounds_are_complete(&parameter));
        Ok(())
    }
}

impl mock_calls::Host for Gatekeeper {
    fn all(&mut self, method: String, path: String) -> Answer<Vec<mock_calls::LoggedCall>> {
        if let Err(refusal) = self.admit(Access::Mocks) {
            return self.answer(Err(refusal));
        }
        let lower =
            |logged: crate::LoggedCall| mock_calls::LoggedCall { call: logged.call.into(), refused: logged.refused };
        self.serve(|host| Ok(host.mock_calls(&method, &path)?.into_iter().map(lower).collect()))
    }
}

impl signatures::Host for Gatekeeper {
    fn verify(&mut self, algorithm: String, key: String, message: Vec<u8>, signature: Vec<u8>) -> Answer<bool> {
        let key = self.component.parse(&key, "a key")?;
        self.serve(|host| host.verify_signature(&algorithm, &key, &message, &signature))
    }
}
