//! The components that the operator installed, and the list of all extensions.

use std::path::PathBuf;

use serde::Serialize;
use testlab_compiler::Source;
use testlab_compiler::plan::Allow;
use testlab_contract as contract;
use testlab_events::ComponentSource;
use testlab_player::Extension;
use testlab_sandbox::{Component, Trust, imports};

use crate::extensions::Extensions;
use crate::{Lab, Tck};

/// One extension, as `testlab plugins` lists it.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Plugin {
    pub name: String,
    pub source: ComponentSource,
    pub file: String,
    pub digest: String,
    pub steps: Vec<String>,
    /// The steps to which it adds parameters.
    pub wraps: Vec<String>,
    pub keys: Vec<String>,
    pub reports: Vec<String>,
    pub imports: Vec<String>,
    pub faults: Vec<String>,
}

impl Lab {
    /// The built-in extensions, those that `tck` ships, and the installed ones. With `check`, each is loaded and
    /// checked for the exports that its contracts need.
    pub async fn plugins(&self, tck: Option<&Tck>, check: bool) -> Vec<Plugin> {
        let mut extensions = Extensions::clone(&self.built_ins);
        let mut unusable = Vec::new();
        for name in self.installed_names() {
            if let Err(fault) = self.add_installed(&mut extensions, &name) {
                let (source, file) = (ComponentSource::Installed, self.plugin_file(&name).display().to_string());
                unusable.push(Plugin { name, source, file, faults: vec![fault], ..Plugin::default() });
            }
        }
        let shipped = tck.iter().flat_map(|tck| &tck.program.extensions);
        let shipped = shipped.filter(|extension| matches!(extension.entry.source, Source::Shipped { .. }));
        let (built_in, installed) = extensions.list.split_at(self.built_ins.list.len());
        let mut plugins = Vec::new();
        for extension in built_in.iter().chain(shipped).chain(installed) {
            let faults =
                if check { faults(&extension.component, extension.entry.contract()).await } else { Vec::new() };
            plugins.push(Plugin { faults, ..summary(extension) });
        }
        plugins.extend(unusable);
        plugins
    }

    /// The stems of the `.wasm` files in `plugins_dir`, sorted.
    pub(crate) fn installed_names(&self) -> Vec<String> {
        let files = self.settings().plugins_dir.read_dir().into_iter().flatten().flatten();
        let stem = |file: std::fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".wasm")?.to_owned());
        let mut names: Vec<String> = files.filter_map(stem).collect();
        names.sort();
        names
    }

    pub(crate) fn add_installed(&self, extensions: &mut Extensions, name: &str) -> Result<Extension, String> {
        let component = self.component_from_file(&self.plugin_file(name), Trust::Installed)?;
        let contract = component.describe_blocking().map_err(|failure| failure.message)?;
        extensions
            .add(Source::Installed { name: name.to_owned() }, component, contract, self.plugin_allow(name))
            .cloned()
    }

    pub(crate) fn plugin_allow(&self, name: &str) -> Allow {
        let allowed = self.settings().plugins.get(name).map(|plugin| plugin.allow.clone()).unwrap_or_default();
        Allow { http: allowed.http, variables: allowed.variables, mocks: allowed.mocks, operator: allowed.operator }
    }

    pub(crate) fn plugin_file(&self, name: &str) -> PathBuf {
        self.settings().plugins_dir.join(format!("{name}.wasm"))
    }
}

fn summary(extension: &Extension) -> Plugin {
    let (contract, component) = (extension.entry.contract(), &extension.component);
    Plugin {
        name: extension.entry.name.clone(),
        source: extension.source(),
        file: component.file().to_owned(),
        digest: component.digest().to_owned(),
        steps: contract.steps.iter().map(|step| step.id.clone()).collect(),
        wraps: contract.wrappers.iter().map(|wrapper| wrapper.step.clone()).collect(),
        keys: contract.keys.iter().map(|key| key.name.clone()).collect(),
        reports: contract.reports.iter().map(|report| report.name.clone()).collect(),
        imports: imports(component.bytes()).unwrap_or_default(),
        faults: Vec::new(),
    }
}

async fn faults(component: &Component, contract: &contract::Extension) -> Vec<String> {
    let lacks = |export| format!("{} lacks the export `{export}`, which its contracts call for", component.file());
    match component.missing_exports(contract).await {
        Ok(missing) => missing.into_iter().map(lacks).collect(),
        Err(failure) => vec![failure.message],
    }
}
