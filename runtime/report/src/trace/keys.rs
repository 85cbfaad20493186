//! Extension keys, which the trace shows as members of an event's data.

use testlab_events::form::Object;

/// The members that the host may write beside an extension's keys.
pub const HOST_MEMBERS: [&str; 24] = [
    "attempt",
    "checkpoint",
    "component",
    "covers",
    "duration_ms",
    "errors",
    "exchanges",
    "field",
    "index",
    "inputs",
    CLASHING_KEYS,
    "name",
    "occurrence",
    "outputs",
    "pauses",
    "phase",
    "request",
    "response",
    "severity",
    "source",
    "status",
    "step",
    "test_id",
    "validations",
];

/// The host's members in a trace that names its player. In an earlier one, these names are free for extensions.
pub const LATER_MEMBERS: [&str; 8] =
    ["doubt", "doubts", "failed_at", "judged_call", "judged_reply", "left_incomplete", "loop_round", "written_at"];

/// Holds the keys that are named like a member of the host's, so that an extension cannot forge one.
pub const CLASHING_KEYS: &str = "keys";

/// Moves the members of `keys` up into `data`, except those that clash with the host's.
pub fn spread(mut data: Object<'_>) -> Object<'_> {
    let keys = data.take("keys").into_object().unwrap_or_default().0;
    let (clashing, free): (Vec<_>, _) =
        keys.into_iter().partition(|(name, _)| HOST_MEMBERS.contains(name) || LATER_MEMBERS.contains(name));
    data.0.extend(free);
    data.0.extend((!clashing.is_empty()).then(|| (CLASHING_KEYS, Object(clashing).into())));
    data
}
