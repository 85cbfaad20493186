//! The imports. Each checks that the guest has the right, calls the host, and notes any failure. An inner error is
//! returned to the guest; an outer error ends the guest.

use testlab_contract::Failure;
use wasmtime::Result;

use super::convert::json;
use super::wit::{
    assets, context, credentials, expressions, http, mocks, nested, operator, state, store, trace, types, variables,
    wrapped,
};
use crate::data::Each;
use crate::gatekeeper::Gatekeeper;
use crate::host::Host;
use crate::rights::Access;

pub(super) type Answer<T> = Result<Result<T, types::Failure>>;

impl Gatekeeper {
    pub(super) fn answer<T>(&mut self, result: Result<T, Failure>) -> Answer<T> {
        if let Err(failure) = &result {
            self.note(failure)?;
        }
        Ok(result.map_err(Into::into))
    }

    pub(super) fn serve<T>(&mut self, call: impl FnOnce(&dyn Host) -> Result<T, Failure>) -> Answer<T> {
        let result = self.ask(call);
        self.answer(result)
    }
}

/// Answers with the refusal unless the guest has the right.
macro_rules! admit {
    ($gatekeeper:expr, $access:expr) => {
        if let Err(refusal) = $gatekeeper.admit($access) {
            return $gatekeeper.answer(Err(refusal));
        }
    };
}

impl types::Host for Gatekeeper {}

impl context::Host for Gatekeeper {
    fn get(&mut self) -> Result<context::Info> {
        Ok(self.ask(|host| host.context())?.into())
    }
}

impl http::Host for Gatekeeper {
    async fn send(&mut self, request: http::Request) -> Answer<http::Reply> {
        admit!(self, Access::Http { url: &request.url });
        let reply = self.ask_async(|host| host.send(request.into())).await;
        self.answer(reply.map(Into::into))
    }

    async fn permit_relay(&mut self, url: String) -> Answer<()> {
        admit!(self, Access::Http { url: &url });
        let permission = self.ask_async(|host| host.permit_relay(&url)).await;
        self.answer(permission)
    }
}

impl variables::Host for Gatekeeper {
    fn get(&mut self, name: String) -> Answer<Option<String>> {
        admit!(self, Access::Variable { name: &name });
        self.serve(|host| Ok(host.variable(&name)?.as_deref().map(json)))
    }
}

impl trace::Host for Gatekeeper {
    fn log(&mut self, level: trace::Level, text: String) -> Result<()> {
        self.spend_trace([&text])?;
        Ok(self.ask(|host| host.log(level.into(), &text))?)
    }

    fn event(&mut self, name: String, data: String) -> Result<()> {
        self.spend_trace([&name, &data])?;
        let data = self.component.parse(&data, "an event")?;
        Ok(self.ask(|host| host.event(&name, data))?)
    }

    fn check(&mut self, finding: trace::Finding) -> Result<()> {
        self.spend_trace(
            [&finding.name, &finding.message].into_iter().chain(&finding.expected).chain(&finding.actual),
        )?;
        let finding = finding.lift(&self.component)?;
        Ok(self.ask(|host| host.check(finding))?)
    }

    fn panicked(&mut self, message: String) -> Result<()> {
        self.note_panic(message);
        Ok(())
    }
}

impl assets::Host for Gatekeeper {
    fn get(&mut self, kind: assets::Kind, id: String) -> Result<Option<Vec<u8>>> {
        Ok(self.ask(|host| host.asset(kind.into(), &id))?)
    }
}

impl state::Host for Gatekeeper {
    fn get(&mut self, key: String) -> Result<Option<String>> {
        Ok(self.ask(|host| host.state(&key))?)
    }

    fn set(&mut self, key: String, value: Option<String>) -> Answer<()> {
        self.serve(|host| host.set_state(key, value))
    }
}

impl nested::Host for Gatekeeper {
    async fn run(&mut self, parameter: String, position: u32, each: Option<nested::Each>) -> Answer<String> {
        admit!(self, Access::Nested);
        let each = match each {
            Some(nested::Each { item, index }) => Some(Each { item: self.component.parse(&item, "an item")?, index }),
            None => None,
        };
        let output = self.ask_async(|host| host.run_nested(&parameter, position, each)).await;
        self.answer(output.map(|output| json(&output)))
    }

    async fn resolve(&mut self, parameter: String) -> Answer<Option<String>> {
        admit!(self, Access::Nested);
        let resolved = self.ask_async(|host| host.resolve_async(&parameter)).await;
        self.answer(resolved.map(|value| value.as_ref().map(json)))
    }
}

impl wrapped::Host for Gatekeeper {
    async fn proceed(&mut self) -> Answer<wrapped::StepResult> {
        admit!(self, Access::Proceed);
        let result = self.ask_async(|host| host.proceed()).await;
        self.answer(result.map(Into::into))
    }
}

impl expressions::Host for Gatekeeper {
    async fn holds(
        &mut self,
        subject: String,
        path: Option<String>,
        operator: String,
        operand: String,
    ) -> Answer<bool> {
        let subject = self.component.parse(&subject, "a subject")?;
        let operand = self.component.parse(&operand, "an operand")?;
        let holds = self.ask_async(|host| host.holds_async(subject, path, operator, operand)).await;
        self.answer(holds)
    }

    async fn extract(&mut self, subject: String, path: String) -> Answer<String> {
        let subject = self.component.parse(&subject, "a subject")?;
        let found = self.ask_async(|host| host.extract_async(subject, path)).await;
        self.answer(found.map(|value| json(&value)))
    }

    fn text(&mut self, value: String) -> Result<String> {
        let value = self.component.parse(&value, "a value")?;
        Ok(self.ask(|host| host.text(&value))?)
    }
}

impl mocks::Host for Gatekeeper {
    async fn register(&mut self, route: mocks::Route) -> Answer<mocks::Address> {
        admit!(self, Access::Mocks);
        self.spend_memory(route.size())?;
        let route = route.lift(&self.component)?;
        let address = self.ask_async(|host| host.register_mock(route)).await;
        self.answer(address.map(Into::into))
    }

    fn find(&mut self, method: String, path: String) -> Answer<Option<mocks::Address>> {
        admit!(self, Access::Mocks);
        self.serve(|host| Ok(host.find_mock(&method, &path)?.map(Into::into)))
    }

    async fn wait(&mut self, expected: mocks::ExpectedCall) -> Answer<mocks::Arrival> {
        admit!(self, Access::Mocks);
        self.spend_trace(
            [&expected.method, &expected.path].into_iter().chain(&expected.offer).chain(&expected.action),
        )?;
        let expected = expected.lift(&self.component)?;
        let arrival = self.ask_async(|host| host.wait_for_call(expected)).await;
        self.answer(arrival.map(Into::into))
    }
}

impl operator::Host for Gatekeeper {
    async fn choose(&mut self, question: operator::Question) -> Answer<u32> {
        admit!(self, Access::Operator);
        let question = question.lift(self)?;
        let position = self.ask_async(|host| host.choose(question)).await;
        self.answer(position)
    }
}

impl store::Host for Gatekeeper {
    fn set(&mut self, name: String, value: String) -> Answer<()> {
        admit!(self, Access::Store);
        let value = self.component.parse(&value, "a variable's value")?;
        self.serve(|host| host.set_variable(&name, value))
    }
}

impl credentials::Host for Gatekeeper {
    fn seal(&mut self, name: String, value: String, url: String) -> Answer<String> {
        admit!(self, Access::Credentials);
        self.serve(|host| host.seal(&name, &value, &url))
    }

    fn dataplane(&mut self, url: String, call: u32) -> Answer<()> {
        admit!(self, Access::Credentials);
        self.serve(|host| host.dataplane(&url, call))
    }
}
