//! From written steps to planned ones, in two passes: their shape, then their meaning.

mod accidents;
mod added_checks;
mod apis;
mod checkpoints;
mod checks;
mod conditions;
mod parameters;
mod planner;
mod written;

pub(crate) use checkpoints::{DIRECTIONS, VIAS};
pub(crate) use planner::{Context, PlannedPhases, plan_phases};
pub(crate) use written::{Written, read_steps};
