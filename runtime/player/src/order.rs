//! Plays a run's tests in the manifest's order, one after another or side by side.

use std::num::NonZeroUsize;
use std::sync::Arc;

use futures::{StreamExt, stream};
use tokio_util::task::AbortOnDropHandle;

use crate::control::Stop;
use crate::lane::Lane;
use crate::phases;
use crate::selection::Selected;

pub(crate) async fn play_in_order(lane: &Arc<Lane>, mut tests: Vec<Selected>) {
    let context = &lane.context;
    let has_preconditions =
        tests.first().is_some_and(|test| context.program.plan.tests[test.position].is_preconditions);
    if has_preconditions && !phases::play(Arc::clone(lane), tests.remove(0)).await {
        return tests.iter().for_each(|test| phases::skip(context, test));
    }
    if context.options.jobs == NonZeroUsize::MIN {
        for test in tests {
            phases::play(Arc::clone(lane), test).await;
        }
        return;
    }
    lane.begin_strand("side by side");
    let in_own_lane = |test: Selected| {
        let own = lane.fork(test.position);
        AbortOnDropHandle::new(tokio::spawn(async move {
            phases::play(Arc::clone(&own), test).await;
            own.close();
        }))
    };
    // A replay waits for nothing, and one test at a time keeps it the same each time.
    let at_once = if context.options.world.replay().is_some() { 1 } else { context.options.jobs.get() };
    let mut ends = stream::iter(tests).map(in_own_lane).buffer_unordered(at_once);
    while let Some(end) = ends.next().await {
        if let Err(error) = end {
            context.controller().stop(Stop::Unrecorded(format!("a test ended with no verdict: {error}")));
        }
    }
}
