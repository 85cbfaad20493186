//! A catalog of contracts, kept in step with the components behind them.

use std::sync::Arc;

use testlab_builtins::BuiltIn;
use testlab_compiler::plan::Allow;
use testlab_compiler::{Catalog, Source};
use testlab_contract as contract;
use testlab_player::Extension;
use testlab_report::Format;
use testlab_sandbox::{self as sandbox, Component, Sandbox, Trust};

#[derive(Clone, Default)]
pub(crate) struct Extensions {
    pub catalog: Catalog,
    /// In the catalog's order.
    pub list: Vec<Extension>,
}

impl Extensions {
    pub fn built_in(sandbox: &Sandbox) -> Self {
        let mut extensions = Self::default();
        extensions.catalog.reserve_report_formats(Format::ALL.map(Format::name));
        testlab_builtins::ALL.iter().for_each(|built_in| extensions.add_built_in(sandbox, built_in));
        extensions
    }

    pub fn add_built_in(&mut self, sandbox: &Sandbox, built_in: &'static BuiltIn) {
        let index = self.catalog.add_built_in(built_in.name, built_in.gated, built_in.step_ids, || built_in.contract());
        let component = sandbox.component(sandbox::Source {
            file: format!("{} (built in)", built_in.name),
            bytes: built_in.component.into(),
            trust: Trust::BuiltIn { digest: built_in.digest },
            cacheable: true,
        });
        self.attach(index, component, Allow::default());
    }

    /// Fails, with the reason, on a contract that breaks the rules.
    pub fn add(
        &mut self,
        source: Source,
        component: Component,
        contract: contract::Extension,
        allow: Allow,
    ) -> Result<&Extension, String> {
        let index = self.catalog.add(source, contract).map_err(|fault| format!("{}: {fault}", component.file()))?;
        self.attach(index, component, allow);
        Ok(&self.list[index])
    }

    fn attach(&mut self, index: usize, component: Component, allow: Allow) {
        self.list.push(Extension { entry: Arc::clone(&self.catalog.entries()[index]), component, allow });
    }
}
