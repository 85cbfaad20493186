//! Names that exist only inside a loop or a dynamic mock.

use serde_json::Value;

use crate::headers::header;
use crate::path::{exact_segments, exact_step, follow, segments};
use crate::{Found, Scope, Shared, Store};

/// `each.*` and `*.request.*`, laid over a [`Store`].
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    each: Option<(Shared, Value)>,
    request: Option<Shared>,
}

impl Overlay {
    /// The names inside one round of a loop. They shadow those of an outer loop.
    pub fn with_each(&self, item: impl Into<Shared>, index: u32) -> Overlay {
        Overlay { each: Some((item.into(), index.into())), request: self.request.clone() }
    }

    /// The names inside one call to a dynamic mock: an object of `body`, `headers`, `query`, `method` and `path`.
    pub fn with_request(&self, request: impl Into<Shared>) -> Overlay {
        Overlay { each: self.each.clone(), request: Some(request.into()) }
    }

    /// The innermost loop's item, and its index from 0.
    pub fn round(&self) -> Option<(&Shared, u64)> {
        self.each.as_ref().map(|(item, index)| (item, index.as_u64().unwrap_or_default()))
    }

    pub fn over<'a>(&'a self, store: &'a Store) -> impl Scope + 'a {
        Layers { overlay: self, store }
    }
}

struct Layers<'a> {
    overlay: &'a Overlay,
    store: &'a Store,
}

impl Layers<'_> {
    fn in_request(&self, path: &str) -> Option<&Value> {
        let request = self.overlay.request.as_deref()?;
        match path.strip_prefix("headers.") {
            Some(name) => header(&request["headers"], name),
            None => follow(request, segments(path)),
        }
    }

    /// Finds the longest stored name that `name` starts with, and follows the rest of `name` as a path into its value.
    fn in_process(&self, name: &str) -> Option<&Value> {
        let mut ends = std::iter::once(name.len()).chain(name.rmatch_indices('.').map(|(dot, _)| dot));
        let (stored, path) = ends.find_map(|end| Some((self.store.get(&name[..end])?, &name[end..])))?;
        follow(stored, segments(path))
    }
}

impl Scope for Layers<'_> {
    fn find(&self, name: &str) -> Option<Found<'_>> {
        let value = match (name, &self.overlay.each) {
            ("each.item", Some((item, _))) => item,
            ("each.index", Some((_, index))) => index,
            (_, Some((item, _))) if let Some(path) = name.strip_prefix("each.item.") => {
                exact_segments(path).into_iter().try_fold(&**item, exact_step)?
            }
            _ if let Some(path) = name.strip_prefix("*.request.") => self.in_request(path)?,
            _ if name.starts_with("*.process.") => self.in_process(name)?,
            _ => return self.store.find(name),
        };
        Some(Found { value, template: false, boolean: false })
    }
}
