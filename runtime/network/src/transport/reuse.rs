//! Tells whether a request went over a kept connection, which the client does not say.

use std::cell::Cell;

tokio::task_local! {
    static HAS_CONNECTED: Cell<bool>;
}

/// The outcome of `sending`, and whether it went over a kept connection.
pub(super) async fn watch<T>(sending: impl Future<Output = T>) -> (T, bool) {
    HAS_CONNECTED.scope(Cell::new(false), async { (sending.await, !HAS_CONNECTED.with(Cell::get)) }).await
}

/// Called as an attempt to connect ends. One that lost the race against a kept connection ends in another task.
pub(super) fn note_connection<T>(outcome: T) -> T {
    let _ = HAS_CONNECTED.try_with(|connected| connected.set(true));
    outcome
}
