//! Reports that are made from a trace.

mod assemble;
mod criteria;
mod curl;
mod html;
mod junit;
mod matrix;
mod model;
mod payload;
mod read;
mod wire;

pub use self::curl::command as curl_command;
pub use self::model::{
    CallReport, CheckReport, ComponentReport, Denial, DoubtReport, ErrorReport, KeyValues, Note, NoteKind, Place,
    Player, ReachedOrigin, ReplyExcerpt, RequestReport, ResponseReport, RunReport, Status, StepNotRun, StepReport, Tck,
    TestReport, Totals,
};
pub use self::payload::Payload;
pub use self::read::ReadError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Also what a component's `report` export is given.
    Json,
    Junit,
    Html,
}

impl Format {
    pub const ALL: [Format; 3] = [Format::Json, Format::Junit, Format::Html];

    /// Its name in `--report NAME=FILE`.
    pub fn name(self) -> &'static str {
        match self {
            Format::Json => "json",
            Format::Junit => "junit",
            Format::Html => "html",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot make the {} report: {cause}", format.name())]
pub struct RenderError {
    format: Format,
    cause: Cause,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl RunReport {
    pub fn render(&self, format: Format) -> Result<String, RenderError> {
        let document = match format {
            Format::Json => serde_json::to_string_pretty(self).map(|json| json + "\n").map_err(Cause::from),
            Format::Junit => junit::render(self).map_err(Cause::from),
            Format::Html => html::render(self).map_err(Cause::from),
        };
        document.map_err(|cause| RenderError { format, cause })
    }
}
