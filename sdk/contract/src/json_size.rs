//! Estimates the memory that parsing JSON would take, before any is taken. For `[0,0,…]` that is fifty times its length.

use serde_json::Value;

/// A name or a value, with its allocation.
const NODE_BYTES: usize = size_of::<Value>() + 24;
/// A list or an object starts with room for four.
const COLLECTION_BYTES: usize = 4 * NODE_BYTES;

pub fn once_parsed(json: &[u8]) -> usize {
    let (mut total, mut in_text, mut escaped) = (json.len(), false, false);
    for byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_text = !in_text,
            _ if in_text => {}
            b',' | b':' => total = total.saturating_add(NODE_BYTES),
            b'[' | b'{' => total = total.saturating_add(COLLECTION_BYTES),
            _ => {}
        }
    }
    total
}

/// Whether parsing would take more than `limit` bytes. A short text is not looked at.
pub fn exceeds(json: &[u8], limit: u64) -> bool {
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    json.len() > limit / (COLLECTION_BYTES + 1) && once_parsed(json) > limit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_punctuation_outside_texts_counts() {
        assert_eq!(once_parsed(b"[0,0,0]"), COLLECTION_BYTES + 2 * NODE_BYTES + 7);
        assert_eq!(once_parsed(br#""[\",,""#), 7);
    }
}
