//! Which side of the seam a run is on.

use std::sync::Arc;

use crate::replay::Cursor;
use crate::strand::Side;
use crate::{Answerer, Replay, Spool, Strand};

#[derive(Clone, Default)]
pub enum World {
    #[default]
    Live,
    Recording(Arc<Spool>),
    Replaying(Arc<Replay>),
}

impl World {
    /// The strand of a test's own steps, or with no name, that of the run. A replay gives the recorded calls to
    /// computed mocks to the `answerer`.
    pub fn strand(&self, test: &str, answerer: Option<Answerer>) -> Strand {
        match self {
            World::Live => Strand::default(),
            World::Recording(spool) => Strand::new(test.into(), 0, Side::Recording(Arc::clone(spool))),
            World::Replaying(replay) => {
                Strand::new(test.into(), 0, Side::Replaying(Cursor::new(replay, test.into(), 0, answerer)))
            }
        }
    }

    pub fn replay(&self) -> Option<&Replay> {
        match self {
            World::Replaying(replay) => Some(replay),
            _ => None,
        }
    }
}
