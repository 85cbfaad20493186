use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

/// The keys that extensions add to a test, step or check.
pub type Keys = Map<String, Value>;

/// Each key, with its value from the first of `owners` that sets it. Lists are never merged.
pub fn inherited_keys<const N: usize>(owners: [&Keys; N]) -> impl Iterator<Item = (&String, &Value)> {
    (0..N).flat_map(move |rank| {
        let set_nearer = move |name: &str| owners[..rank].iter().any(|nearer| nearer.get(name).is_some_and(is_set));
        owners[rank].iter().filter(move |(name, value)| is_set(value) && !set_nearer(name))
    })
}

/// For each key that holds lists of text, the distinct items of all `owners`.
pub fn requirements<'a>(owners: impl Iterator<Item = &'a Keys>) -> Keys {
    let mut named = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (name, value) in owners.flatten() {
        for item in value.as_array().into_iter().flatten().filter_map(Value::as_str) {
            named.entry(name).or_default().insert(item);
        }
    }
    named.into_iter().map(|(name, items)| (name.to_owned(), items.into_iter().collect())).collect()
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
}
