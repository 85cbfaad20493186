//! Finds any of many texts in one pass.
//!
//! Secrets arrive one at a time between searches, so an automaton would be rebuilt for each. Here an addition is one
//! insertion into a sorted map, and a bit filter over the first four bytes spares nearly every position a look-up.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};

use crate::TRUNCATION_MARK;
use crate::spans::Spans;
use crate::unescape::Unescaped;

const ANCHOR: usize = 4;
const FILTER_BITS: u32 = 19;
/// Longer patterns are kept as overlapping pieces, which bounds the work at each position.
const PIECE: usize = 256;
const PIECE_OVERLAP: usize = 16;
const SHORTEST_TRUNCATED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    /// Only whole patterns. If a prefix matched in text that a TCK gets to see, it could guess a secret one character
    /// at a time.
    Whole,
    /// Also the beginning of a pattern, before a truncation mark.
    CutToo,
}

#[derive(Default)]
pub(crate) struct Patterns {
    /// Each piece, and how many patterns have it.
    pieces: BTreeMap<Box<[u8]>, usize>,
    filter: Vec<u64>,
}

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn insert(&mut self, pattern: &str) {
        self.filter.resize((1 << FILTER_BITS) / 64, 0);
        for piece in pieces(pattern) {
            let Some(anchor) = piece.first_chunk() else { continue };
            let (word, bit) = filter_slot(anchor);
            self.filter[word] |= bit;
            *self.pieces.entry(piece.into()).or_default() += 1;
        }
    }

    /// Undoes one `insert`.
    pub fn remove(&mut self, pattern: &str) {
        for piece in pieces(pattern) {
            match self.pieces.get_mut(piece) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(self.pieces.remove(piece)),
            }
        }
    }

    /// Adds the range of every occurrence, escaped or not, overlapping ones included.
    pub fn find(&self, bytes: &[u8], matching: Matching, spans: &mut Spans) {
        if self.is_empty() {
            return;
        }
        self.find_literal(bytes, matching, spans);
        if let Some(view) = Unescaped::of(bytes) {
            let mut found = Spans::new();
            self.find_literal(&view.bytes, matching, &mut found);
            spans.extend(found.iter().map(|span| view.original_position(span.start)..view.original_position(span.end)));
        }
    }

    fn find_literal(&self, bytes: &[u8], matching: Matching, spans: &mut Spans) {
        let mut reached = 0;
        for (start, anchor) in bytes.array_windows().enumerate() {
            if self.may_start(anchor)
                && let Some(length) = self.longest_at(&bytes[start..])
                && start + length > reached
            {
                reached = start + length;
                spans.push(start..reached);
            }
            if anchor == b"...["
                && matching == Matching::CutToo
                && bytes[start..].starts_with(TRUNCATION_MARK.as_bytes())
            {
                spans.extend(self.cut_short(&bytes[..start]).map(|cut| cut..start));
            }
        }
    }

    fn may_start(&self, anchor: &[u8; ANCHOR]) -> bool {
        let (word, bit) = filter_slot(anchor);
        self.filter[word] & bit != 0
    }

    /// The length of the longest piece that `bytes` starts with.
    fn longest_at(&self, mut bytes: &[u8]) -> Option<usize> {
        while bytes.len() >= ANCHOR {
            let (piece, _) = self.pieces.range::<[u8], _>((Unbounded, Included(bytes))).next_back()?;
            let common = piece.iter().zip(bytes).take_while(|(ours, theirs)| ours == theirs).count();
            if common == piece.len() {
                return Some(common);
            }
            bytes = &bytes[..common];
        }
        None
    }

    /// The start of the longest suffix of `bytes` that is a prefix of some piece.
    fn cut_short(&self, bytes: &[u8]) -> Option<usize> {
        (bytes.len().saturating_sub(PIECE)..=bytes.len().checked_sub(SHORTEST_TRUNCATED)?).find(|start| {
            let ending = &bytes[*start..];
            let mut next = self.pieces.range::<[u8], _>((Included(ending), Unbounded));
            next.next().is_some_and(|(piece, _)| piece.starts_with(ending))
        })
    }
}

fn filter_slot(anchor: &[u8; ANCHOR]) -> (usize, u64) {
    let hash = u32::from_le_bytes(*anchor).wrapping_mul(0x9e37_79b1) >> (32 - FILTER_BITS);
    (hash as usize / 64, 1 << (hash % 64))
}

/// Overlapping pieces that cover the pattern. The last starts early enough to be full length, because a short piece
/// could match by chance.
fn pieces(pattern: &str) -> impl Iterator<Item = &[u8]> {
    let last = pattern.len().saturating_sub(PIECE);
    let starts = (0..last).step_by(PIECE - PIECE_OVERLAP).chain([last]);
    starts
        .map(|start| &pattern.as_bytes()[pattern.ceil_char_boundary(start)..pattern.floor_char_boundary(start + PIECE)])
}
