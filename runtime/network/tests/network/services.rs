use serde_json::{Value, json};
use testlab_network::{Auth, Caller, Request, Service};

use crate::support::*;

fn seller(server: &Server, auth: Auth) -> Service {
    Service { name: "seller".to_owned(), base_url: server.url("/api"), management_url: None, auth }
}

fn api_key() -> Auth {
    Auth::ApiKey { header: "X-Pass".to_owned(), key: "seller-key".to_owned() }
}

fn oauth2(issuer: &Server) -> Auth {
    Auth::OAuth2 { token_url: issuer.url("/token"), client_id: "me".to_owned(), client_secret: "hush&hush".to_owned() }
}

async fn issuer(expires_in: Value) -> Server {
    Server::answering(move |_| {
        reply(200, &[], json!({"access_token": "issued-1", "expires_in": expires_in}).to_string())
    })
    .await
}

fn for_seller(url: String) -> Request {
    Request { service: Some("seller".to_owned()), ..Request::get(url) }
}

#[tokio::test]
async fn a_services_credentials_go_to_its_origin_only() {
    let (server, other, issuer) = (Server::ok().await, Server::ok().await, issuer(json!(300)).await);
    for auth in [api_key(), oauth2(&issuer)] {
        let run = Setup::open().service(seller(&server, auth)).start();
        failure(run.send(STEP, for_seller(other.url("/"))).await, "CREDENTIAL_ORIGIN_MISMATCH");
    }
    assert_eq!(other.connections() + issuer.connections(), 0);

    let run = Setup::open().service(seller(&server, api_key())).start();
    run.send(STEP, for_seller(server.url("/api"))).await.unwrap();
    assert_eq!(server.seen()[0].header("x-pass"), Some("seller-key"));
    assert_eq!(run.masker.text("seller-key"), "***");
}

#[tokio::test]
async fn a_token_is_kept_until_it_expires() {
    for (expires_in, fetches) in [(json!(300), 1), (Value::Null, 1), (json!(1e300), 1), (json!("0"), 2), (json!(-5), 2)]
    {
        let (server, issuer) = (Server::ok().await, issuer(expires_in).await);
        let run = Setup::open().service(seller(&server, oauth2(&issuer))).start();
        for _ in 0..2 {
            run.send(STEP, for_seller(server.url("/api"))).await.unwrap();
        }
        assert_eq!(issuer.seen().len(), fetches);
        assert_eq!(issuer.seen()[0].body, "grant_type=client_credentials&client_id=me&client_secret=hush%26hush");
        assert_eq!(server.seen()[1].header("authorization"), Some("Bearer issued-1"));
    }
}

#[tokio::test]
async fn the_token_fetch_is_recorded_first_and_without_secrets() {
    let (server, issuer) = (Server::ok().await, issuer(json!(300)).await);
    let run = Setup::open().service(seller(&server, oauth2(&issuer))).start();
    run.send(STEP, for_seller(server.url("/api"))).await.unwrap();

    let urls: Vec<_> = run.exchanges().into_iter().map(|exchange| exchange.url).collect();
    assert_eq!(urls, [issuer.url("/token"), server.url("/api")]);
    let record = format!("{:?}", run.exchanges());
    assert!(!record.contains("hush") && !record.contains("issued-1"), "{record}");
}

#[tokio::test]
async fn a_refused_token_request_stops_the_call() {
    let (server, issuer) = (Server::ok().await, Server::answering(|_| reply(401, &[], "{}")).await);
    let run = Setup::open().service(seller(&server, oauth2(&issuer))).start();
    let failure = failure(run.send(STEP, for_seller(server.url("/api"))).await, "INFRASTRUCTURE_ERROR");
    assert!(failure.message.contains("status 401") && server.connections() == 0, "{failure}");
}

#[tokio::test]
async fn under_strict_the_token_endpoint_must_be_allowed_too() {
    let (server, issuer) = (Server::ok().await, issuer(json!(300)).await);
    let setup = || Setup::strict().supplied("seller", server.url("")).service(seller(&server, oauth2(&issuer)));
    assert_denied(setup().start().send(STEP, for_seller(server.url("/api"))).await, &issuer.url(""));
    let service_allowed = setup().allow("services.seller").start();
    assert_denied(service_allowed.send(STEP, for_seller(server.url("/api"))).await, &issuer.url(""));
    assert_eq!(issuer.connections() + server.connections(), 0);
    assert_eq!(
        setup().allow(&issuer.url("")).start().send(STEP, for_seller(server.url("/api"))).await.unwrap().status,
        200
    );
}

#[tokio::test]
async fn a_component_needs_the_service_in_its_grant() {
    let server = Server::ok().await;
    let run = Setup::strict().supplied("seller", server.url("")).service(seller(&server, api_key())).start();
    let send = async |target| run.send(Caller::Component(&run.grant(&[target])), for_seller(server.url("/api"))).await;
    assert_denied(send("env.seller").await, r#""services.seller"]"#);
    assert_eq!(server.connections(), 0);
    assert_eq!(send("services.seller").await.unwrap().status, 200);
}

#[tokio::test]
async fn a_service_over_a_bound_connector_does_not_open_it() {
    let edc = Server::ok().await;
    let service = Service { management_url: Some(edc.url("/management/v3")), ..seller(&edc, Auth::None) };
    let run = Setup::strict().engine(&edc).service(service).allow("services.seller").start();
    assert_denied(run.get(STEP, edc.url("/management/v3/secrets")).await, "--allow engine.connector");
    assert_eq!(edc.connections(), 0);
}
