//! Values under secret names in documents that are held as text: JSON and its kin, XML, multipart forms, and lines
//! such as YAML's or a request's head.
//!
//! Nothing is parsed, because such text may be cut, broken, or quoted inside other text.

use std::ops::Range;

use crate::spans::Spans;

const LONGEST_NAME: usize = 200;
const MOST_UNCLOSED: usize = 16;
const QUOTES: [u8; 2] = *b"\"'";

/// Each text or number that stands under a name which `is_secret`. One pass finds them all.
pub(crate) fn secret_values(text: &str, is_secret: impl Fn(&str) -> bool) -> Spans {
    let mut scanner = Scanner { text, is_secret, found: Spans::new(), has_lines: None, unclosed: 0 };
    let mut at = 0;
    while let Some(skipped) = text.as_bytes()[at..].iter().position(|byte| matches!(byte, b':' | b'=' | b'<')) {
        at += skipped;
        let end = match text.as_bytes()[at] {
            b':' => scanner.member(at).or_else(|| scanner.line(at)),
            b'=' => scanner.form_part(at).or_else(|| scanner.attribute(at)).or_else(|| scanner.line(at)),
            _ => scanner.element(at),
        };
        at = end.unwrap_or_default().clamp(at + 1, text.len());
    }
    // A reference is where a secret comes from, and not one itself.
    scanner.found.retain(|value| !value.is_empty() && !text[value.clone()].starts_with("${{"));
    scanner.found
}

/// Each method looks at one mark in the text, and gives the end of what it has taken.
struct Scanner<'t, F> {
    text: &'t str,
    is_secret: F,
    found: Spans,
    has_lines: Option<bool>,
    /// How many secret elements lacked their end tag. Each costs a search of the whole text.
    unclosed: usize,
}

impl<'t, F: Fn(&str) -> bool> Scanner<'t, F> {
    /// `"name": value`
    fn member(&mut self, colon: usize) -> Option<usize> {
        let before = self.text[..colon].trim_end_matches(' ');
        let quote = before.chars().next_back().filter(|letter| matches!(letter, '"' | '\''))?;
        let (_, name) = self.shortly_before(before.len() - 1).trim_end_matches('\\').rsplit_once(quote)?;
        if !(self.is_secret)(name) {
            return None;
        }
        let start = self.text.len() - self.text[colon + 1..].trim_start().len();
        // An `assertion` is a secret only as text.
        (name != "assertion" || self.quoted(start).is_some()).then(|| self.leaves(start))
    }

    /// Takes the texts and numbers of the value at `at`, at any depth.
    fn leaves(&mut self, mut at: usize) -> usize {
        let mut depth = 0_usize;
        while let Some(byte) = self.text.as_bytes().get(at) {
            if let Some((inside, end)) = self.quoted(at) {
                let is_key = depth > 0 && self.text[end..].trim_start().starts_with(':');
                self.found.extend((!is_key).then_some(inside));
                at = end;
            } else if byte.is_ascii_digit() {
                let length = self.text[at..].bytes().take_while(|it| it.is_ascii_digit() || b".eE+-".contains(it));
                self.found.push(at..at + length.count());
                at = self.found[self.found.len() - 1].end;
            } else if *byte == b'\\' {
                at += self.backslashes(at);
            } else {
                depth = (depth + usize::from(b"[{".contains(byte))).saturating_sub(usize::from(b"]}".contains(byte)));
                at += 1;
            }
            if depth == 0 && *byte != b'-' {
                break;
            }
        }
        at
    }

    /// What is inside the quotes that open at `at`, and where they end. In quoted text, those quotes are escaped too.
    fn quoted(&self, at: usize) -> Option<(Range<usize>, usize)> {
        let (bytes, escapes) = (self.text.as_bytes(), self.backslashes(at));
        let (quote, start) = (*bytes.get(at + escapes).filter(|byte| QUOTES.contains(byte))?, at + escapes + 1);
        let mut run = 0;
        for (position, byte) in bytes.iter().enumerate().skip(start) {
            match *byte {
                b'\n' => return Some((start..position, position)),
                byte if byte == quote && run % (2 * (escapes + 1)) == escapes => {
                    return Some((start..position - escapes, position + 1));
                }
                byte => run = if byte == b'\\' { run + 1 } else { 0 },
            }
        }
        Some((start..bytes.len(), bytes.len()))
    }

    /// `name: value` or `name = value`, as a line among others or inside braces.
    fn line(&mut self, mark: usize) -> Option<usize> {
        let (text, after) = (self.text, &self.text[mark + 1..]);
        if text.as_bytes()[mark] == b':' && !after.starts_with([' ', '\r', '\n']) {
            return None;
        }
        let (name, before) = self.word_before(text[..mark].trim_end_matches(' ').len());
        if !(self.is_secret)(name) {
            return None;
        }
        let (lead, rest) = (before.trim_end_matches([' ', '-']), after.trim_start_matches(' '));
        let in_braces = lead.ends_with(['{', ',']) && before.rfind('{') > before.rfind('}');
        let starts_line = lead.ends_with('\n') || (lead.is_empty() && mark <= LONGEST_NAME);
        if !(in_braces || (starts_line && *self.has_lines.get_or_insert_with(|| text.contains('\n')))) {
            return None;
        }
        let start = text.len() - rest.len();
        if rest.starts_with(['"', '\'', '[', '{']) {
            return Some(self.leaves(start));
        }
        // A form's parameter ends at `&`.
        let is_form = rest.len() == after.len();
        let ends = |letter| letter == '\n' || (in_braces && matches!(letter, ',' | '}')) || (is_form && letter == '&');
        match rest.split(ends).next()?.trim_end() {
            "true" | "false" | "null" => None,
            "" | "|" | "|-" | "|+" | ">" | ">-" | ">+" => Some(self.block(start, before.len() - lead.len())),
            value => Some(self.take(start..start + value.len())),
        }
    }

    /// The lines after the one at `at` that are indented by more than `indent`, or are items of its list.
    fn block(&mut self, at: usize, indent: usize) -> usize {
        let mut lines = self.text[at..].split_inclusive('\n');
        let mut end = at + lines.next().map_or(0, str::len);
        for line in lines {
            let content = line.trim_start_matches([' ', '-']);
            if line.len() - content.len() <= indent {
                break;
            }
            let value = content.split_once(": ").map_or(content, |(_, value)| value);
            let start = end + line.len() - value.len();
            self.found.push(start..start + value.trim_end().len());
            end += line.len();
        }
        end
    }

    /// `name="value"`, or a field such as `name="token" value="value"`.
    fn attribute(&mut self, equals: usize) -> Option<usize> {
        let value =
            Some(self.text[equals + 1..].trim_start_matches(' ')).filter(|it| it.starts_with(['\\', '"', '\'']))?;
        let (name, before) = self.word_before(self.text[..equals].trim_end_matches(' ').len());
        let field = || before.rsplit('<').next()?.rsplit_once("name=")?.1.split(['"', '\'']).nth(1);
        let is_secret = (self.is_secret)(name) || (name == "value" && field().is_some_and(&self.is_secret));
        let (inside, _) = is_secret.then(|| self.quoted(self.text.len() - value.len()))??;
        Some(self.take(inside))
    }

    /// `form-data; name="name"`, with the value after a blank line.
    fn form_part(&mut self, equals: usize) -> Option<usize> {
        self.text[..equals].strip_suffix("name")?.trim_end_matches(' ').strip_suffix("form-data;")?;
        let rest = &self.text[equals + 1..];
        let name = rest[..rest.floor_char_boundary(LONGEST_NAME)].split([';', '\r', '\n']).next()?;
        if !(self.is_secret)(name.trim_matches('"')) {
            return None;
        }
        let mut lines = rest.split_inclusive('\n');
        let head: usize = lines.by_ref().take_while(|line| !line.trim().is_empty()).map(str::len).sum();
        let value = rest[head..].trim_start();
        let start = self.text.len() - value.len();
        Some(self.take(start..start + value.split("\n--").next()?.trim_end().len()))
    }

    /// `<name>value</name>`, with the texts of any elements inside it.
    fn element(&mut self, open: usize) -> Option<usize> {
        let rest = &self.text[open + 1..];
        let name = rest.split(|letter| !is_in_a_name(letter)).next().filter(|name| (self.is_secret)(name))?;
        let (tag, _) = rest[..rest.floor_char_boundary(2 * LONGEST_NAME)].split_once('>')?;
        let mut at = open + tag.len() + 2;
        // Without its end tag this is prose, as in `--var <token> is missing`.
        let length = (!tag.ends_with('/') && self.unclosed < MOST_UNCLOSED)
            .then(|| self.text[at..].find(&format!("</{name}")))?;
        self.unclosed += usize::from(length.is_none());
        let end = at + length?;
        while at < end {
            let content = self.text[at..end].trim_start();
            let (content, close) = match content.strip_prefix("<![CDATA[") {
                Some(data) => (data, "]]>"),
                None if content.starts_with('<') => (content, ">"),
                None => (content, "<"),
            };
            let (start, value) = (end - content.len(), content.split(close).next()?);
            self.found.extend((close != ">").then(|| start..start + value.trim_end().len()));
            at = start + value.len() + if close == "<" { 0 } else { close.len() };
        }
        Some(end)
    }

    fn take(&mut self, value: Range<usize>) -> usize {
        self.found.push(value.clone());
        value.end
    }

    fn backslashes(&self, at: usize) -> usize {
        self.text.as_bytes()[at..].iter().take_while(|byte| **byte == b'\\').count()
    }

    fn shortly_before(&self, at: usize) -> &'t str {
        &self.text[self.text.ceil_char_boundary(at.saturating_sub(LONGEST_NAME))..at]
    }

    /// The name that ends at `at`, and what comes shortly before it.
    fn word_before(&self, at: usize) -> (&'t str, &'t str) {
        let text = self.shortly_before(at);
        let before = text.trim_end_matches(is_in_a_name);
        (&text[before.len()..], before)
    }
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.' | ':')
}
