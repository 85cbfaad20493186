use testlab_compiler::Diagnostic;
use testlab_contract::Failure;
use testlab_player::Refusal;

/// Why a TCK cannot be loaded or run. The text names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The TCK does not compile. Its warnings are listed too.
    #[error("the TCK is not valid:{}", errors(.0))]
    Invalid(Vec<Diagnostic>),
    #[error(transparent)]
    Package(#[from] testlab_package::Error),
    #[error(transparent)]
    Evidence(#[from] testlab_evidence::Error),
    #[error("{0}")]
    Refused(String),
}

fn errors(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(|error| format!("\n{error}")).collect()
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.0)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Refused(failure.message)
    }
}
