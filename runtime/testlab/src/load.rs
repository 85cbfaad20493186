//! From a manifest, a package or a single document to a [`Tck`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use testlab_compiler::plan::{self, Allow, Plan};
use testlab_compiler::{self as compiler, Catalog, Diagnostic, Entry, Manifest, PostedError, Rigor, Source, Sources};
use testlab_contract::{Failure, Need};
use testlab_package::{self as package, Access, Package};
use testlab_player::Program;
use testlab_sandbox::{self as sandbox, Component, Trust};

use crate::evidence::KitSource;
use crate::extensions::Extensions;
use crate::folder::{Folder, read_bounded};
use crate::{Error, Lab, Tck};

/// How to load a TCK. Start from `LoadOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Makes errors of the warnings about the test syntax.
    pub strict: bool,
    /// The dataspace release to check steps against, in place of the TCK's own.
    pub release: Option<String>,
    /// Refuses a TCK in which one test reads what another stores, so that its tests can run side by side.
    pub side_by_side: bool,
    /// The identity that opens an encrypted package. By default, the setting `keys_dir`.
    pub player_keys: Option<PathBuf>,
    /// The only signer to accept. By default, those in the setting `trust_store_dir`.
    pub compiler_pub: Option<PathBuf>,
    /// Runs none of a package's code while loading it, and so leaves out its components' own compile-time checks.
    pub run_no_code: bool,
    /// Makes every check pass by exact rules too, in a TCK that does not ask for them.
    pub exact: bool,
}

/// Loading reads files and may compile components, so call it where blocking is fine.
impl Lab {
    /// Loads what is to be run: a `.tck` package, or any other file as a manifest.
    pub fn load(&self, path: &Path, options: &LoadOptions) -> Result<Tck, Error> {
        if is_package(path) {
            return self.load_package(&package::read(path, &self.settings().limits)?, options);
        }
        self.refuse_unsigned(options)?;
        self.load_manifest(path, options)
    }

    /// Compiles a TCK from its sources. A folder stands for its `index.yaml`.
    pub fn load_manifest(&self, path: &Path, options: &LoadOptions) -> Result<Tck, Error> {
        self.compile_folder(&Folder::of_manifest(path, self.settings().limits)?, options)
    }

    pub(crate) fn compile_folder(&self, folder: &Folder, options: &LoadOptions) -> Result<Tck, Error> {
        let tck = self.compile(folder, &folder.manifest, folder.digest(), None, options)?;
        Ok(Tck { source: folder.gathered.clone().map_or_else(KitSource::None, KitSource::Folder), ..tck })
    }

    /// The built-in extensions, and those that a manifest ships or enables. Its tests are not read.
    pub fn catalog_of(&self, path: &Path) -> Result<Catalog, Error> {
        let folder = Folder::of_manifest(path, self.settings().limits)?;
        let mut manifest = compiler::read_manifest(&folder, &folder.manifest, &folder.limits);
        let mut extensions = Extensions::clone(&self.built_ins);
        for shipped in manifest.components() {
            let unusable = |reason| Error::Refused(format!("the component `{}` cannot be used: {reason}", shipped.id));
            self.add_shipped(&mut extensions, &folder, shipped, None).map_err(unusable)?;
        }
        self.add_enabled_plugins(&mut extensions, &mut manifest);
        Ok(extensions.catalog)
    }

    /// Verifies a package, opens it in memory and compiles what it holds.
    pub fn load_package(&self, bytes: &[u8], options: &LoadOptions) -> Result<Tck, Error> {
        let tck = self.compile_package(package::open(bytes, &self.access(options))?, options)?;
        Ok(Tck { source: KitSource::Package(bytes.into()), ..tck })
    }

    pub(crate) fn access(&self, options: &LoadOptions) -> Access {
        let settings = self.settings();
        Access {
            player_keys: Some(options.player_keys.as_ref().unwrap_or(&settings.keys_dir).clone()),
            compiler_pub: options.compiler_pub.clone(),
            trust_store: Some(settings.trust_store_dir.clone()),
            require_signature: settings.require_signature,
            require_pq_encryption: settings.require_pq_encryption,
            limits: settings.limits,
        }
    }

    pub(crate) fn compile_package(&self, package: Package, options: &LoadOptions) -> Result<Tck, Error> {
        let files = &package.contents.files;
        let tck = self.compile(files, package::INDEX, Some(package::kit_digest(files)), Some(&package), options)?;
        Ok(Tck { package: Some(Arc::new(package)), ..tck })
    }

    /// One test, given as YAML, as a TCK with no variables and no assets.
    pub fn load_test(&self, yaml: &[u8]) -> Result<Result<Tck, PostedError>, Error> {
        self.refuse_unsigned(&LoadOptions::default())?;
        let plan = compiler::plan_posted(yaml, self.catalog(), &self.settings().limits);
        let source = KitSource::Test(yaml.into());
        Ok(plan.map(|plan| Tck { source, ..self.tck(plan, Extensions::clone(&self.built_ins), Vec::new()) }))
    }

    /// A TCK that ships the component `file` and runs its `step` once. The component may reach the targets of the
    /// setting `allow`, read `variables`, and use the mocks and the operator if the step's contract asks for them.
    pub fn load_step(&self, file: &Path, step: &str, with: &Value, variables: Vec<String>) -> Result<Tck, Error> {
        self.refuse_unsigned(&LoadOptions::default())?;
        let component = self.component_from_file(file, Trust::Shipped).map_err(Error::Refused)?;
        let contract = component.describe_blocking()?;
        let needs = |need| contract.steps.iter().any(|each| each.id == step && each.needs.contains(&need));
        let http = self.settings().allow.clone();
        let allow = Allow { http, variables, mocks: needs(Need::Mocks), operator: needs(Need::Operator) };
        let shipped = plan::Component { id: contract.name.clone(), path: component.file().to_owned(), allow };

        let mut extensions = Extensions::clone(&self.built_ins);
        let source = Source::Shipped { id: shipped.id.clone() };
        extensions.add(source, component, contract, shipped.allow.clone()).map_err(Error::Refused)?;
        match compiler::plan_step(step, with, &extensions.catalog, &self.settings().limits) {
            (Some(plan), warnings) => Ok(self.tck(Plan { components: vec![shipped], ..plan }, extensions, warnings)),
            (None, diagnostics) => Err(Error::Invalid(diagnostics)),
        }
    }

    pub(crate) fn refuse_unsigned(&self, options: &LoadOptions) -> Result<(), Error> {
        let demand = match (self.settings().require_signature, &options.compiler_pub) {
            (true, _) => "the setting `require_signature`",
            (false, Some(_)) => "--compiler-pub",
            (false, None) => return Ok(()),
        };
        Err(Error::Refused(format!("{demand} admits only signed packages; compile and sign the TCK, and run that")))
    }

    fn compile(
        &self,
        sources: &dyn Sources,
        name: &str,
        digest: Option<String>,
        package: Option<&Package>,
        options: &LoadOptions,
    ) -> Result<Tck, Error> {
        let mut manifest = compiler::read_manifest(sources, name, &self.settings().limits);
        if options.exact {
            manifest.require_exact_checks();
        }
        let mut extensions = Extensions::clone(&self.built_ins);
        for shipped in manifest.components().to_vec() {
            if let Err(reason) = self.add_shipped(&mut extensions, sources, &shipped, package) {
                manifest.refuse(&Source::Shipped { id: shipped.id }, &reason);
            }
        }
        self.add_enabled_plugins(&mut extensions, &mut manifest);

        let rigor = match package {
            Some(_) => Rigor::Lenient,
            None if options.strict => Rigor::Strict,
            None => Rigor::Normal,
        };
        let rules = compiler::Options { rigor, release: options.release.clone(), side_by_side: options.side_by_side };
        let mut check_keys = |entry: &Entry, written: &[compiler::WrittenKey], metadata: &Value| {
            let is_left_out = options.run_no_code && matches!(entry.source, Source::Shipped { .. });
            if is_left_out { Ok(Vec::new()) } else { check(&extensions.list[entry.index].component, written, metadata) }
        };
        match compiler::compile(manifest, sources, &extensions.catalog, &rules, &mut check_keys) {
            (Some(mut plan), warnings) => {
                plan.provenance.digest = digest;
                package.inspect(|package| note_protection(&mut plan, &package.description));
                Ok(self.tck(plan, extensions, warnings))
            }
            (None, diagnostics) => Err(Error::Invalid(diagnostics)),
        }
    }

    /// Adds a component that the TCK ships. In a package, its contract comes from the package's record and not from
    /// `describe`, so that the host enforces what an auditor was shown.
    fn add_shipped(
        &self,
        extensions: &mut Extensions,
        sources: &dyn Sources,
        shipped: &plan::Component,
        package: Option<&Package>,
    ) -> Result<(), String> {
        let bytes = sources.read(&shipped.path).map_err(|cause| format!("cannot read {}: {cause}", shipped.path))?;
        let component = self.sandbox.component(sandbox::Source {
            file: shipped.path.clone(),
            bytes: bytes::Bytes::from_owner(bytes),
            trust: Trust::Shipped,
            cacheable: package.is_none_or(|package| !package.description.encrypted),
        });
        let contract = match package {
            Some(package) => {
                let record = package.contents.components.iter().find(|record| record.id == shipped.id);
                record.ok_or("the package has no record of this component; compile it again")?.contract.clone()
            }
            None => component.describe_blocking().map_err(|failure| failure.message)?,
        };
        let source = Source::Shipped { id: shipped.id.clone() };
        extensions.add(source, component, contract, shipped.allow.clone()).map(drop)
    }

    fn add_enabled_plugins(&self, extensions: &mut Extensions, manifest: &mut Manifest) {
        let enabled: Vec<String> = manifest.extensions().map(str::to_owned).collect();
        let installed = self.installed_names();
        for name in enabled.iter().filter(|name| installed.contains(name)) {
            let is_taken = extensions.list.iter().any(|extension| extension.entry.name == *name);
            if !is_taken && let Err(reason) = self.add_installed(extensions, name) {
                manifest.refuse(&Source::Installed { name: name.clone() }, &reason);
            }
        }
        installed.iter().for_each(|name| extensions.catalog.mention_installed(name));
    }

    pub(crate) fn component_from_file(&self, file: &Path, trust: Trust) -> Result<Component, String> {
        let bytes = read_bounded(file, self.settings().limits.component_bytes, "component_bytes");
        let file = file.display().to_string();
        let bytes = bytes.map_err(|cause| format!("cannot read {file}: {cause}"))?.into();
        Ok(self.sandbox.component(sandbox::Source { file, bytes, trust, cacheable: true }))
    }

    pub(crate) fn tck(&self, plan: Plan, extensions: Extensions, warnings: Vec<Diagnostic>) -> Tck {
        let program = Arc::new(Program { plan, extensions: extensions.list });
        let source = KitSource::None("it was not loaded from files".to_owned());
        Tck { lab: self.clone(), program, warnings, package: None, source }
    }
}

pub(crate) fn is_package(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| suffix == "tck")
}

fn note_protection(plan: &mut Plan, package: &package::Description) {
    let signer = package.signer.clone();
    plan.provenance.signer =
        signer.map(|package::Signer { fingerprint, verified }| plan::Signer { fingerprint, verified });
    if package.encrypted {
        plan.tests.iter_mut().for_each(|test| test.source_map.conceal());
    }
}

fn check(
    component: &Component,
    written: &[compiler::WrittenKey],
    metadata: &Value,
) -> Result<Vec<compiler::KeyFinding>, Failure> {
    let for_guest = |key: &compiler::WrittenKey| sandbox::WrittenKey {
        place: key.place,
        name: key.name.clone(),
        value: key.value.clone(),
    };
    let findings = component.check_blocking(&written.iter().map(for_guest).collect::<Vec<_>>(), metadata)?;
    let for_compiler = |sandbox::KeyFinding { key, warning, message }| compiler::KeyFinding { key, warning, message };
    Ok(findings.into_iter().map(for_compiler).collect())
}
