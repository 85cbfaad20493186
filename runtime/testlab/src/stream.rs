use std::io;

use testlab_events::{Listener, Record};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// A listener for [`Run::play`](crate::Run::play), and the masked records that it gets. They end with the run.
pub fn event_stream() -> (Box<dyn Listener>, UnboundedReceiver<Record>) {
    let (sender, receiver) = unbounded_channel();
    (Box::new(Forwarder(sender)), receiver)
}

struct Forwarder(UnboundedSender<Record>);

impl Listener for Forwarder {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        // A caller who stops reading does not fail the run.
        let _ = self.0.send(record.clone());
        Ok(())
    }

    fn wants_details(&self) -> bool {
        true
    }
}
