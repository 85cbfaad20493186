//! Converts between the WIT's records and the host's: `From` where nothing can fail, `lift` to parse a guest's JSON.

use serde_json::Value;
use testlab_contract::{Failure, KeyPlace, Origin, Phase};

use super::exported::{keys, pausing};
use super::wit::{context, http, mocks, operator, trace, types, wrapped};
use crate::component::Component;
use crate::data::{
    Arrival, Changes, Choice, Context, ExpectedCall, Finding, InboundCall, Level, MockAddress, MockReply, Presentation,
    Question, Reply, Request, Responder, Route, StepResult, WrittenKey,
};
use crate::gatekeeper::Gatekeeper;
use crate::meter::seconds;

const MAX_UNTRUSTED_CONTEXT_BYTES: usize = 1 << 20;

/// The value as JSON text. This is several times faster than `Value`'s `Display`.
pub(super) fn json(value: &Value) -> String {
    serde_json::to_string(value).expect("a JSON value has only text keys")
}

/// Converts between two enums whose variants have the same names.
macro_rules! same_variants {
    ($from:ty => $to:ty: $($variant:ident),+) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value {
                    $(<$from>::$variant => Self::$variant,)+
                }
            }
        }
    };
}

same_variants!(Origin => types::Origin: Sut, Connector, Infrastructure, Authoring, Engine);
same_variants!(types::Origin => Origin: Sut, Connector, Infrastructure, Authoring, Engine);
same_variants!(Phase => context::Phase: Setup, Execution, Teardown);
same_variants!(KeyPlace => keys::Place: TestEntry, Test, Step, Check);
same_variants!(trace::Level => Level: Debug, Info, Warning, Error);
same_variants!(super::wit::assets::Kind => crate::data::AssetKind: Schema, Testdata);
same_variants!(operator::Presentation => Presentation: Dropdown, CatalogOffers);

impl From<Failure> for types::Failure {
    fn from(Failure { code, origin, message, context }: Failure) -> Self {
        Self { code, origin: origin.into(), message, context: context.as_deref().map(json) }
    }
}

impl types::Failure {
    pub(super) fn lift(self, from: &Component) -> Result<Failure, Failure> {
        let context = self.context.filter(|text| from.is_built_in() || text.len() <= MAX_UNTRUSTED_CONTEXT_BYTES);
        let context = from.parse_optional(context, "a failure's context")?.map(Box::new);
        Ok(Failure { code: self.code, origin: self.origin.into(), message: self.message, context })
    }
}

impl From<Context> for context::Info {
    fn from(Context { run_id, test_id, step_id, phase, default_timeout_s }: Context) -> Self {
        Self { run_id, test_id, step_id, phase: phase.into(), default_timeout_s }
    }
}

impl From<http::Request> for Request {
    fn from(request: http::Request) -> Self {
        let http::Request { method, url, headers, body, service, follow_redirects, timeout_s, discard_body } = request;
        Self { method, url, headers, body, service, follow_redirects, timeout: timeout_s.map(seconds), discard_body }
    }
}

impl From<Reply> for http::Reply {
    fn from(Reply { call, status, headers, body, url }: Reply) -> Self {
        Self { call, status, headers, body, url }
    }
}

impl trace::Finding {
    pub(super) fn lift(self, from: &Component) -> Result<Finding, Failure> {
        let Self { name, passed, soft, message, expected, actual } = self;
        let expected = from.parse_optional(expected, "an expected value")?;
        Ok(Finding { name, passed, soft, message, expected, actual: from.parse_optional(actual, "an actual value")? })
    }
}

impl From<StepResult> for wrapped::StepResult {
    fn from(StepResult { output, status, duration_ms }: StepResult) -> Self {
        Self { output: json(&output), status, duration_ms }
    }
}

impl mocks::MockReply {
    pub(super) fn lift(self, from: &Component) -> Result<MockReply, Failure> {
        Ok(MockReply { status: self.status, headers: self.headers, body: from.parse(&self.body, "a mock's body")? })
    }
}

impl mocks::Route {
    /// Roughly how many bytes the host needs to keep this route.
    pub(super) fn size(&self) -> usize {
        let responder = match &self.responder {
            mocks::Responder::Fixed(mocks::MockReply { headers, body, .. }) => {
                let header_size = |(name, value): &(String, String)| 2 * size_of::<String>() + name.len() + value.len();
                headers.iter().map(header_size).sum::<usize>()
                    + testlab_contract::json_size::once_parsed(body.as_bytes())
            }
            mocks::Responder::Computed(computed) => computed.tag.len(),
        };
        let texts = [&self.method, &self.path].into_iter().chain(&self.key_header);
        size_of::<Route>() + texts.map(String::len).sum::<usize>() + responder
    }

    pub(super) fn lift(self, from: &Component) -> Result<Route, Failure> {
        let Self { method, path, key_header, listen, responder } = self;
        let responder = match responder {
            mocks::Responder::Fixed(reply) => Responder::Fixed(reply.lift(from)?),
            mocks::Responder::Computed(mocks::Computed { tag, timeout_s }) => {
                Responder::Computed { tag, timeout: seconds(timeout_s) }
            }
        };
        Ok(Route { method, path, key_header, listen, responder })
    }
}

impl From<MockAddress> for mocks::Address {
    fn from(MockAddress { base_url, url, key_header, key }: MockAddress) -> Self {
        Self { base_url, url, key_header, key }
    }
}

impl From<InboundCall> for mocks::InboundCall {
    fn from(InboundCall { method, path, headers, query, body }: InboundCall) -> Self {
        Self { method, path, headers, query, body: json(&body) }
    }
}

impl mocks::ExpectedCall {
    pub(super) fn lift(self, from: &Component) -> Result<ExpectedCall, Failure> {
        Ok(ExpectedCall {
            method: self.method,
            path: self.path,
            timeout: seconds(self.timeout_s),
            offer: from.parse_optional(self.offer, "an offer")?,
            action: from.parse_optional(self.action, "an action")?,
        })
    }
}

impl From<Arrival> for mocks::Arrival {
    fn from(Arrival { call, waited_ms }: Arrival) -> Self {
        Self { call: call.into(), waited_ms }
    }
}

impl operator::Question {
    /// A question is shown and recorded, so its text counts against the limit on trace bytes.
    pub(super) fn lift(self, gatekeeper: &mut Gatekeeper) -> Result<Question, Failure> {
        gatekeeper.spend_trace(&self.action)?;
        let action = gatekeeper.component.parse_optional(self.action, "an action")?;
        let choices = self.choices.into_iter().map(|operator::Choice { id, label, description, details }| {
            gatekeeper.spend_trace([&id, &label, &details].into_iter().chain(&description))?;
            Ok(Choice { id, label, description, details: gatekeeper.component.parse(&details, "a choice's details")? })
        });
        let choices = choices.collect::<Result<_, Failure>>()?;
        Ok(Question { presentation: self.presentation.into(), choices, timeout: seconds(self.timeout_s), action })
    }
}

impl From<&WrittenKey> for keys::WrittenKey {
    fn from(key: &WrittenKey) -> Self {
        Self { place: key.place.into(), name: key.name.clone(), value: json(&key.value) }
    }
}

impl pausing::Changes {
    pub(super) fn lift(self, gatekeeper: &mut Gatekeeper) -> Result<Changes, Failure> {
        let Self { done, failed } = self;
        done.iter().try_for_each(|id| gatekeeper.spend_trace([id]))?;
        failed.iter().try_for_each(|(id, reason)| gatekeeper.spend_trace([id, reason]))?;
        Ok(Changes { done, failed })
    }
}
