use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use testlab_mask::{Source, truncate};

use crate::masker;

/// Masks by trying every secret at every position.
fn masked_slowly(text: &str, secrets: &[&str]) -> String {
    let (mut masked, mut hidden_until) = (String::new(), 0);
    for (at, letter) in text.char_indices() {
        let longest = secrets.iter().filter(|secret| text[at..].starts_with(**secret)).map(|secret| secret.len()).max();
        if at >= hidden_until {
            masked += &longest.map_or(letter.to_string(), |_| "***".to_owned());
        }
        hidden_until = hidden_until.max(at + longest.unwrap_or(0));
    }
    masked
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn overlapping_secrets_are_masked_as_a_plain_search_would(secrets in vec("[!é]{4,9}", 1..6), text in "[!é]{0,80}") {
        let secrets: Vec<&str> = secrets.iter().map(String::as_str).collect();
        let masked = masker(&secrets, Source::Declared).text(&text).into_owned();
        prop_assert_eq!(&masked, &masked_slowly(&text, &secrets));
        prop_assert!(secrets.iter().all(|secret| !masked.contains(secret)));
    }

    #[test]
    fn no_encoding_of_a_secret_survives(secret in "[!-)+-~ü😀][ -)+-~ü😀\n]{2,20}[!-)+-~]") {
        let masker = masker(&[&secret], Source::Operator);
        let quoted = json!(secret).to_string();
        let percent = utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string();
        let base64 = [BASE64_STANDARD.encode(&secret), BASE64_URL_SAFE_NO_PAD.encode(&secret)];
        for spelling in [&secret, &quoted[1..quoted.len() - 1], &percent, &base64[0], &base64[1]] {
            prop_assert_eq!(masker.operator_text(&format!("«{spelling}»")).into_owned(), "«***»");
        }
    }

    #[test]
    fn a_long_secret_is_masked_wherever_it_is_cut(secret in "[a-zü😀]{200,900}", kept in 8_usize..1000) {
        let masked = masker(&[&secret], Source::Hidden).text(&truncate(&secret, kept)).into_owned();
        prop_assert_eq!(masked.split("...").next(), Some("***"));
    }

    #[test]
    fn any_text_is_masked_without_a_panic(secret in "\\PC{0,8}", text in "([%&\\\\=?#:/@;.]|u00|C3|://|token|\\PC){0,40}") {
        let masker = masker(&[&secret], Source::Declared);
        prop_assert!(!masker.url(&text).contains(char::REPLACEMENT_CHARACTER) || text.contains(char::REPLACEMENT_CHARACTER));
    }
}
