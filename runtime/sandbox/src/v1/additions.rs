//! The imports that version 1.1.0 adds.

use testlab_contract::CheckMode;
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

use super::convert::json;
use super::imports::Answer;
use super::wit::types::Failure as Refused;
use super::wit::{http, mocks};
use crate::data::{SchemaSource, Violation};
use crate::gatekeeper::Gatekeeper;
use crate::rights::Access;

mod bindings {
    wasmtime::component::bindgen!({
        path: ["../../wit", "../../wit/1.1.0"],
        world: "testlab:extension/additions@1.1.0",
        imports: {
            "testlab:extension/schemas": async | trappable,
            "testlab:extension/http-batch": async | trappable,
            "testlab:extension/mock-templates": async | trappable,
            default: trappable,
        },
        require_store_data_send: true,
        with: {
            "testlab:extension/types@1.0.0": crate::v1::wit::types,
            "testlab:extension/http@1.0.0": crate::v1::wit::http,
            "testlab:extension/mocks@1.0.0": crate::v1::wit::mocks,
        },
    });
}

use bindings::testlab::extension1_1_0::{apis, http_batch, mock_calls, mock_templates, rules, schemas, signatures};

const LARGEST_BATCH: usize = 16;

pub(super) fn link(linker: &mut Linker<Gatekeeper>) -> Result<()> {
    rules::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
    apis::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
    schemas::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
    http_batch::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
    mock_templates::add_to_linker::<_, HasSelf<_>>(linker, |gatekeeper| gatekeeper)?;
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

impl apis::Host for Gatekeeper {
    fn operations(&mut self, api: String) -> Answer<String> {
        self.serve(|host| host.api_operations(&api, None))
    }

    fn operation(&mut self, api: String, name: String) -> Answer<String> {
        self.serve(|host| host.api_operations(&api, Some(&name)))
    }

    fn example(&mut self, api: String, at: String) -> Answer<String> {
        self.serve(|host| Ok(json(&host.api_example(&api, &at)?)))
    }

    fn exercised(&mut self, api: String, operation: String, status: u16) -> Answer<()> {
        self.serve(|host| host.api_exercised(&api, &operation, status))
    }
}

impl schemas::Host for Gatekeeper {
    async fn validate(&mut self, schema: schemas::Schema, subject: String, formats: bool) -> Answer<schemas::Verdict> {
        let schema = match schema {
            schemas::Schema::Inline(text) => SchemaSource::Inline(self.component.parse(&text, "a schema")?),
            schemas::Schema::OfApi((api, pointer)) => SchemaSource::OfApi { api, pointer },
        };
        let subject = self.component.parse(&subject, "a subject")?;
        let lower = |Violation { pointer, keyword, schema_location, message, received }| schemas::Violation {
            pointer,
            keyword,
            schema_location,
            message,
            received,
        };
        let found = self.ask_async(|host| host.validate(schema, subject, formats)).await;
        self.answer(found.map(|(violations, total)| schemas::Verdict {
            violations: violations.into_iter().map(lower).collect(),
            total: total.try_into().unwrap_or(u32::MAX),
        }))
    }
}

impl http_batch::Host for Gatekeeper {
    async fn send_all(&mut self, requests: Vec<http::Request>) -> Answer<Vec<Result<http_batch::TimedReply, Refused>>> {
        if requests.len() > LARGEST_BATCH {
            return Err(self.component.fault(format_args!("sent more than {LARGEST_BATCH} requests at once")).into());
        }
        if let Err(refusal) = requests.iter().try_for_each(|request| self.admit(Access::Http { url: &request.url })) {
            return self.answer(Err(refusal));
        }
        let outcomes = match self.ask_async(|host| host.send_all(requests.into_iter().map(Into::into).collect())).await
        {
            Ok(outcomes) => outcomes,
            Err(failure) => return self.answer(Err(failure)),
        };
        let timed = |(reply, time): (crate::Reply, std::time::Duration)| http_batch::TimedReply {
            reply: reply.into(),
            duration_ms: time.as_micros() as f64 / 1e3,
        };
        Ok(Ok(outcomes.into_iter().map(|outcome| self.answer(outcome.map(timed))).collect::<Result<_>>()?))
    }
}

impl mock_templates::Host for Gatekeeper {
    async fn register(&mut self, route: mocks::Route) -> Answer<mocks::Address> {
        if let Err(refusal) = self.admit(Access::Mocks) {
            return self.answer(Err(refusal));
        }
        self.spend_memory(route.size())?;
        let route = route.lift(&self.component)?;
        let address = self.ask_async(|host| host.register_template(route)).await;
        self.answer(address.map(Into::into))
    }
}
