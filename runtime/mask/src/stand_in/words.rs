//! Replaces each word of a secret by a random one of the same length and the same kinds of characters.
//!
//! The marks between words stay, so that a stand-in needs the same escapes as its secret.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use serde_json::Number;

const MARKS: &str = "-_.:/=+,;&?#\"'{}[]<>\\%|~*`";
const DIGITS: &str = "0123456789";
const LOWER_CASE: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER_CASE: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Signs that mean nothing in JSON, a header or any part of a URL.
const SIGNS: &str = "!$()";
/// Letters by the length of their UTF-8, from two bytes.
const WIDE_LETTERS: [&str; 3] =
    ["àáâãäåçèéêëìíîïñòóôõöùúûü", "あいうえおかきくけこさしすせそたちつてと", "𝐚𝐛𝐜𝐝𝐞𝐟𝐠𝐡𝐢𝐣𝐤𝐥𝐦𝐧𝐨𝐩"];
/// Two longer words do not get the same stand-in by chance.
const LONGEST_REMEMBERED: usize = 12;
const MOST_REMEMBERED: usize = 100_000;
const ATTEMPTS: u32 = 1000;
const UUID_LENGTH: usize = 36;
/// Where a UUID has its version and its variant.
const UUID_KIND: [usize; 2] = [14, 19];

#[derive(Default)]
pub(super) struct Words {
    /// A secret random key, which is never stored.
    key: RandomState,
    short: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Words {
    /// As `replace`. A secret that is nothing but marks gets letters.
    pub fn replace_all(&mut self, secret: &str) -> String {
        if secret.chars().any(is_in_a_word) || secret.trim().is_empty() {
            return self.replace(secret);
        }
        (0..secret.len()).map(|position| self.pick(LOWER_CASE, (secret, 0, position))).collect()
    }

    pub fn replace(&mut self, text: &str) -> String {
        let is_number = text.len() < 100 && text.parse::<Number>().is_ok();
        let is_in_a_word = |letter: char| if is_number { letter.is_ascii_digit() } else { is_in_a_word(letter) };
        let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(start) = rest.find(is_in_a_word) {
            replaced += &rest[..start];
            rest = &rest[start..];
            let uuid = rest.get(..UUID_LENGTH).filter(|start| is_uuid(start));
            let word = uuid.unwrap_or_else(|| rest.split(|it| !is_in_a_word(it)).next().unwrap_or(rest));
            replaced += &self.word(word, uuid.is_some());
            rest = &rest[word.len()..];
        }
        replaced + rest
    }

    /// As many random bytes.
    pub fn bytes_for(&self, secret: &[u8]) -> Vec<u8> {
        let seed = self.key.hash_one(secret);
        (0..secret.len()).map(|position| self.key.hash_one((seed, position)) as u8).collect()
    }

    /// Different words get different stand-ins, so that two tokens which differ in one digit still differ.
    fn word(&mut self, word: &str, is_uuid: bool) -> String {
        if word.len() > LONGEST_REMEMBERED {
            return self.candidate(word, 0, is_uuid);
        }
        if let Some(known) = self.short.get(word) {
            return known.clone();
        }
        let mut candidates = (0..ATTEMPTS).map(|attempt| self.candidate(word, attempt, false));
        // To rule out a shorter word itself would say something about it.
        let free = candidates.find(|it| !self.taken.contains(it) && (word.len() < 3 || it != word));
        let stand_in = free.unwrap_or_else(|| self.candidate(word, ATTEMPTS, false));
        if self.short.len() < MOST_REMEMBERED {
            self.taken.insert(stand_in.clone());
            self.short.insert(word.to_owned(), stand_in.clone());
        }
        stand_in
    }

    fn candidate(&self, word: &str, attempt: u32, is_uuid: bool) -> String {
        let is_hex = is_uuid || (word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let (letters, seed) = (if is_hex { 6 } else { LOWER_CASE.len() }, self.key.hash_one(word));
        let replace = |(position, letter): (usize, char)| {
            let alphabet = match letter {
                _ if is_uuid && (letter == '-' || UUID_KIND.contains(&position)) => return letter,
                // A number must not gain a zero in front.
                '0' if position == 0 => return letter,
                '1'..='9' if position == 0 => &DIGITS[1..],
                '0'..='9' => DIGITS,
                'a'..='z' => &LOWER_CASE[..letters],
                'A'..='Z' => &UPPER_CASE[..letters],
                _ if letter.is_ascii() => SIGNS,
                _ => WIDE_LETTERS[letter.len_utf8() - 2],
            };
            self.pick(alphabet, (seed, attempt, position))
        };
        word.chars().enumerate().map(replace).collect()
    }

    fn pick(&self, alphabet: &str, place: impl std::hash::Hash) -> char {
        let number = self.key.hash_one(place) % alphabet.chars().count() as u64;
        alphabet.chars().nth(number as usize).unwrap_or('x')
    }
}

fn is_in_a_word(letter: char) -> bool {
    !(letter.is_whitespace() || letter.is_control() || MARKS.contains(letter))
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.bytes().all(|it| it == b'-' || it.is_ascii_hexdigit())
}
