//! Finds the maker of a report format: built in, installed or shipped.

use testlab_compiler::Source;
use testlab_player::{Extension, render_report};
use testlab_report::{Format, RunReport};

use crate::extensions::Extensions;
use crate::{Error, Lab, Tck};

/// Makes reports of one format.
pub struct Reporter {
    lab: Lab,
    maker: Maker,
}

enum Maker {
    BuiltIn(Format),
    Component { extension: Box<Extension>, format: String },
}

impl Lab {
    /// The format `name`: a built-in one, else that of the installed plugin of that name, else one that an extension
    /// of `tck` adds, installed ones first.
    pub fn reporter(&self, name: &str, tck: Option<&Tck>) -> Result<Reporter, Error> {
        if let Some(format) = Format::from_name(name) {
            return Ok(Reporter { lab: self.clone(), maker: Maker::BuiltIn(format) });
        }
        let is_installed = self.installed_names().iter().any(|installed| installed == name);
        let namesake = is_installed.then(|| self.add_installed(&mut Extensions::default(), name));
        let namesake = namesake.transpose().map_err(Error::Refused)?;
        // Reversed so that installed extensions win: a TCK lists them after the shipped ones.
        let enabled = tck.iter().flat_map(|tck| tck.program.extensions.iter().rev());
        let offers =
            |extension: &&Extension| extension.entry.contract().reports.iter().any(|report| report.name == name);
        let extension = namesake.iter().chain(enabled).find(offers).ok_or_else(|| {
            Error::Refused(format!(
                "there is no report format `{name}`; use json, junit or html, or install a plugin that adds it as {}",
                self.settings().plugins_dir.join(format!("{name}.wasm")).display()
            ))
        })?;
        let mut extension = extension.clone();
        // A TCK that is replayed has the grants of a stranger's run, and a report does reach the network.
        if let Source::Installed { name } = &extension.entry.source {
            extension.allow = self.plugin_allow(name);
        }
        let maker = Maker::Component { extension: Box::new(extension), format: name.to_owned() };
        Ok(Reporter { lab: self.clone(), maker })
    }
}

impl Reporter {
    pub async fn render(&self, run: &RunReport) -> Result<Vec<u8>, Error> {
        let unwritable = |cause: &dyn std::fmt::Display| Error::Refused(format!("cannot make the report: {cause}"));
        match &self.maker {
            Maker::BuiltIn(format) => run.render(*format).map(String::into_bytes).map_err(|cause| unwritable(&cause)),
            Maker::Component { extension, format } => {
                let run = serde_json::to_value(run).map_err(|cause| unwritable(&cause))?;
                Ok(render_report(&self.lab.platform, extension, format, &run).await?)
            }
        }
    }
}
