use testlab_sdk::http::{Reply, Request};
use testlab_sdk::testing::TestHost;

use super::*;

fn sent<S: Step>(mut with: Value) -> Request {
    with["token_url"] = json!("http://idp/token");
    let host = TestHost::new().reply(Reply::new(401));
    host.run::<S>(with).unwrap();
    host.requests().remove(0)
}

fn output_for(reply: Reply) -> Result<Value> {
    TestHost::new().reply(reply).run::<ClientCredentials>(json!({"token_url": "http://idp/token"}))
}

#[test]
fn the_client_goes_in_the_form() {
    let with = json!({"client_id": "my app", "client_secret": "a&b", "scope": "x y", "timeout": 0.5});
    let request = sent::<ClientCredentials>(with);
    assert_eq!(request.text_body(), "grant_type=client_credentials&client_id=my+app&client_secret=a%26b&scope=x+y");
    assert_eq!(request.header_value("content-type"), Some("application/x-www-form-urlencoded"));
    assert_eq!((&*request.method, request.timeout), ("POST", Some(Seconds(0.5))));
}

#[test]
fn basic_authentication_keeps_the_client_out_of_the_form() {
    let with =
        json!({"client_id": "a b", "client_secret": "c:d", "client_auth": "basic", "username": "u", "password": "p"});
    let request = sent::<Password>(with);
    assert_eq!(request.text_body(), "grant_type=password&username=u&password=p");
    assert_eq!(request.header_value("authorization"), Some("Basic YSBiOmM6ZA=="));
}

#[test]
fn a_secret_needs_an_id_and_extra_fields_win() {
    let with =
        json!({"client_secret": "s", "refresh_token": "r", "extra_fields": {"grant_type": "other", "blank": ""}});
    assert_eq!(sent::<RefreshToken>(with).text_body(), "grant_type=other&refresh_token=r&blank=");
}

#[test]
fn the_output_keeps_other_members_and_reads_the_lifetime_as_an_integer() {
    for lifetime in [json!(60), json!(60.0), json!("60")] {
        let reply = Reply::with_json(200, &json!({"access_token": "t", "expires_in": lifetime, "rate": 0.5}));
        assert_eq!(output_for(reply).unwrap(), json!({"access_token": "t", "expires_in": 60, "rate": 0.5}));
    }
}

#[test]
fn a_refusal_or_an_answer_that_is_no_object_has_no_output() {
    for reply in
        [Reply::with_json(400, &json!({"error": "no"})), Reply::with_json(200, &[1]), Reply::with_text(200, "<p>")]
    {
        assert_eq!(output_for(reply), Ok(Value::Null));
    }
}

#[test]
fn a_member_of_the_wrong_type_blames_the_server() {
    for answer in [json!({"access_token": 1}), json!({"expires_in": 1.5}), json!({"expires_in": "soon"})] {
        assert_eq!(output_for(Reply::with_json(200, &answer)).unwrap_err().origin, Origin::Sut);
    }
}

#[test]
fn credentials_and_tokens_are_marked_secret() {
    let contract = Contract::of::<Password>();
    let secret = contract.parameters.iter().filter(|(_, parameter)| parameter.secret).map(|(name, _)| name);
    assert_eq!(secret.collect::<Vec<_>>(), ["password", "client_secret"]);
    assert_eq!(contract.secret_outputs, ["access_token", "refresh_token"]);
    assert_ne!(contract.output["additionalProperties"], false);
}

#[test]
fn scopes_may_be_a_list_and_basic_credentials_form_encoded() {
    let with =
        json!({"client_id": "a b", "client_secret": "c:d+", "client_auth": "basic_form_encoded", "scope": ["x", "y"]});
    let request = sent::<ClientCredentials>(with);
    assert_eq!(request.text_body(), "grant_type=client_credentials&scope=x+y");
    assert_eq!(request.header_value("authorization"), Some("Basic YStiOmMlM0FkJTJC"));
    assert_eq!(output_for(Reply::with_json(200, &json!({"scope": ["x", "y"]}))).unwrap(), json!({"scope": "x y"}));
}
