//! The rules by which the run is judged, so that a step never passes by accident in silence.

pub use testlab_contract::CheckMode;

use crate::{Failure, Result, host};

pub fn mode() -> CheckMode {
    host::check_mode()
}

/// Says why the step's pass may be an accident. The verdict stands, and the run gets a caveat.
pub fn doubt(reason: &str) {
    host::doubt(reason);
}

/// For a pass that proves nothing: a failure by exact rules, and a doubt by loose ones.
pub fn unsound(reason: &str) -> Result<()> {
    if mode().enforces_exact() {
        return Err(Failure::sut(reason));
    }
    doubt(reason);
    Ok(())
}

/// Whether one of the checks that the test wrote on this step reads the HTTP status.
pub fn status_is_checked() -> bool {
    host::status_is_checked()
}

/// For a step whose output is empty whenever its call is refused. After a server's error that is [`unsound`], unless
/// a check reads the status.
pub fn empty_output_for(status: u16) -> Result<()> {
    if status < 500 || status_is_checked() {
        return Ok(());
    }
    unsound(&format!(
        "the server answered {status}, so the step's output is empty whatever it holds; check `status_code`"
    ))
}
