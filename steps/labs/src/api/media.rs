//! Media types.

use testlab_sdk::apis::Content;
use testlab_sdk::prelude::*;

pub const JSON: &str = "application/json";

/// Without parameters, and in lower case.
pub fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence == JSON || essence.ends_with("+json")
}

/// What documents `media_type`: itself, else its `major/*`, else `*/*`.
pub fn documented<'c>(content: &'c IndexMap<String, Content>, media_type: &str) -> Option<&'c Content> {
    let own = essence(media_type);
    let wider = format!("{}/*", own.split('/').next().unwrap_or_default());
    [&own, &wider, "*/*"].iter().find_map(|wanted| Some(content.iter().find(|(known, _)| essence(known) == *wanted)?.1))
}

/// JSON if that is documented or nothing is, else the first that is.
pub fn preferred(content: &IndexMap<String, Content>) -> &str {
    content.keys().next().filter(|_| documented(content, JSON).is_none()).map_or(JSON, String::as_str)
}

pub fn listed(content: &IndexMap<String, Content>) -> String {
    content.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
}
