//! Rewrites a Python pattern so that the engine reads it as Python would.
//!
//! Anchors, classes and flags differ between the two, and the engine has syntax that to Python is plain text.

use super::escape::{self, Escape, take_char};
use super::surrogates;

const ASCII_BOUNDARY: &str = "(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))";
/// A few bytes of surrogates can stand for thousands of ranges.
const MOST_PAIR_BYTES: usize = 64 << 10;
const NOTHING: &str = r"[^\x00-\x{10ffff}]";

pub(super) fn translate(pattern: &str, ascii_text: bool) -> Result<String, String> {
    let mut translator = Translator { rest: pattern, ascii_text, ..Translator::default() };
    let mut pair_bytes_left = MOST_PAIR_BYTES;
    loop {
        if let Some(class) = surrogates::read_pairs(&mut translator.rest) {
            pair_bytes_left = pair_bytes_left.checked_sub(class.len()).ok_or("its surrogate pairs are too many")?;
            translator.out += &class;
            continue;
        }
        let Some(letter) = take_char(&mut translator.rest) else { break };
        translator.item(letter)?;
    }
    if translator.outer_flags.is_empty() { Ok(translator.out) } else { Err("a `(` is never closed".to_owned()) }
}

/// The flags that the translation itself must honour.
#[derive(Clone, Copy, Default)]
struct Flags {
    ascii: bool,
    multiline: bool,
    verbose: bool,
}

#[derive(Default)]
struct Translator<'p> {
    rest: &'p str,
    out: String,
    ascii_text: bool,
    flags: Flags,
    /// The flags to restore as each open group ends.
    outer_flags: Vec<Flags>,
    /// The name of each capturing group. The engine gets only numbers, because it refuses a mix of names and numbers.
    groups: Vec<Option<&'p str>>,
}

impl<'p> Translator<'p> {
    fn item(&mut self, letter: char) -> Result<(), String> {
        match letter {
            ' ' | '\t'..='\r' if self.flags.verbose => {}
            '#' if self.flags.verbose => self.rest = self.rest.split_once('\n').map_or("", |(_, after)| after),
            '\\' => {
                let escape = escape::read(&mut self.rest, false)?;
                self.escape(escape);
            }
            '[' => self.class()?,
            '(' => self.group()?,
            ')' => {
                self.flags = self.outer_flags.pop().ok_or("a `)` closes nothing")?;
                self.out.push(')');
            }
            '{' => self.count(),
            '$' if !self.flags.multiline => {
                // At the end of the pattern the newline can be consumed. That avoids a look-ahead, which would need the
                // backtracking engine.
                self.out += if self.rest.is_empty() { r"\n?\z" } else { r"(?=\n?\z)" };
            }
            '$' | '^' | '.' | '|' | '*' | '+' | '?' => self.out.push(letter),
            _ => self.literal(letter),
        }
        Ok(())
    }

    fn literal(&mut self, letter: char) {
        if letter.is_ascii() && !letter.is_ascii_alphanumeric() {
            self.out += &format!(r"\x{:02x}", u32::from(letter));
        } else {
            self.out.push(letter);
        }
    }

    fn escape(&mut self, escape: Escape) {
        match escape {
            Escape::Literal(letter) => self.literal(letter),
            Escape::Surrogate => self.out += NOTHING,
            Escape::Class(name) => self.named_class(name),
            Escape::Anchor('Z') => self.out += r"\z",
            Escape::Anchor('b') if self.flags.ascii => self.out += ASCII_BOUNDARY,
            Escape::Anchor('B') if self.flags.ascii => self.out += &format!("(?!{ASCII_BOUNDARY})"),
            Escape::Anchor(name) => self.out.extend(['\\', name]),
            Escape::Group(number) => self.out += &format!(r"(?:\{number})"),
        }
    }

    fn named_class(&mut self, name: char) {
        let members = match (name.to_ascii_lowercase(), self.flags.ascii || self.ascii_text) {
            ('d', true) => "0-9",
            ('d', false) => r"\d",
            ('w', true) => "0-9A-Za-z_",
            ('w', false) => r"\p{L}\p{N}_",
            _ if self.flags.ascii => r"\x09-\x0d\x20",
            _ => r"\s\x1c-\x1f",
        };
        self.out.extend(["[", if name.is_ascii_uppercase() { "^" } else { "" }, members, "]"]);
    }

    /// Inside brackets Python knows no nested class and no set operator.
    fn class(&mut self) -> Result<(), String> {
        self.out += if take(&mut self.rest, "^") { "[^" } else { "[" };
        loop {
            let first = self.class_member(true)?;
            if !self.rest.starts_with("-]") && take(&mut self.rest, "-") {
                let last = self.class_member(!matches!(first, Escape::Surrogate))?;
                self.range(first, last);
            } else {
                self.escape(first);
            }
            if take(&mut self.rest, "]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn class_member(&mut self, may_be_pair: bool) -> Result<Escape, String> {
        if let Some(letter) = may_be_pair.then(|| surrogates::read_pair(&mut self.rest)).flatten() {
            return Ok(Escape::Literal(letter));
        }
        match take_char(&mut self.rest).ok_or("a `[` is never closed")? {
            '\\' => escape::read(&mut self.rest, true),
            letter => Ok(Escape::Literal(letter)),
        }
    }

    /// Writes a range of a class, leaving out the UTF-16 surrogates.
    fn range(&mut self, first: Escape, last: Escape) {
        let (first, last) = match (first, last) {
            (Escape::Surrogate, Escape::Surrogate) => return self.escape(Escape::Surrogate),
            (Escape::Surrogate, last) => (Escape::Literal('\u{e000}'), last),
            (first, Escape::Surrogate) => (first, Escape::Literal('\u{d7ff}')),
            ends => ends,
        };
        self.escape(first);
        self.out.push('-');
        self.escape(last);
    }

    /// `{m,n}` may lack either bound. A brace that starts no count is text.
    fn count(&mut self) {
        let after = self.rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ',');
        let bounds = &self.rest[..self.rest.len() - after.len()];
        match after.strip_prefix('}') {
            Some(after) if !bounds.is_empty() && bounds.matches(',').count() <= 1 => {
                self.out.extend(["{", if bounds.starts_with(',') { "0" } else { "" }, bounds, "}"]);
                self.rest = after;
            }
            _ => self.literal('{'),
        }
    }

    fn group(&mut self) -> Result<(), String> {
        if take(&mut self.rest, "?#") {
            return self.until(')').map(drop);
        }
        if take(&mut self.rest, "?P=") {
            let number = self.group_number()?;
            self.out += &format!(r"(?:\{number})");
            return Ok(());
        }
        self.outer_flags.push(self.flags);
        if let Some(kind) = ["?:", "?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| take(&mut self.rest, kind)) {
            self.out.extend(["(", kind]);
        } else if take(&mut self.rest, "?(") {
            let number = self.group_number()?;
            self.out += &format!("(?({number})");
        } else if !self.rest.starts_with("?P<") && take(&mut self.rest, "?") {
            self.inline_flags()?;
        } else {
            let name = take(&mut self.rest, "?P<").then(|| self.until('>')).transpose()?;
            self.groups.push(name);
            self.out.push('(');
        }
        Ok(())
    }

    /// Translates `(?flags)` or `(?flags-flags:`. The `(?` is already consumed.
    fn inline_flags(&mut self) -> Result<(), String> {
        let (mut on, mut kept) = (true, String::new());
        let end = loop {
            match take_char(&mut self.rest) {
                Some(end @ (':' | ')')) => break end,
                Some('-') => on = false,
                Some('a') => self.flags.ascii = true,
                Some('u') => self.flags.ascii = false,
                Some('x') => self.flags.verbose = on,
                Some(flag @ ('i' | 'm' | 's')) => {
                    self.flags.multiline = if flag == 'm' { on } else { self.flags.multiline };
                    kept += &format!("(?{}{flag})", if on { "" } else { "-" });
                }
                _ => return Err("`(?` starts no known kind of group; a named one is `(?P<name>…)`".to_owned()),
            }
        };
        if end == ':' {
            self.out += "(?:";
        } else {
            self.outer_flags.pop();
        }
        self.out += &kept;
        Ok(())
    }

    fn group_number(&mut self) -> Result<usize, String> {
        let name = self.until(')')?;
        let named = self.groups.iter().position(|group| *group == Some(name)).map(|index| index + 1);
        named.or_else(|| name.parse().ok()).ok_or_else(|| format!("no group is named `{name}`"))
    }

    fn until(&mut self, end: char) -> Result<&'p str, String> {
        let (before, after) = self.rest.split_once(end).ok_or_else(|| format!("a `{end}` is missing"))?;
        self.rest = after;
        Ok(before)
    }
}

fn take(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}
