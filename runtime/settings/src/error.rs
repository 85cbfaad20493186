/// Why settings, inputs or bindings are refused. The message names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Option<&'static str>,
    pub message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { code: None, message: message.into() }
    }

    /// One refusal that lists every fault under `heading`, unless there are none.
    pub(crate) fn unless_empty(heading: &str, faults: impl IntoIterator<Item = String>) -> Result<(), Self> {
        let lines: String = faults.into_iter().map(|fault| format!("\n  {fault}")).collect();
        if lines.is_empty() { Ok(()) } else { Err(Self::new(format!("{heading}:{lines}"))) }
    }
}
