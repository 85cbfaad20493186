//! Decides which names of members, parameters and headers mark a secret. The host and steps share it, because what the
//! host masks and what a step seals must agree.

const QUESTIONS: [&str; 6] = ["has", "is", "use", "uses", "require", "requires"];
const WHOLE_NAMES: [&str; 8] = ["authcode", "authkey", "bearer", "codeverifier", "cookie", "jwt", "pwd", "setcookie"];
const ASSERTION: &str = "assertion";
const PARTS: [&str; 9] =
    ["password", "passwd", "secret", "token", "apikey", "credential", "privatekey", "authorization", "subscriptionkey"];
/// Endings of names that describe a credential and do not hold one.
const DESCRIPTIONS: [&str; 24] = [
    "type",
    "types",
    "url",
    "urls",
    "uri",
    "endpoint",
    "header",
    "headers",
    "id",
    "ids",
    "name",
    "names",
    "path",
    "hint",
    "method",
    "expiresin",
    "expiresat",
    "expiry",
    "ttl",
    "length",
    "count",
    "format",
    "fields",
    "params",
];
const HEADER_PARTS: [&str; 6] = ["token", "secret", "key", "auth", "cookie", "session"];
const PUBLIC_HEADERS: [&str; 6] = [
    "www-authenticate",
    "proxy-authenticate",
    "access-control-allow-credentials",
    "access-control-allow-headers",
    "access-control-expose-headers",
    "access-control-request-headers",
];

/// The member of an output that holds the headers of a call to a mock. Records mask it as they mask headers.
pub const INBOUND_HEADERS: &str = "request_headers";

/// Whether text under `name` is a secret, by the name alone.
pub fn is_secret_name(name: &str) -> bool {
    announces_secret(name, true)
}

/// Whether a value under `name` is a secret. A bare `assertion` is one only if it `holds_text`: as an object it is a
/// check.
pub fn announces_secret(name: &str, holds_text: bool) -> bool {
    if !has_the_letters(name) {
        return false;
    }
    let local = local_part(name);
    if is_question(local) {
        return false;
    }
    let word: String = folded(local).collect();
    WHOLE_NAMES.contains(&word.as_str())
        || (word.ends_with(ASSERTION) && (holds_text || word != ASSERTION))
        || (PARTS.iter().any(|part| word.contains(part)) && !DESCRIPTIONS.iter().any(|end| word.ends_with(end)))
}

/// Whether `name` is secret only by its sound: a verifiable credential and its parts are statements, and open no door.
pub fn names_a_statement(name: &str) -> bool {
    let word: String = folded(name).collect();
    ["verifiablecredential", "credentialsubject", "credentialstatus", "credentialschema"]
        .iter()
        .any(|it| word.starts_with(it))
}

/// Whether an HTTP header is secret by its name. More names count as secret in headers than elsewhere.
pub fn announces_secret_header(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    !PUBLIC_HEADERS.contains(&lower.as_str())
        && (HEADER_PARTS.iter().any(|part| lower.contains(part)) || is_secret_name(name))
}

/// The name as it is compared: its last part, in lower case, without `-` and `_`.
pub fn folded(name: &str) -> impl Iterator<Item = char> {
    local_part(name).chars().filter(|letter| !matches!(letter, '-' | '_')).map(|letter| letter.to_ascii_lowercase())
}

fn local_part(name: &str) -> &str {
    name.rsplit(['/', '#', ':', '.']).next().unwrap_or(name)
}

fn is_question(name: &str) -> bool {
    let mut rests = QUESTIONS.iter().filter_map(|verb| name.strip_prefix(verb));
    rests.any(|rest| rest.starts_with(|next: char| matches!(next, '_' | '-' | 'A'..='Z')))
}

/// Whether `name` has all the letters of some secret word. This rules out nearly every key of a large document without
/// a substring search.
fn has_the_letters(name: &str) -> bool {
    const WHOLE_NAME_LETTERS: [u32; WHOLE_NAMES.len()] = letters_of_each(WHOLE_NAMES);
    const PART_LETTERS: [u32; PARTS.len()] = letters_of_each(PARTS);
    let present = letters(name);
    WHOLE_NAME_LETTERS
        .iter()
        .chain(&PART_LETTERS)
        .chain(&[const { letters(ASSERTION) }])
        .any(|word| word & !present == 0)
}

const fn letters(word: &str) -> u32 {
    let (mut set, mut rest) = (0, word.as_bytes());
    while let [letter, tail @ ..] = rest {
        set |= 1 << (*letter % 32);
        rest = tail;
    }
    set
}

const fn letters_of_each<const N: usize>(words: [&str; N]) -> [u32; N] {
    let (mut sets, mut index) = ([0; N], 0);
    while index < N {
        sets[index] = letters(words[index]);
        index += 1;
    }
    sets
}
