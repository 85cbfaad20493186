//! Parses test files on other cores while earlier ones are planned. Parsing is most of the compiler's work.

use std::iter;
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::thread::{self, Scope};

/// Planning runs in order on one thread, so any further parser threads would only wait for it.
const MOST_THREADS: usize = 4;

/// The results of `work` on `items`, in order. Each thread stays at most two items ahead, which bounds memory, and ends
/// when the iterator is dropped.
pub(crate) fn in_order<'scope, T: Sync, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    items: &'scope [T],
    work: &'scope (impl Fn(&T) -> R + Sync),
) -> Box<dyn Iterator<Item = R> + 'scope> {
    if items.len() < 2 {
        return Box::new(items.iter().map(work));
    }
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    let start = |first| {
        let (sender, receiver) = mpsc::sync_channel(1);
        scope
            .spawn(move || items.iter().skip(first).step_by(threads).try_for_each(|item| sender.send(work(item)).ok()));
        receiver
    };
    let (receivers, mut turns): (Vec<_>, _) = ((0..threads).map(start).collect(), (0..threads).cycle());
    Box::new(iter::from_fn(move || receivers[turns.next()?].recv().ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_may_be_left_unread() {
        let items: Vec<usize> = (0..100).collect();
        let double = |item: &usize| item * 2;
        for (count, taken) in [(0, 5), (1, 5), (7, 7), (100, 3)] {
            let results: Vec<_> =
                thread::scope(|scope| in_order(scope, &items[..count], &double).take(taken).collect());
            assert_eq!(results, items.iter().map(double).take(count.min(taken)).collect::<Vec<_>>());
        }
    }
}
