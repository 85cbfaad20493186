use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use testlab_contract::HANDLE_PREFIX;
use testlab_mask::{Masker, Scrubber, Source, truncate};

use crate::masker;

#[test]
fn each_source_has_a_shortest_secret() {
    assert_eq!(masker(&["abc", "wxyz", "     "], Source::Declared).text("abc     wxyz"), "abc     ***");
    assert_eq!(masker(&["1234567", "abcdefgh"], Source::Hidden).text("1234567 abcdefgh"), "1234567 ***");
}

#[test]
fn every_usual_encoding_is_masked() {
    let masker = masker(&[" a \"ü\"/b?>~ "], Source::Declared);
    for spelling in [
        "a \"ü\"/b?>~",
        r#"a \"ü\"/b?>~"#,
        r#"a \"\u00fc\"\/b?\u003e~"#,
        "a%20%22%C3%BC%22%2Fb%3F%3E~",
        "a%20%22%c3%bc%22/b?%3E%7E",
        "a+%22%C3%BC%22%2Fb%3F%3E~",
        "a &quot;&#252;&quot;&#x2F;b?&gt;~",
        "YSAiw7wiL2I/Pn4=",
        "YSAiw7wiL2I_Pn4",
        "YSAiw7wiL2I%2FPn4%3D",
    ] {
        assert_eq!(masker.text(&format!("[{spelling}]")), "[***]", "{spelling}");
    }
}

#[test]
fn overlapping_secrets_leave_no_fragment() {
    let masker = masker(&["abcdef", "defghi", "cdef", "xyxy"], Source::Declared);
    assert_eq!(masker.text("<abcdefghi> <xyxyxy> <cdefcdef>"), "<***> <***> <******>");
}

#[test]
fn the_start_of_a_secret_is_masked_before_a_truncation_mark() {
    let masker = masker(&["0123456789abcdef"], Source::Declared);
    assert_eq!(masker.text(&truncate("x 0123456789abcdef", 10)), "x ***...[truncated 8 chars]");
    assert_eq!(masker.text(&truncate("x 0123456789abcdef", 9)), "x 0123456...[truncated 9 chars]");
}

#[test]
fn a_guess_at_the_start_of_a_credential_is_not_confirmed() {
    let (key, guess) = ("0123456789abcdef", truncate("0123456789abcdef", 10));
    assert_eq!(Scrubber::new([key]).scrub_text(&guess), guess);
    for sources in [[Source::Operator, Source::Credential], [Source::Credential, Source::Operator]] {
        let masker = Masker::new();
        sources.into_iter().for_each(|source| masker.add(key, source));
        assert_eq!((masker.text(&guess), masker.operator_text(key)), (guess.clone(), "***".into()));
    }
}

#[test]
fn keys_and_numbers_are_masked_and_no_member_is_lost() {
    let masker = Masker::new();
    masker.add_value(&json!({"pin": 4711, "words": ["first", "other"], "on": true}), Source::Declared);
    let plain = json!({"a": 4711, "first": 1, "other": 2, "b": "true"});
    assert_eq!(*masker.value(&plain), json!({"a": "***", "***": 1, "*** (3)": 2, "b": "true"}));
    assert!(masker.contains_secret(&json!(["user:first"])) && !masker.contains_secret(&json!(["user"])));
}

#[test]
fn a_tck_cannot_hide_a_method_or_an_origin() {
    let masker = masker(&["POST", "http://hidden.test:81/path", "user"], Source::Declared);
    assert_eq!(masker.operator_text("POST"), "POST");
    assert_eq!(masker.url("http://hidden.test:81/path/POST"), "http://hidden.test:81***/***");
    assert_eq!(masker.url("http://user@hidden.test/"), "http://***@hidden.test/");
    masker.add("hidden", Source::Operator);
    assert_eq!(masker.url("http://hidden.test/"), "http://***.test/");
}

#[test]
fn handles_are_always_masked() {
    let text = format!("Bearer {HANDLE_PREFIX}{}, {HANDLE_PREFIX}{}", "a1".repeat(16), "ü".repeat(17));
    assert_eq!(Masker::new().operator_text(&text), format!("Bearer ***, {HANDLE_PREFIX}{}", "ü".repeat(17)));
}

#[test]
fn a_value_with_nothing_to_hide_is_not_copied() {
    let value = Arc::new(json!({"items": [{"id": 1, "url": "http://h/?a=b%20c"}]}));
    assert!(Arc::ptr_eq(&value, &masker(&["absent"], Source::Operator).shared(&value)));
}

#[test]
fn thousands_of_secrets_may_arrive_between_searches() {
    let masker = Masker::new();
    for number in 0..5000 {
        masker.add(&format!("eyJhbGciOi.{number}.sig"), Source::Hidden);
        assert_eq!(masker.text(&format!("eyJhbGciOi.{}.sig eyJhbGciOi.x", number / 2)), "*** eyJhbGciOi.x");
    }
}

#[test]
fn a_scrubber_finds_echoes_in_bytes_that_are_not_text() {
    let scrubber = Scrubber::new(["key/0123456789"]);
    let reply = b"\xff key/0123456789 key\\/0123456789 key%252F0123456789 6b65792f30313233343536373839 \xfe";
    assert_eq!(*scrubber.scrub(reply), *b"\xff *** *** *** *** \xfe");
    for user in ["a:", "ab:", "abc:"] {
        let basic = BASE64_STANDARD.encode(format!("{user}key/0123456789"));
        assert!(scrubber.scrub_text(&basic).len() <= 12, "{basic}");
    }
}

#[test]
fn what_goes_back_to_a_tck_confirms_the_start_of_no_secret() {
    let guess = truncate("0123456789abcdef", 10);
    for source in [Source::Operator, Source::Declared, Source::Revealable, Source::Hidden] {
        let masker = masker(&["0123456789abcdef"], source);
        assert_eq!(
            (masker.for_tck().text(&guess), masker.for_tck().text("0123456789abcdef")),
            (guess.clone(), "***".into())
        );
        assert!(!masker.contains_secret(&json!(guess)));
    }
}

#[test]
fn a_secret_is_masked_as_url_parsing_leaves_it() {
    for (secret, before, parsed, masked) in [
        ("north-quay#7", "http://h/?c=", "http://h/?c=north-quay", "http://h/?c=***"),
        ("north-quay?7", "http://h/", "GET http://h/north-quay failed", "GET http://h/*** failed"),
        ("north\\quay\n7", "http://h/", "http://h/north/quay7", "http://h/***"),
        ("x/../north-quay", "http://h/", "http://h/north-quay", "http://h/***"),
        ("North-Quay", "http://", "http://north-quay/", "http://***/"),
        ("HTTP://H:80/hook", "", "http://h/hook", "***"),
    ] {
        let masker = masker(&[secret], Source::Operator);
        masker.learn_url(&format!("{before}{secret}"));
        assert_eq!(masker.text(parsed), masked);
    }
}

#[test]
fn a_tcks_secrets_cannot_take_all_memory() {
    let masker = masker(&[&"x".repeat(40 << 20), "small enough"], Source::Declared);
    assert_eq!((masker.turned_away(), masker.text("small enough")), (1, "***".into()));
}
