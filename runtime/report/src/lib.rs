//! What a run leaves behind.
//!
//! [`Console`] and [`Trace`] listen to a run's records, and a [`Terminal`] keeps the transcript. A [`RunReport`] is
//! read from a trace alone, so a report made during a run and one made later are the same.

mod console;
pub mod document;
mod files;
pub mod mutation;
mod policy;
mod terminal;
mod text;
mod trace;

pub use console::{BriefConsole, Console, Header, Verbosity, checkpoint_list};
pub use document::{Format, ReadError, RenderError, RunReport};
pub use files::write_private;
pub use terminal::{Prompt, Terminal};
pub use text::{counted, escape};
pub use trace::{Difference, Rehearsal, Trace, compare, mask_again};
