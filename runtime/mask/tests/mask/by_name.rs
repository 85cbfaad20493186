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

#[test]
fn documents_that_are_held_as_text_lose_their_secret_values() {
    for (plain, masked) in [
        (r#"{"user": "me", "password" : "a\"b\\", "pin": 1}"#, r#"{"user": "me", "password" : "***", "pin": 1}"#),
        (r#"{"token":{"a":["x",-1.5],"b":true},"n":"y"}"#, r#"{"token":{"a":["***",-***],"b":true},"n":"y"}"#),
        (r#"got "{\"secret\":\"a\\\"b\",\"n\":1}" back"#, r#"got "{\"secret\":\"***\",\"n\":1}" back"#),
        ("{'pwd': 7, 'jwt': None, 'it': 'ü'}", "{'pwd': ***, 'jwt': None, 'it': 'ü'}"),
        (r#"{"access_token": "cut off"#, r#"{"access_token": "***"#),
        (
            "<a pwd = 'x'><w:Password Type=\"t\"> y </w:Password></a>",
            "<a pwd = '***'><w:Password Type=\"t\"> *** </w:Password></a>",
        ),
        ("<secret><![CDATA[a<b]]></secret>", "<secret><![CDATA[***]]></secret>"),
        (
            "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\nx y\r\n--b--",
            "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n***\r\n--b--",
        ),
        (
            "GET / HTTP/1.1\r\nAuthorization: Basic eA==\r\nAccept: x",
            "GET / HTTP/1.1\r\nAuthorization: ***\r\nAccept: x",
        ),
        ("key:\n  private_key: |\n    a\n    b\n  n: c", "key:\n  private_key: |\n    ***\n    ***\n  n: c"),
        ("tokens:\n- a\ncredentials:\n  value: b\nn: c", "tokens:\n- ***\ncredentials:\n  value: ***\nn: c"),
        ("db: {user: a, password: b c, n: 1}", "db: {user: a, password: ***, n: 1}"),
        ("user=a\npassword=b\nsecret = \"c\"", "user=a\npassword=***\nsecret = \"***\""),
        (
            "<credentials><a>x</a> <b>y</b></credentials><n>z</n>",
            "<credentials><a>***</a> <b>***</b></credentials><n>z</n>",
        ),
        (
            "<input name=\"id_token\" value=\"x\"><input value=\"y\">",
            "<input name=\"id_token\" value=\"***\"><input value=\"y\">",
        ),
        ("data=%7B%22pwd%22%3A%22x%22%7D", "data=%7B%22pwd%22%3A%22***%22%7D"),
        (r#"{"a":"/?n=1\u0026token=x","b":"pwd=y&n=2"}"#, r#"{"a":"/?n=1\u0026token=***","b":"pwd=***&n=2"}"#),
        ("db:\n  - password: a b\n    user: c", "db:\n  - password: ***\n    user: c"),
    ] {
        assert_eq!(Masker::new().text(plain), masked);
    }
}

#[test]
fn prose_and_references_are_no_documents() {
    for text in ["token: expired", "give --var <token> first", "the token: gone\nagain", r#"{"pwd": "${{ env.pwd }}"}"#]
    {
        assert_eq!(Masker::new().text(text), text);
    }
}

#[test]
fn a_secret_in_text_or_in_a_header_is_then_known_by_its_value() {
    let masker = Masker::new();
    masker.learn(&json!(["{\"token\": \"first-secret\"}", "a=1&client_secret=second%20secret"]));
    masker.learn_sent_header("set-cookie", "sid=third-secret-0123456789; Path=/");
    masker.learn_sent_header("set-cookie", "consent=accepted");
    masker.learn_sent_header("Authorization", "Bearer accepted");
    masker.learn(&json!(["errors\npassword: accepted", {"verifiableCredential": {"state": "accepted"}}]));
    masker.learn_sent_header("location", "/done?access_token=fourth-secret");
    let text = "first-secret, second secret, third-secret-0123456789, fourth-secret, accepted";
    assert_eq!(masker.text(text), "***, ***, ***, ***, accepted");
}
