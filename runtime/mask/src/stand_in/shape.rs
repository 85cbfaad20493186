//! What a stand-in keeps of its secret: a scheme, a JWT's claims, an origin, and the encoding of other secrets in it.

use std::net::Ipv4Addr;
use std::ops::Range;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::{DEEPEST, StandIns, json, spells};
use crate::spans::{Spans, merged};
use crate::unescape::Unescaped;
use crate::urls;

const SCHEMES: [&str; 7] = ["apikey", "basic", "bearer", "digest", "dpop", "negotiate", "token"];
/// A longer secret is found by its pieces, which cannot be told from secrets inside it.
const LONGEST_COMPOSED: usize = 256;
/// A window on base64 takes in up to this many bytes on either side of a secret.
const NEIGHBOURS: usize = 2;

const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
const BASE64_URL: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// What a system may repeat of a credential by itself: a token without its scheme, the pair or the password in `Basic`,
/// the path of a URL, or a value in a connection string.
pub(super) fn parts_of(credential: &str) -> Vec<String> {
    let mut parts: Vec<String> = credential.split(';').filter_map(pair).map(|(_, value)| value.to_owned()).collect();
    if let Some((_, token)) = with_scheme(credential) {
        let pair = BASE64.decode(token.trim_end_matches('=')).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let password = pair.as_ref().and_then(|pair| Some(pair.split_once(':')?.1.to_owned()));
        parts.extend([Some(token.to_owned()), password.as_ref().and(pair), password].into_iter().flatten());
    }
    parts.extend(urls::origin(credential).map(|[_, host]| credential[host.end..].trim_start_matches('/').to_owned()));
    parts
}

fn with_scheme(secret: &str) -> Option<(&str, &str)> {
    secret.split_once(' ').filter(|(scheme, _)| SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme)))
}

fn pair(text: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        (1..=32).contains(&name.len())
            && name.trim_start().chars().all(|it| it.is_ascii_alphabetic() || "_-.".contains(it))
    };
    text.split_once('=').filter(|(name, value)| is_name(name) && !value.trim_start_matches('=').is_empty())
}

impl StandIns {
    /// An operator's secret that the kit happens to spell out gets a stand-in only where it `is_marked` as a secret.
    pub(super) fn of_secret(&mut self, secret: &str, is_marked: bool) -> String {
        if !(is_marked && self.is_operators(secret)) && self.travels(secret) {
            return secret.to_owned();
        }
        let shaped = (self.depth < DEEPEST).then(|| {
            self.deeper(|own| {
                (own.escaped(secret, is_marked))
                    .or_else(|| own.with_scheme(secret, is_marked))
                    .or_else(|| own.jwt(secret))
                    .or_else(|| json::is_document(secret).then(|| own.document(secret, true)))
                    .or_else(|| own.url(secret))
                    .or_else(|| own.encoded(secret))
                    .or_else(|| own.pairs(secret))
                    .or_else(|| own.composed(secret))
            })
        });
        shaped.flatten().unwrap_or_else(|| self.words.replace_all(secret))
    }

    fn escaped(&mut self, secret: &str, is_marked: bool) -> Option<String> {
        let view = Unescaped::of(secret.as_bytes())?;
        let plain = str::from_utf8(&view.bytes).ok()?;
        if self.secrets.contains_key(secret) && !self.secrets.contains_key(plain) {
            return None;
        }
        let stand_in = Some(self.of_secret(plain, is_marked)).filter(|stand_in| stand_in.len() == plain.len())?;
        Some(view.escape_likewise(secret, &stand_in))
    }

    fn with_scheme(&mut self, secret: &str, is_marked: bool) -> Option<String> {
        with_scheme(secret).map(|(scheme, credential)| format!("{scheme} {}", self.of_secret(credential, is_marked)))
    }

    fn jwt(&mut self, secret: &str) -> Option<String> {
        let [header, claims, signature] = secret.splitn(4, '.').collect::<Vec<_>>().try_into().ok()?;
        let document = |part| String::from_utf8(BASE64_URL.decode(part).ok()?).ok().filter(|it| json::is_document(it));
        let (header, claims, signature) = (document(header)?, document(claims)?, BASE64_URL.decode(signature).ok()?);
        // With no signature, the claims are the whole credential.
        let claims = self.document(&claims, signature.is_empty());
        let parts = [self.document(&header, false).into_bytes(), claims.into_bytes(), self.words.bytes_for(&signature)];
        Some(parts.map(|part| BASE64_URL.encode(part)).join("."))
    }

    /// Records show the origin of every address but the operator's.
    fn url(&mut self, secret: &str) -> Option<String> {
        let [scheme, host] = urls::origin(secret)?;
        let with_port = secret[host.clone()].rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
        let (name, port) = with_port.unwrap_or((&secret[host.clone()], ""));
        let name = match self.masker.url(secret).contains(name) && !self.holds_secret(name) {
            true => name.to_owned(),
            // Random digits would make no address.
            false if name.parse::<Ipv4Addr>().is_ok() || name.starts_with('[') => "stand-in.invalid".to_owned(),
            false => self.words.replace(name),
        };
        let port = &secret[host.end - port.len() - usize::from(!port.is_empty())..host.end];
        let [user, rest] = [&secret[scheme.end..host.start], &secret[host.end..]].map(|part| self.beside(part, 1));
        Some([&secret[scheme], &user, &name, port, &rest].concat())
    }

    /// Hex or base64 of a text that holds a secret.
    fn encoded(&mut self, secret: &str) -> Option<String> {
        if let Some(replaced) = hex::decode(secret).ok().and_then(|bytes| self.decoded(bytes, 0)) {
            let is_upper_case = secret.contains(|it: char| it.is_ascii_uppercase());
            return Some(if is_upper_case { hex::encode_upper(replaced) } else { hex::encode(replaced) });
        }
        let digits = secret.trim_end_matches('=');
        Some(self.base64(digits, 0)? + &secret[digits.len()..])
    }

    /// The stand-in for the whole groups of base64 around `span`, if they hold a secret.
    pub(super) fn within_base64(&mut self, text: &str, span: Range<usize>) -> Option<(Range<usize>, String)> {
        let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
        let last = span.start + text[span.clone()].trim_end_matches('=').len();
        let after = text.as_bytes()[last..].iter().take(3).take_while(is_digit).count();
        [0, 2, 3].into_iter().find_map(|before| {
            let start = span.start.checked_sub(before)?;
            let end = (start + (last - start).next_multiple_of(4)).min(last + after);
            let replaced = self.base64(text.get(start..end)?, NEIGHBOURS)?;
            Some((start..end.max(span.end), replaced + text.get(end..span.end).unwrap_or_default()))
        })
    }

    fn base64(&mut self, digits: &str, neighbours: usize) -> Option<String> {
        let alphabet = if digits.contains(['-', '_']) { BASE64_URL } else { BASE64 };
        Some(alphabet.encode(self.decoded(alphabet.decode(digits).ok()?, neighbours)?))
    }

    fn decoded(&mut self, bytes: Vec<u8>, neighbours: usize) -> Option<String> {
        let text = String::from_utf8(bytes).ok()?;
        let spans = self.known_in(&text);
        (!spans.is_empty() && self.depth < DEEPEST).then(|| self.deeper(|own| own.around(&text, spans, neighbours)))
    }

    /// Cookies, or a connection string. A password may look like one, so its names stay only if the kit knows them.
    fn pairs(&mut self, secret: &str) -> Option<String> {
        let names_stay = !self.is_operators(secret);
        let pairs: Vec<_> = secret.split(';').map(pair).collect::<Option<_>>()?;
        let replace = |(name, value): (&str, &str)| {
            let stays = names_stay && value.len() >= name.len();
            format!("{}={}", if stays { name.to_owned() } else { self.beside(name, 0) }, self.of_secret(value, true))
        };
        Some(pairs.into_iter().map(replace).collect::<Vec<_>>().join(";"))
    }

    /// A secret that was put together from other secrets and plain text.
    fn composed(&mut self, secret: &str) -> Option<String> {
        let second = secret.chars().next().filter(|_| secret.len() <= LONGEST_COMPOSED)?.len_utf8();
        let mut spans = self.known_in(&secret[..secret.floor_char_boundary(secret.len() - 1)]);
        spans.extend(self.known_in(&secret[second..]).into_iter().map(|it| it.start + second..it.end + second));
        let spans = merged(spans);
        spans.first().is_some_and(|span| span.len() < secret.len()).then(|| self.around(secret, spans, 0))
    }

    fn around(&mut self, text: &str, secrets: Spans, neighbours: usize) -> String {
        let (mut replaced, mut done) = (String::new(), 0);
        for span in secrets {
            replaced += &self.beside(&text[done..span.start], neighbours);
            replaced += &self.of_secret(&text[span.clone()], true);
            done = span.end;
        }
        replaced + &self.beside(&text[done..], neighbours)
    }

    /// A part of a secret that is none itself. It stays only if it is known anyway, or has at most `harmless` bytes.
    fn beside(&mut self, part: &str, harmless: usize) -> String {
        let core = part.trim_matches(|it: char| !it.is_alphanumeric());
        let is_known = || spells(&self.kit_text, core) || spells(&self.plain_inputs, core);
        if part.len() <= harmless || (is_known() && !self.holds_secret(part)) {
            return part.to_owned();
        }
        self.words.replace(part)
    }
}
