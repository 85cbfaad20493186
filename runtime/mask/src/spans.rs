//! Replaces ranges of text with the mask.

use std::borrow::Cow;
use std::ops::Range;

use crate::MASK;

/// Byte ranges to hide. They may overlap and come in any order.
pub(crate) type Spans = Vec<Range<usize>>;

/// Ranges that overlap become one mask, so that no piece of either secret is left.
pub(crate) fn mask_bytes(bytes: &[u8], spans: Spans) -> Cow<'_, [u8]> {
    if spans.is_empty() {
        return bytes.into();
    }
    let (mut masked, mut done) = (Vec::with_capacity(bytes.len()), 0);
    for span in merged(spans) {
        masked.extend_from_slice(&bytes[done..span.start]);
        masked.extend_from_slice(MASK.as_bytes());
        done = span.end;
    }
    masked.extend_from_slice(&bytes[done..]);
    masked.into()
}

pub(crate) fn mask_text(text: &str, spans: Spans) -> Cow<'_, str> {
    match mask_bytes(text.as_bytes(), spans) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(masked) => String::from_utf8_lossy(&masked).into_owned().into(),
    }
}

/// Whether masking parts of `plain` could give `masked`.
pub fn could_mask(masked: &str, plain: &str) -> bool {
    let Some((head, rest)) = masked.split_once(MASK) else { return masked == plain };
    let (middle, tail) = rest.rsplit_once(MASK).unwrap_or(("", rest));
    let between = plain.strip_prefix(head).and_then(|plain| plain.strip_suffix(tail));
    between.and_then(|plain| middle.split(MASK).try_fold(plain, |left, part| Some(left.split_once(part)?.1))).is_some()
}

/// In order, with those that overlap joined.
pub(crate) fn merged(mut spans: Spans) -> Spans {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        earlier.end = earlier.end.max(if overlaps { later.end } else { 0 });
        overlaps
    });
    spans
}

/// What is left of `spans` outside `hole`.
pub(crate) fn without(spans: Spans, hole: &Range<usize>) -> Spans {
    let around = |span: Range<usize>| [span.start..span.end.min(hole.start), span.start.max(hole.end)..span.end];
    spans.into_iter().flat_map(around).filter(|span| !span.is_empty()).collect()
}
