//! Patterns that were written for UTF-16, where a character past U+FFFF is a high and a low surrogate.

use std::ops::RangeInclusive;

const HIGH: RangeInclusive<u32> = 0xd800..=0xdbff;
const LOW: RangeInclusive<u32> = 0xdc00..=0xdfff;

/// Reads a high and a low half, each an escape or a class of them, and gives the class of the characters that they spell.
pub(super) fn read_pairs(rest: &mut &str) -> Option<String> {
    let mut after = *rest;
    let (highs, lows) = (half(&mut after, &HIGH)?, half(&mut after, &LOW)?);
    let mut ranges: Vec<(u32, u32)> = Vec::new();
    for high in HIGH.filter(|unit| highs.iter().any(|range| range.contains(unit))) {
        for low in &lows {
            let (first, last) = (code(high, *low.start()), code(high, *low.end()));
            match ranges.last_mut().filter(|(_, end)| *end + 1 == first) {
                Some((_, end)) => *end = last,
                None => ranges.push((first, last)),
            }
        }
    }
    *rest = after;
    Some(format!(
        "[{}]",
        ranges.iter().map(|(first, last)| format!(r"\x{{{first:x}}}-\x{{{last:x}}}")).collect::<String>()
    ))
}

/// Reads two escapes that spell one character.
pub(super) fn read_pair(rest: &mut &str) -> Option<char> {
    let mut after = *rest;
    let letter = char::from_u32(code(unit(&mut after, &HIGH)?, unit(&mut after, &LOW)?))?;
    *rest = after;
    Some(letter)
}

fn half(rest: &mut &str, allowed: &RangeInclusive<u32>) -> Option<Vec<RangeInclusive<u32>>> {
    /// Real patterns have one or two, and each low one is written out for every high surrogate.
    const MOST_RANGES: usize = 16;
    let Some(members) = rest.strip_prefix('[') else { return unit(rest, allowed).map(|unit| vec![unit..=unit]) };
    *rest = members;
    let mut ranges = Vec::new();
    while ranges.len() < MOST_RANGES {
        let first = unit(rest, allowed)?;
        let is_range = rest.strip_prefix('-').map(|after| *rest = after).is_some();
        ranges.push(first..=if is_range { unit(rest, &(first..=*allowed.end()))? } else { first });
        if let Some(after) = rest.strip_prefix(']') {
            *rest = after;
            return Some(ranges);
        }
    }
    None
}

fn unit(rest: &mut &str, allowed: &RangeInclusive<u32>) -> Option<u32> {
    let (digits, after) = rest.strip_prefix(r"\u")?.split_at_checked(4)?;
    *rest = after;
    u32::from_str_radix(digits, 16).ok().filter(|unit| allowed.contains(unit))
}

fn code(high: u32, low: u32) -> u32 {
    0x10000 + ((high - HIGH.start()) << 10) + (low - LOW.start())
}
