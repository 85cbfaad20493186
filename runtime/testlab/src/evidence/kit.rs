//! The kit in evidence: how it gets in, and how one is read for a replay without running any of its code.

use std::path::Path;
use std::sync::Arc;

use testlab_evidence::Kit;
use testlab_package::{self as package, Contents, Files, Package, Protection, kit_digest};

use crate::folder::Folder;
use crate::load::is_package;
use crate::{Error, Lab, LoadOptions, Tck};

/// What a TCK was loaded from.
#[derive(Clone)]
pub(crate) enum KitSource {
    Package(Arc<[u8]>),
    Folder(Arc<Files>),
    Test(Arc<[u8]>),
    /// With the reason.
    None(String),
}

impl Tck {
    /// The kit as evidence encloses it, and its files.
    pub(super) fn enclosed(&self) -> Result<(Kit, Files), Error> {
        let limits = &self.lab.settings().limits;
        match &self.source {
            KitSource::Package(bytes) => {
                let files = self.package().map(|package| package.contents.files.clone());
                Ok((Kit::Package(Arc::clone(bytes)), files.unwrap_or_default()))
            }
            KitSource::Folder(files) => {
                let contents = Contents::new(Files::clone(files), |id| self.contract(id).cloned(), limits)?;
                let built = package::build(&contents, &Protection::None, package::build_time()?, limits)?;
                Ok((Kit::Package(built.to_zip()?.into()), contents.files))
            }
            KitSource::Test(yaml) => Ok((Kit::Test(Arc::clone(yaml)), posted_files(yaml))),
            KitSource::None(reason) => {
                Err(Error::Refused(format!("evidence encloses the TCK, which cannot be packaged: {reason}")))
            }
        }
    }
}

fn posted_files(yaml: &Arc<[u8]>) -> Files {
    Files::from([("test.yaml".to_owned(), Arc::clone(yaml))])
}

/// A kit that is read and not yet compiled.
pub(super) enum ReadKit {
    /// It is a stranger's if it was `enclosed`.
    Package {
        package: Box<Package>,
        enclosed: bool,
    },
    Folder(Box<Folder>),
    Test(Arc<[u8]>),
}

impl ReadKit {
    pub fn at(lab: &Lab, path: &Path, options: &LoadOptions) -> Result<Self, Error> {
        let limits = lab.settings().limits;
        if is_package(path) {
            let package = package::open(&package::read(path, &limits)?, &lab.access(options))?;
            return Ok(Self::Package { package: Box::new(package), enclosed: false });
        }
        lab.refuse_unsigned(&LoadOptions::default())?;
        Ok(Self::Folder(Box::new(Folder::of_manifest(path, limits)?)))
    }

    pub fn enclosed(kit: &Kit, access: &package::Access) -> Result<Self, Error> {
        let refusal = |cause| {
            Error::Refused(format!("the enclosed kit does not open: {cause}. Or give your own copy with --kit"))
        };
        match kit {
            Kit::Package(bytes) => {
                Ok(Self::Package { package: Box::new(package::open(bytes, access).map_err(refusal)?), enclosed: true })
            }
            Kit::Test(yaml) => Ok(Self::Test(Arc::clone(yaml))),
        }
    }

    pub fn digest(&self) -> Result<String, Error> {
        match self {
            Self::Package { package, .. } => Ok(kit_digest(&package.contents.files)),
            Self::Folder(folder) => (folder.gathered.as_deref().map(kit_digest))
                .map_err(|reason| Error::Refused(format!("the kit has no digest: {reason}"))),
            Self::Test(yaml) => Ok(kit_digest(&posted_files(yaml))),
        }
    }

    pub fn compile(self, lab: &Lab, options: &LoadOptions) -> Result<Tck, Error> {
        match self {
            Self::Package { package, enclosed: false } => lab.compile_package(*package, options),
            Self::Package { package, enclosed: true } => with_true_contracts(lab.compile_package(*package, options)?),
            Self::Folder(folder) => lab.compile_folder(&folder, options),
            Self::Test(yaml) => {
                lab.load_test(&yaml)?.map_err(|_| Error::Refused("the enclosed test is not valid".into()))
            }
        }
    }
}

/// A kit's digest covers its components and not the package's record of their contracts, whose defaults could turn a
/// verdict.
fn with_true_contracts(tck: Tck) -> Result<Tck, Error> {
    for extension in tck.program.extensions.iter().filter(|extension| !extension.entry.is_built_in()) {
        if extension.component.describe_blocking()? != *extension.entry.contract() {
            let name = &extension.entry.name;
            return Err(Error::Refused(format!(
                "the enclosed package records another contract for `{name}` than that component gives; give your own \
                 copy of the kit with --kit"
            )));
        }
    }
    Ok(tck)
}
