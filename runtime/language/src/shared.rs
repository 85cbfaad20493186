use std::ops::Deref;
use std::sync::Arc;
use std::{fmt, ptr};

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::value::{children, size_within};

/// A part up to this many bytes is copied instead of shared, so that it does not keep a large document alive.
const LARGEST_COPIED: u64 = 4096;

/// One step from a value to one of its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hop {
    Key(String),
    Index(usize),
}

/// A value that is cheap to clone, and may be a part of a larger one.
#[derive(Clone, Default)]
pub struct Shared {
    whole: Arc<Value>,
    route: Vec<Hop>,
}

impl Shared {
    /// Copies the value only if it is a part of another.
    pub fn into_arc(self) -> Arc<Value> {
        if self.route.is_empty() { self.whole } else { Arc::new(Value::clone(&self)) }
    }

    /// The document that this value keeps alive.
    pub(crate) fn whole(&self) -> &Arc<Value> {
        &self.whole
    }

    /// Shares `part`, which is borrowed from this value.
    pub(crate) fn part(&self, part: &Value) -> Shared {
        if ptr::eq(&**self, part) {
            return self.clone();
        }
        match size_within(part, LARGEST_COPIED).is_none().then(|| way_back(self, part)).flatten() {
            Some(way_back) => {
                let route = self.route.iter().cloned().chain(way_back.into_iter().rev()).collect();
                Shared { whole: Arc::clone(&self.whole), route }
            }
            None => part.clone().into(),
        }
    }
}

/// The hops that lead from `from` to `part`, last one first.
fn way_back(from: &Value, part: &Value) -> Option<Vec<Hop>> {
    let (index, mut hops) = match children(from).position(|child| ptr::eq(child, part)) {
        Some(index) => (index, Vec::new()),
        None => children(from).enumerate().find_map(|(index, child)| Some((index, way_back(child, part)?)))?,
    };
    let key = from.as_object().and_then(|members| members.keys().nth(index));
    hops.push(key.map_or(Hop::Index(index), |key| Hop::Key(key.clone())));
    Some(hops)
}

impl Deref for Shared {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.route.iter().fold(&self.whole, |value, hop| match hop {
            Hop::Key(key) => &value[key],
            Hop::Index(index) => &value[index],
        })
    }
}

impl From<Arc<Value>> for Shared {
    fn from(whole: Arc<Value>) -> Self {
        Self { whole, route: Vec::new() }
    }
}

impl From<Value> for Shared {
    fn from(value: Value) -> Self {
        Arc::new(value).into()
    }
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, formatter)
    }
}

impl Serialize for Shared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::serialize(self, serializer)
    }
}
