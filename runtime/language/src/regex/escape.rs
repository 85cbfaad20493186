//! What follows a backslash in a Python pattern.

pub(super) enum Escape {
    Literal(char),
    /// Half of a UTF-16 pair, which no text holds.
    Surrogate,
    /// One of `dDsSwW`.
    Class(char),
    /// One of `AbBZ`.
    Anchor(char),
    Group(usize),
}

/// Reads the escape at the start of `rest`. The backslash is already consumed.
pub(super) fn read(rest: &mut &str, in_class: bool) -> Result<Escape, String> {
    let written = *rest;
    let letter = take_char(rest).ok_or("it ends in a backslash")?;
    let code = match letter {
        'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(Escape::Class(letter)),
        'A' | 'b' | 'B' | 'Z' if !in_class => return Ok(Escape::Anchor(letter)),
        '0'..='9' => {
            *rest = written;
            return digits(rest, in_class).ok_or_else(|| format!("`\\{letter}` starts no octal code"));
        }
        'a' => Some(0x07),
        'b' => Some(0x08),
        't' => Some(0x09),
        'n' => Some(0x0a),
        'v' => Some(0x0b),
        'f' => Some(0x0c),
        'r' => Some(0x0d),
        'x' => take_number(rest, 2, 16),
        'u' => take_number(rest, 4, 16),
        'U' => take_number(rest, 8, 16),
        _ => (!letter.is_ascii_alphabetic()).then_some(letter.into()),
    };
    if let Some(0xd800..=0xdfff) = code {
        return Ok(Escape::Surrogate);
    }
    code.and_then(char::from_u32).map(Escape::Literal).ok_or_else(|| format!("`\\{letter}` is a bad escape"))
}

/// Digits are an octal code if they start with 0, are three, or stand in a class; otherwise they name a group.
fn digits(rest: &mut &str, in_class: bool) -> Option<Escape> {
    let count = |radix, most| rest.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
    let (octal, decimal) = (count(8, 3), count(10, 2));
    if in_class || octal == 3 || rest.starts_with('0') {
        return Some(Escape::Literal(u8::try_from(take_number(rest, octal, 8)?).ok()?.into()));
    }
    Some(Escape::Group(take_number(rest, decimal, 10)? as usize))
}

fn take_number(rest: &mut &str, length: usize, radix: u32) -> Option<u32> {
    let (digits, after) = rest.split_at_checked(length)?;
    *rest = after;
    u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

pub(super) fn take_char(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}
