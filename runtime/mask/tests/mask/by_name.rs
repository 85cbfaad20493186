use serde_json::json;
use testlab_mask::{Masker, Source, is_secret_name};

#[test]
fn names_that_hold_a_credential_differ_from_those_that_describe_one() {
    let secret = "password clientSecret X-API-Key edc:authCode https://w3id.org/ns/authorization a.b.JWT Set-Cookie \
                  client_assertion tokens issuer_token user_password hash_secret private_key";
    let public = "token_type tokenUrl has_password isSecret use-token requires_token api_key_header secret.name \
                  credential_ids cookies jwt_issuer key author token_expires_in client_assertion_type";
    secret.split_whitespace().for_each(|name| assert!(is_secret_name(name), "{name}"));
    public.split_whitespace().for_each(|name| assert!(!is_secret_name(name), "{name}"));
}

#[test]
fn a_secret_name_hides_its_whole_value_unless_that_says_nothing() {
    let plain = json!([{"token": {"a": 1}, "pwd": 7, "secret": "", "jwt": null, "bearer": true, "name": "kept"}]);
    let masked = json!([{"token": "***", "pwd": "***", "secret": "", "jwt": null, "bearer": true, "name": "kept"}]);
    assert_eq!(*Masker::new().value(&plain), masked);
}

#[test]
fn a_bare_assertion_is_secret_only_as_text() {
    let plain = json!([{"assertion": "x"}, {"assertion": {"uses": "y"}}, {"saml_assertion": ["z"]}]);
    let masked = json!([{"assertion": "***"}, {"assertion": {"uses": "y"}}, {"saml_assertion": "***"}]);
    assert_eq!(*Masker::new().value(&plain), masked);
}

#[test]
fn urls_and_forms_lose_their_secret_parts() {
    for (plain, masked) in [
        ("http://h/p?api_key=a b&page=2#top", "http://h/p?api_key=***&page=2#top"),
        ("https://me:p@ss@h:1/x", "https://me:***@h:1/x"),
        ("client_id=a&client%5Fsecret=b==&token=", "client_id=a&client%5Fsecret=***&token="),
        ("/cb#access_token=abc&token_type=x", "/cb#access_token=***&token_type=x"),
        ("GET http://u:p@h/?pwd=1 failed", "GET http://u:***@h/?pwd=*** failed"),
        ("the token=x is prose, mail me@h", "the token=x is prose, mail me@h"),
    ] {
        assert_eq!(Masker::new().text(plain), masked);
    }
}

#[test]
fn more_names_are_secret_in_headers() {
    let masker = Masker::new();
    masker.add_header_name("X-Gate-Pass");
    let plain = json!({"X-Session": "a", "x-gate-pass": "b", "WWW-Authenticate": "Basic", "Accept": "c"});
    let masked = json!({"X-Session": "***", "x-gate-pass": "***", "WWW-Authenticate": "Basic", "Accept": "c"});
    assert_eq!(*masker.headers(&plain), masked);
    assert_eq!(masker.header("Idempotency-Key", "k"), "***");
    assert_eq!(masker.header("Access-Control-Allow-Credentials", "true"), "true");
    assert_eq!(
        *masker.value(&json!({"X-Session": "a", "x_gate_pass": "b"})),
        json!({"X-Session": "a", "x_gate_pass": "***"})
    );
}

#[test]
fn long_values_under_secret_names_are_learnt() {
    let masker = Masker::new();
    masker.learn(&json!({"items": [{"token": {"inner": "long-enough"}, "pwd": "short", "name": "not-a-secret"}]}));
    assert_eq!(masker.text("long-enough short not-a-secret"), "*** short not-a-secret");
}

#[test]
fn revealing_lifts_only_what_a_name_or_a_revealable_output_hid() {
    let masker = Masker::new();
    let output = json!({"token": "by-name-only", "api_key": "mock", "secret": "the-operators", "jwt": "hidden-return"});
    masker.learn(&output);
    masker.add("mock", Source::Revealable);
    masker.add("the-operators", Source::Operator);
    masker.add("hidden-return", Source::Hidden);
    masker.reveal(&output);
    masker.learn(&output);
    let shown = json!({"token": "by-name-only", "api_key": "mock", "secret": "***", "jwt": "***"});
    assert_eq!(*masker.value(&output), shown);
    assert_eq!(masker.header("x-api-key", "mock"), "mock");
    assert_eq!(*masker.named("token", &json!("another")), "***");
}
