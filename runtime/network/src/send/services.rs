//! The credentials of a TCK's services.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde_json::Value;
use testlab_contract::Failure;
use testlab_mask::MASK;
use testlab_settings::Discovery;
use tokio::sync::Mutex;
use url::form_urlencoded;

use crate::origin::Origin;
use crate::vault::origin_mismatch;
use crate::{Auth, Caller, Cookies, Exchange, Network, Reply, Request, Sender, Service, Vault};

/// A token is renewed once this share of its life has passed, so that it does not expire on its way.
const USABLE_LIFE: f64 = 0.9;

pub(crate) struct Services(HashMap<String, Credentials>);

enum Credentials {
    None,
    Key { header: String, handle: String },
    Client(Client),
}

/// An OAuth2 client.
struct Client {
    service: String,
    origin: Option<Origin>,
    token_url: String,
    id: String,
    secret: String,
    token: Mutex<Option<Token>>,
}

struct Token {
    value: String,
    renew_at: Option<Instant>,
}

impl Services {
    pub fn new(services: impl IntoIterator<Item = Service>, vault: &Vault) -> Self {
        let sealed = services.into_iter().map(|Service { name, base_url, auth, .. }| {
            let origin = Origin::parse(&base_url);
            let credentials = match auth {
                Auth::None => Credentials::None,
                Auth::ApiKey { header, key } => Credentials::Key {
                    header,
                    handle: vault.seal_for_service(format!("services.{name}.api_key"), &key, origin),
                },
                Auth::OAuth2 { token_url, client_id: id, client_secret: secret } => {
                    // Never sent as a header, but masked and scrubbed like the rest.
                    vault.seal_for_service(format!("services.{name}.client_secret"), &secret, None);
                    Credentials::Client(Client {
                        service: name.clone(),
                        origin,
                        token_url,
                        id,
                        secret,
                        token: Mutex::default(),
                    })
                }
            };
            (name, credentials)
        });
        Self(sealed.collect())
    }
}

impl Client {
    fn token_name(&self) -> String {
        format!("services.{}.access_token", self.service)
    }

    fn form(&self, secret: &str) -> Bytes {
        let fields = [("grant_type", "client_credentials"), ("client_id", &self.id), ("client_secret", secret)];
        form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into()
    }

    fn seal(&self, token: &str, vault: &Vault) -> String {
        vault.seal_for_service(self.token_name(), token, self.origin.clone())
    }

    fn seal_token(&self, reply: &Reply, vault: &Vault) -> Option<Token> {
        let answer: Value = serde_json::from_slice(&reply.body).ok().filter(|_| (200..300).contains(&reply.status))?;
        let value = answer.get("access_token")?.as_str().filter(|token| !token.is_empty())?;
        let life = answer.get("expires_in").and_then(|life| life.as_f64().or_else(|| life.as_str()?.parse().ok()));
        let usable = life.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0) * USABLE_LIFE).ok());
        self.seal(value, vault);
        Some(Token { value: value.to_owned(), renew_at: usable.and_then(|usable| Instant::now().checked_add(usable)) })
    }
}

impl Network {
    /// Adds the handle of the service's credential to `request`, which goes to `target`.
    pub(super) async fn authorize(
        &self,
        caller: Caller<'_>,
        service: &str,
        target: &Origin,
        request: &mut Request,
        sender: Sender<'_>,
    ) -> Result<(), Failure> {
        self.policy.permit_service(caller, service)?;
        let (name, value) = match self.services.0.get(service) {
            None => {
                return Err(Failure::authoring(format!(
                    "there is no service `{service}`. Declare it under `env.services`"
                )));
            }
            Some(Credentials::None) => return Ok(()),
            Some(Credentials::Key { header, handle }) => (header.as_str(), handle.clone()),
            Some(Credentials::Client(client)) if service == Discovery::NAME && self.finder.has_named(target) => {
                let token = self.token(client, request.timeout_s, sender).await?;
                (
                    "Authorization",
                    format!(
                        "Bearer {}",
                        self.vault.seal_for_service(client.token_name(), &token, Some(target.clone()))
                    ),
                )
            }
            Some(Credentials::Client(client)) if client.origin.as_ref() != Some(target) => {
                return Err(origin_mismatch(&client.token_name(), client.origin.as_ref(), target));
            }
            Some(Credentials::Client(client)) => (
                "Authorization",
                format!("Bearer {}", client.seal(&self.token(client, request.timeout_s, sender).await?, &self.vault)),
            ),
        };
        request.headers.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
        request.headers.push((name.to_owned(), value));
        Ok(())
    }

    async fn token(&self, client: &Client, timeout_s: Option<f64>, sender: Sender<'_>) -> Result<String, Failure> {
        let mut kept = client.token.lock().await;
        let usable = kept.as_ref().filter(|token| token.renew_at.is_none_or(|time| Instant::now() < time));
        if let Some(token) = sender.strand.kept(&client.token_name(), usable.map(|token| token.value.clone())) {
            return Ok(token);
        }
        let request = Request {
            method: "POST".to_owned(),
            headers: vec![("Content-Type".to_owned(), "application/x-www-form-urlencoded".to_owned())],
            body: Some(client.form(&client.secret)),
            follow_redirects: false,
            timeout_s,
            ..Request::get(&client.token_url)
        };
        let record_without_secrets = |exchange: Exchange| {
            let outcome = exchange.outcome.map(|reply| {
                client.seal_token(&reply, &self.vault);
                self.vault.scrub_reply(reply)
            });
            (sender.record)(Exchange { body: Some(client.form(MASK)), outcome, ..exchange });
        };
        let (cookies, strand) = (&Cookies::default(), &sender.strand.shared());
        let own = Sender { cookies, record: &record_without_secrets, count: &|| Ok(()), strand };
        let reply = Box::pin(self.send_for(Caller::Host, request, own)).await?;
        let token = client.seal_token(&reply, &self.vault).ok_or_else(|| {
            Failure::infrastructure(format!(
                "the token endpoint of the service `{}` answered with status {} and no `access_token`. Check its \
                 `token_url`, `client_id` and `client_secret`",
                client.service, reply.status
            ))
        })?;
        Ok(kept.insert(token).value.clone())
    }
}
