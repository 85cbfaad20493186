//! A view of bytes with their percent, backslash and HTML escapes undone.
//!
//! Encoders disagree on which characters they escape, so no list of spellings is complete. Searching this view finds
//! any mix of them.

/// The unescaped bytes, and the way back to positions in the original.
pub(crate) struct Unescaped {
    pub bytes: Vec<u8>,
    /// Where each escape ends: here, and in the original.
    escape_ends: Vec<(usize, usize)>,
}

impl Unescaped {
    /// `None` if there is nothing to undo.
    pub fn of(original: &[u8]) -> Option<Self> {
        let mut view = Self { bytes: Vec::new(), escape_ends: Vec::new() };
        let (mut copied, mut at) = (0, 0);
        while let Some(skipped) = original[at..].iter().position(|byte| matches!(byte, b'%' | b'\\' | b'&')) {
            at += skipped;
            let Some((meaning, length)) = escape(&original[at..]) else {
                at += 1;
                continue;
            };
            view.bytes.extend_from_slice(&original[copied..at]);
            match meaning {
                Meaning::Byte(byte) => view.bytes.push(byte),
                Meaning::Char(letter) => view.bytes.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            at += length;
            copied = at;
            view.escape_ends.push((view.bytes.len(), at));
        }
        if view.escape_ends.is_empty() {
            return None;
        }
        view.bytes.extend_from_slice(&original[copied..]);
        Some(view)
    }

    /// `changed`, which has the length of this view, escaped where and how the `original` is.
    pub fn escape_likewise(&self, original: &str, changed: &str) -> String {
        let (mut escaped, mut at) = (String::with_capacity(original.len()), 0);
        for letter in changed.chars() {
            let (old, new) = (at..at + letter.len_utf8(), letter.to_string());
            let written = original.get(self.original_position(old.start)..self.original_position(old.end));
            match written.unwrap_or_default() {
                written if self.bytes.get(old.clone()) == Some(new.as_bytes()) => escaped += written,
                _ if letter.is_ascii_alphanumeric() => escaped.push(letter),
                written if written.starts_with('%') => escaped.extend(new.bytes().map(|byte| format!("%{byte:02X}"))),
                written if written.starts_with('&') => escaped += &format!("&#{};", u32::from(letter)),
                written if written.starts_with('\\') => {
                    escaped.extend(new.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
                }
                _ => escaped.push(letter),
            }
            at = old.end;
        }
        escaped
    }

    pub fn original_position(&self, position: usize) -> usize {
        let passed = self.escape_ends.partition_point(|(end, _)| *end <= position);
        self.escape_ends[..passed].last().map_or(position, |(end, original_end)| original_end + position - end)
    }
}

enum Meaning {
    Byte(u8),
    Char(char),
}

/// What the escape at the start of `bytes` means, and its length.
fn escape(bytes: &[u8]) -> Option<(Meaning, usize)> {
    let (code, length) = match bytes {
        [b'%', ..] => return Some((Meaning::Byte(u8::try_from(number(bytes.get(1..3)?, 16)?).ok()?), 3)),
        [b'\\', b'u', ..] => utf16_escape(bytes)?,
        [b'\\', b'x', ..] => (number(bytes.get(2..4)?, 16)?, 4),
        [b'\\', letter, ..] => (u32::from(short_escape(*letter)?), 2),
        _ => entity(bytes)?,
    };
    Some((Meaning::Char(char::from_u32(code)?), length))
}

fn short_escape(letter: u8) -> Option<u8> {
    match letter {
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'b' => Some(0x08),
        b'f' => Some(0x0c),
        b'\\' | b'/' | b'"' | b'\'' => Some(letter),
        _ => None,
    }
}

fn utf16_escape(bytes: &[u8]) -> Option<(u32, usize)> {
    let unit = |at: usize| u16::try_from(number(bytes.get(at..at + 6)?.strip_prefix(b"\\u")?, 16)?).ok();
    let letter = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok()?;
    Some((letter.into(), 6 * letter.len_utf16()))
}

fn entity(bytes: &[u8]) -> Option<(u32, usize)> {
    let end = bytes.iter().take("&#x10FFFF;".len()).position(|byte| *byte == b';')?;
    let code = match &bytes[1..end] {
        b"amp" => '&'.into(),
        b"lt" => '<'.into(),
        b"gt" => '>'.into(),
        b"quot" => '"'.into(),
        b"apos" => '\''.into(),
        [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
        [b'#', digits @ ..] => number(digits, 10)?,
        _ => return None,
    };
    Some((code, end + 1))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0, |value, digit| Some(value * radix + char::from(*digit).to_digit(radix)?))
}
