use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The codes that the host gives a meaning. Steps may have their own.
pub mod code {
    pub const STEP_FAILED: &str = "STEP_FAILED";
    pub const CONNECTOR_ERROR: &str = "CONNECTOR_ERROR";
    pub const INFRASTRUCTURE_ERROR: &str = "INFRASTRUCTURE_ERROR";
    pub const AUTHORING_ERROR: &str = "AUTHORING_ERROR";
    pub const ENGINE_FAULT: &str = "ENGINE_FAULT";
    pub const STEP_TIMEOUT: &str = "STEP_TIMEOUT";
    pub const TRANSPORT_FAILED: &str = "TRANSPORT_FAILED";
    pub const SEALED_VARIABLE: &str = "SEALED_VARIABLE";
    pub const MOCK_CALL_REFUSED: &str = "MOCK_CALL_REFUSED";
    pub const POLICY_MISMATCH: &str = "POLICY_MISMATCH";
    pub const CREDENTIAL_MISUSE: &str = "CREDENTIAL_MISUSE";
    pub const CREDENTIAL_NOT_RELEASED: &str = "CREDENTIAL_NOT_RELEASED";
    pub const CREDENTIAL_ORIGIN_MISMATCH: &str = "CREDENTIAL_ORIGIN_MISMATCH";
    pub const CAPABILITY_DENIED: &str = "CAPABILITY_DENIED";
    pub const LIMIT_EXCEEDED: &str = "LIMIT_EXCEEDED";
    pub const COMPONENT_FAULT: &str = "COMPONENT_FAULT";
    pub const NOT_RECORDED: &str = "NOT_RECORDED";
}

/// Whose fault a failure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Sut,
    Connector,
    Infrastructure,
    Authoring,
    Engine,
}

impl Origin {
    /// The default code of a failure with this origin.
    pub fn code(self) -> &'static str {
        match self {
            Origin::Sut => code::STEP_FAILED,
            Origin::Connector => code::CONNECTOR_ERROR,
            Origin::Infrastructure => code::INFRASTRUCTURE_ERROR,
            Origin::Authoring => code::AUTHORING_ERROR,
            Origin::Engine => code::ENGINE_FAULT,
        }
    }
}

/// Why a step or a host call failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: String,
    pub origin: Origin,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<Box<Value>>,
}

impl Failure {
    pub fn new(origin: Origin, message: impl Into<String>) -> Self {
        Self { code: origin.code().to_owned(), origin, message: message.into(), context: None }
    }

    pub fn sut(message: impl Into<String>) -> Self {
        Self::new(Origin::Sut, message)
    }

    pub fn connector(message: impl Into<String>) -> Self {
        Self::new(Origin::Connector, message)
    }

    pub fn infrastructure(message: impl Into<String>) -> Self {
        Self::new(Origin::Infrastructure, message)
    }

    pub fn authoring(message: impl Into<String>) -> Self {
        Self::new(Origin::Authoring, message)
    }

    pub fn engine(message: impl Into<String>) -> Self {
        Self::new(Origin::Engine, message)
    }

    /// A call outside a grant. The message should give the line or flag that would allow it.
    pub fn denied(message: impl Into<String>) -> Self {
        Self::authoring(message).with_code(code::CAPABILITY_DENIED)
    }

    pub fn with_code(self, code: &str) -> Self {
        Self { code: code.to_owned(), ..self }
    }

    pub fn with_context(self, context: Value) -> Self {
        Self { context: Some(Box::new(context)), ..self }
    }

    /// The host refused a capability or a credential. The record lists it as a denial.
    pub fn is_denial(&self) -> bool {
        self.code == code::CAPABILITY_DENIED || self.code.starts_with("CREDENTIAL_")
    }

    /// Once a guest has been given this failure, the host fails its step whatever the guest does next.
    pub fn is_sticky(&self) -> bool {
        self.is_denial() || self.code == code::LIMIT_EXCEEDED || self.code == code::NOT_RECORDED
    }

    /// Another attempt could still make the step pass.
    pub fn is_retryable(&self) -> bool {
        !self.is_sticky()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn denials_and_limits_are_sticky_and_all_else_can_be_retried() {
        let kinds = [
            (code::CAPABILITY_DENIED, true, true),
            (code::CREDENTIAL_MISUSE, true, true),
            (code::CREDENTIAL_NOT_RELEASED, true, true),
            (code::CREDENTIAL_ORIGIN_MISMATCH, true, true),
            (code::LIMIT_EXCEEDED, false, true),
            (code::STEP_FAILED, false, false),
            (code::STEP_TIMEOUT, false, false),
            (code::TRANSPORT_FAILED, false, false),
            (code::COMPONENT_FAULT, false, false),
        ];
        for (code, denial, sticky) in kinds {
            let failure = Failure::authoring("").with_code(code);
            let judged = (failure.is_denial(), failure.is_sticky(), failure.is_retryable());
            assert_eq!(judged, (denial, sticky, !sticky), "{code}");
        }
    }
}
