use crate::Hop;

/// The path from the root to a value. It is linked on the stack to avoid allocating, since only a fault or an edit
/// needs it as a list.
#[derive(Clone, Copy)]
pub(super) enum Place<'p> {
    Root,
    Member(&'p Place<'p>, &'p str),
    Item(&'p Place<'p>, usize),
}

impl Place<'_> {
    pub fn hops(self) -> Vec<Hop> {
        let (parent, hop) = match self {
            Place::Root => return Vec::new(),
            Place::Member(parent, key) => (parent, Hop::Key(key.to_owned())),
            Place::Item(parent, index) => (parent, Hop::Index(index)),
        };
        let mut hops = parent.hops();
        hops.push(hop);
        hops
    }

    /// The place as a message names it.
    pub fn name(self) -> String {
        let segments = self.hops().into_iter().map(|hop| match hop {
            Hop::Key(key) => key,
            Hop::Index(index) => index.to_string(),
        });
        match self {
            Place::Root => "the value".to_owned(),
            _ => format!("`{}`", segments.collect::<Vec<_>>().join(".")),
        }
    }
}
