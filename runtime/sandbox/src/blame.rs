//! Turns what went wrong in a guest into a failure that names the component.

use std::fmt::Display;

use testlab_contract::{Failure, Origin, code};
use wasmtime::Trap;
use wasmtime::component::ResourceTableError;

use crate::component::Component;

const MAX_CODE_BYTES: usize = 64;
const MAX_MESSAGE_BYTES: usize = 16 << 10;

impl Component {
    /// `complaint` continues the sentence "The component …".
    pub(crate) fn blame(&self, code: &str, complaint: impl Display) -> Failure {
        let origin = if self.is_built_in() { Origin::Engine } else { Origin::Authoring };
        Failure::new(origin, clip(format!("The component '{}' {complaint}", self.file()))).with_code(code)
    }

    pub(crate) fn fault(&self, complaint: impl Display) -> Failure {
        self.blame(code::COMPONENT_FAULT, complaint)
    }

    /// The failure for passing the limit that `setting` sets.
    pub fn exceeded(&self, complaint: impl Display, setting: &str) -> Failure {
        self.blame(code::LIMIT_EXCEEDED, format_args!("{complaint}; the setting `{setting}` sets this limit"))
    }

    pub(crate) fn out_of_memory(&self) -> Failure {
        let limit = self.limits().guest_memory_bytes;
        self.exceeded(format_args!("needs more than {limit} bytes of memory"), "limits.guest_memory_bytes")
    }

    /// Explains why wasmtime ended a guest.
    pub(crate) fn explain(&self, error: &wasmtime::Error, panic: Option<&str>) -> Failure {
        if let Some(failure) = error.downcast_ref::<Failure>() {
            return failure.clone();
        }
        if let Some(message) = panic {
            return self.fault(format_args!("panicked: {message}"));
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => return self.fault("overflowed its stack: look for endless recursion"),
            Some(trap) => return self.fault(format_args!("stopped with a {trap}")),
            None => {}
        }
        // Wasmtime does not export the types of these errors, so they are recognised by their text.
        let cause = error.root_cause().to_string();
        if cause.contains("fuel allocated for hostcalls") {
            self.out_of_memory()
        } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) || cause.contains("handle limit") {
            self.blame(code::LIMIT_EXCEEDED, "holds too many WASI resources at once; this limit is fixed")
        } else {
            self.fault(format_args!("stopped: {cause}"))
        }
    }

    /// Checks a failure that an untrusted guest returned, so that it cannot forge one of the host's. `given` holds the
    /// host's failures that the guest has seen, and may pass on.
    pub(crate) fn vet(&self, mut claimed: Failure, given: &[Failure]) -> Failure {
        claimed.message = clip(claimed.message);
        if let Some(original) = given.iter().find(|failure| same_kind(failure, &claimed)) {
            return original.clone();
        }
        let Failure { code, message, .. } = &claimed;
        if !is_well_formed(code) {
            self.fault(format_args!("failed with a code that is not a few upper-case words joined by '_': {message}"))
        } else if is_reserved(&claimed) {
            self.fault(format_args!("failed with a code or an origin that only the host may give ({code}): {message}"))
        } else {
            claimed
        }
    }
}

/// Whether only the host may give this failure, because a reader of the record would take it to come from the host.
pub(crate) fn is_reserved(failure: &Failure) -> bool {
    const CODES: [&str; 5] =
        [code::COMPONENT_FAULT, code::ENGINE_FAULT, code::STEP_TIMEOUT, code::SEALED_VARIABLE, code::MOCK_CALL_REFUSED];
    failure.origin == Origin::Engine || failure.is_sticky() || CODES.contains(&&*failure.code)
}

pub(crate) fn same_kind(one: &Failure, other: &Failure) -> bool {
    one.code == other.code && one.origin == other.origin
}

fn is_well_formed(code: &str) -> bool {
    (1..=MAX_CODE_BYTES).contains(&code.len())
        && code.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// Bounds a message that holds a guest's text.
pub(crate) fn clip(message: String) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    format!("{}…", &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)])
}
