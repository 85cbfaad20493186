use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use testlab_mask::{Source, StandIns, could_mask};

use crate::masker;

fn stand_ins(secrets: &[&str], source: Source, kit: &str) -> StandIns {
    StandIns::new(Arc::new(masker(secrets, source)), kit.to_owned(), "alice".to_owned())
}

fn kinds(text: &str) -> String {
    let kind = |letter: char| match letter {
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        '0'..='9' => '0',
        other => other,
    };
    text.chars().map(kind).collect()
}

#[test]
fn a_stand_in_has_the_same_kinds_of_characters_and_differs_between_runs() {
    let secret = "Token-Zx81_qwertyuiop.4471";
    let [one, other] = [(); 2].map(|()| stand_ins(&[secret], Source::Token, "").text(secret).into_owned());
    assert_eq!(kinds(&one), kinds(secret));
    assert_eq!(HashSet::from([secret, &one, &other]).len(), 3);
}

#[test]
fn secrets_that_differ_in_one_digit_keep_apart() {
    let secrets: Vec<String> = (0..10).map(|digit| format!("access-token-{digit}")).collect();
    let mut all = stand_ins(&Vec::from_iter(secrets.iter().map(String::as_str)), Source::Token, "");
    assert_eq!(HashSet::<String>::from_iter(secrets.iter().map(|it| all.text(it).into_owned())).len(), 10);
}

#[test]
fn a_scheme_a_user_a_uuids_kind_and_an_origin_stay() {
    let (basic, uuid) = (BASE64_STANDARD.encode("alice:wonderland"), "0b9f6f0e-54c1-4d0a-9d6b-7c1e5a2f3b44");
    let url = "https://plane.example:8443/private/Q7";
    let mut all = stand_ins(&["wonderland", &basic, uuid, url], Source::Hidden, "");
    let password = all.text("wonderland").into_owned();
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("alice:{password}")));
    assert_eq!(all.header("Authorization", &format!("Basic {basic}")), expected);
    let other = all.text(uuid).into_owned();
    assert!(
        other != uuid && hex::decode(other.replace('-', "")).is_ok() && (&other[14..15], &other[19..20]) == ("4", "9")
    );
    let other = all.text(url).into_owned();
    assert!(other.starts_with("https://plane.example:8443/") && !other.contains("private"), "{other}");
    assert!(!stand_ins(&[url], Source::Operator, "").text(url).contains("plane"));
}

#[test]
fn a_jwt_keeps_its_header_and_its_claims_that_are_no_secrets() {
    let encode = |value: &Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let (header, claims) = (json!({"alg": "ES256"}), json!({"iss": "north", "refresh_token": "inner-secret-1"}));
    let parts = |signature: &str| {
        let token = format!("{}.{}.{signature}", encode(&header), encode(&claims));
        let stand_in = stand_ins(&[&token], Source::Token, "").text(&token).into_owned();
        assert_eq!(stand_in.len(), token.len());
        let parts: Vec<_> = stand_in.split('.').map(|part| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap()).collect();
        (
            serde_json::from_slice::<Value>(&parts[0]).unwrap(),
            serde_json::from_slice::<Value>(&parts[1]).unwrap(),
            parts[2].clone(),
        )
    };
    let (kept, replaced, signature) = parts("c2lnbmF0dXJl");
    assert!(kept == header && replaced["iss"] == "north" && replaced["refresh_token"] != "inner-secret-1");
    assert_ne!(signature, b"signature");
    assert_ne!(parts("").1["iss"], "north");
}

#[test]
fn a_document_keeps_its_layout_its_names_and_its_statements() {
    let text = r#"{ "auth": {"password": 4711, "secrets": ["abc\"def", true]},
        "note": "a \"token\": \"quoted\"", "credentialSubject": {"id": "BPNL01"}, "n": 1.50 }"#;
    let replaced = stand_ins(&[], Source::Token, "").text(text).into_owned();
    assert_eq!(kinds(&replaced), kinds(text));
    let value: Value = serde_json::from_str(&replaced).unwrap();
    assert!(value["auth"]["password"] != 4711 && value["auth"]["secrets"][1] == true && !replaced.contains("quoted"));
    assert!(replaced.ends_with(r#""credentialSubject": {"id": "BPNL01"}, "n": 1.50 }"#) && !replaced.contains("abc"));
}

#[test]
fn a_cookie_keeps_its_name_and_attributes() {
    let replaced = stand_ins(&[], Source::Token, "").header("Set-Cookie", "sid=abcdefgh; Path=/; HttpOnly");
    assert!(replaced.starts_with("sid=") && replaced.ends_with("; Path=/; HttpOnly") && !replaced.contains("abcdefgh"));
}

#[test]
fn what_the_kit_spells_stays_unless_it_stands_as_the_operators_secret() {
    let mut literals = stand_ins(&["open-sesame", "sesame-seed"], Source::Declared, "value: open-sesame\nsesame-seeds");
    assert_eq!(literals.text(r#"{"token": "open-sesame"}"#), r#"{"token": "open-sesame"}"#);
    assert_ne!(literals.text("sesame-seed"), "sesame-seed");
    assert_eq!(literals.spelled_by_the_kit(), 1);

    let mut keys = stand_ins(&["password"], Source::Credential, "grant_type: password");
    assert_eq!(keys.text("the password grant"), "the password grant");
    assert!(keys.header("x-api-key", "password") != "password" && keys.credential("password") != "password");
}

#[test]
fn escapes_inside_escapes_come_to_an_end() {
    let text = format!("token=%{}41", "25".repeat(100_000));
    assert_ne!(stand_ins(&[], Source::Token, "").text(&text), text);
}

#[test]
fn a_mask_stands_for_any_text_and_nothing_else_does() {
    assert!(could_mask("a***c***", "abbcd") && could_mask("***", "") && could_mask("ab", "ab"));
    assert!(!could_mask("ab***bc", "abc") && !could_mask("a***c", "abd") && !could_mask("ab", "a***"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_spelling_of_a_secret_becomes_that_spelling_of_its_stand_in(
        secret in "[g-z]{6}[a-zA-Z0-9é€ \"/+=@._-]{2,40}[g-z]{2}",
        before in "[A-Z]{0,2}",
        after in "[A-Z]{0,2}",
    ) {
        let mut all = stand_ins(&[&secret], Source::Operator, "");
        let stand_in = all.text(&secret).into_owned();
        prop_assert!(stand_in.len() == secret.len() && stand_in[..6] != secret[..6]);

        let json = all.text(&json!({"said": secret}).to_string()).into_owned();
        prop_assert_eq!(serde_json::from_str::<Value>(&json).unwrap(), json!({"said": stand_in}));
        let percent = all.text(&utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string()).into_owned();
        prop_assert_eq!(percent_decode_str(&percent).decode_utf8().unwrap(), &*stand_in);
        prop_assert_eq!(all.text(&hex::encode(&secret)).into_owned(), hex::encode(&stand_in));
        let inside = |text: &str| format!("<{}>", BASE64_STANDARD.encode(format!("{before}{text}{after}")));
        prop_assert_eq!(all.text(&inside(&secret)).into_owned(), inside(&stand_in));
    }

    #[test]
    fn no_text_makes_it_panic_and_json_stays_json(text in r#"([{}\[\]",:=%\\<>&; \n]|token|sesame|c2VzYW1l|é|u00e9|41){0,30}"#) {
        let mut all = stand_ins(&["sesame", "é\"sesame"], Source::Declared, "");
        prop_assert!(!all.text(&text).contains("sesame"));
        let json = json!({"a": text, "token": [text]}).to_string();
        prop_assert!(serde_json::from_str::<Value>(&all.text(&json)).is_ok());
    }
}
