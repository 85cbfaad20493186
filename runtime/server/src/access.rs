//! Who may use the API. Mocks and the static pages are not its concern.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use testlab::Participant;
use testlab::settings::Settings;

use crate::error::{Answer, Refusal};
use crate::store::{Store, users};
use crate::users::{TOKEN_PREFIX, hash_of};
use crate::{Error, User, random_hex};

const SEC_FETCH_SITE: HeaderName = HeaderName::from_static("sec-fetch-site");
const TOKEN_BYTES: usize = 32;

/// Whoever made a request.
#[derive(Clone, Default)]
pub(crate) struct Client {
    /// With the hash of their token. `None` for an administrator who has the server's own token, or needs none.
    pub user: Option<(User, String)>,
}

impl Client {
    /// `None` for an administrator.
    pub fn participant_name(&self) -> Option<&str> {
        self.user.as_ref().filter(|(user, _)| !user.admin).map(|(user, _)| user.name.as_str())
    }

    pub fn participant(&self) -> Answer<Option<Participant>> {
        let user = self.user.as_ref().filter(|(user, _)| !user.admin);
        user.map(|(user, _)| Participant::new(&user.name, &user.origins).map_err(Refusal::internal)).transpose()
    }

    /// Whether they may know of a job that belongs to `owner`.
    pub fn may_see(&self, owner: Option<&str>) -> bool {
        self.participant_name().is_none_or(|name| owner == Some(name))
    }
}

pub(crate) struct Access {
    token: Option<String>,
    is_generated: bool,
    allowed_hosts: Vec<String>,
    /// Whether `Host` is checked, against DNS rebinding. Beyond loopback the server knows its names only from
    /// `allowed_hosts`; without them, the token keeps a rebound page out.
    checks_host: bool,
}

impl Access {
    pub fn new(settings: &Settings, bound_to: IpAddr) -> Result<Self, Error> {
        let is_local = bound_to.to_canonical().is_loopback();
        let given = settings.api_token.as_ref().map(|token| token.expose().trim()).filter(|token| !token.is_empty());
        let is_generated = given.is_none() && !is_local;
        Ok(Self {
            token: if is_generated { Some(random_hex::<TOKEN_BYTES>()?) } else { given.map(str::to_owned) },
            is_generated,
            allowed_hosts: settings.allowed_hosts.clone(),
            checks_host: is_local || !settings.allowed_hosts.is_empty(),
        })
    }

    pub fn generated_token(&self) -> Option<&str> {
        self.token.as_deref().filter(|_| self.is_generated)
    }

    pub fn needs_token(&self) -> bool {
        self.token.is_some()
    }

    /// Refuses requests from the pages of other sites, including a site whose name was rebound to the server's address.
    fn check_site(&self, headers: &HeaderMap) -> Answer<()> {
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        if self.checks_host && !host.as_ref().is_some_and(|host| is_loopback(host) || self.is_listed(host)) {
            return Err(Refusal::forbidden(
                "the API does not answer to this Host; use localhost, or add the name to the setting `allowed_hosts`",
            ));
        }
        let is_own = |origin: &str| {
            let origin = origin.split_once("://").and_then(|(_, authority)| authority.parse::<Authority>().ok());
            origin.is_some_and(|origin| Some(&origin) == host.as_ref() || self.is_listed_exactly(&origin))
        };
        let has_own_origin = headers.get(ORIGIN).is_none_or(|origin| origin.to_str().is_ok_and(is_own));
        let is_same_site = headers.get(SEC_FETCH_SITE).is_none_or(|site| site == "same-origin" || site == "none");
        if has_own_origin && is_same_site {
            return Ok(());
        }
        Err(Refusal::forbidden("a page on another origin may not use the API; open the server's own page"))
    }

    fn is_listed(&self, host: &Authority) -> bool {
        self.is_listed_exactly(host) || self.allowed_hosts.iter().any(|name| name.eq_ignore_ascii_case(host.host()))
    }

    /// Whether `allowed_hosts` lists this very host and port. Another port of a listed host is another origin.
    fn is_listed_exactly(&self, authority: &Authority) -> bool {
        self.allowed_hosts.iter().any(|name| authority == name)
    }

    fn is_own_token(&self, sent: Option<&[u8]>) -> bool {
        self.token.as_ref().zip(sent).is_some_and(|(token, sent)| sent.ct_eq(token.as_bytes()).into())
    }

    /// `None` if the request lacks a token that it needs.
    async fn identify(&self, store: &Store, sent: Option<&[u8]>) -> Result<Option<Client>, Error> {
        if self.is_own_token(sent) {
            return Ok(Some(Client::default()));
        }
        // A removed user must not become an administrator because they were the last.
        if let Some(hash) = sent.filter(|sent| sent.starts_with(TOKEN_PREFIX.as_bytes())).map(hash_of) {
            let find = move |connection: &_| Ok(users::with_token(connection, &hash)?.map(|user| (user, hash)));
            return Ok(store.read(find).await?.map(|user| Client { user: Some(user) }));
        }
        Ok((!self.needs_token() && !store.read(users::any).await?).then(Client::default))
    }
}

/// As bytes, since a token need not be ASCII.
fn bearer_token(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked("bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| token.trim_ascii())
}

fn is_loopback(authority: &Authority) -> bool {
    let name = authority.host();
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Lets a request through, with its [`Client`], or refuses it.
pub(crate) async fn guard(
    State((access, store)): State<(Arc<Access>, Arc<Store>)>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    access.check_site(request.headers())?;
    let Some(client) = access.identify(&store, bearer_token(request.headers())).await? else {
        let detail = "the API needs the server's token, or a user's; send it as `Authorization: Bearer TOKEN`";
        return Ok(([(WWW_AUTHENTICATE, "Bearer")], Refusal::new(StatusCode::UNAUTHORIZED, detail)).into_response());
    };
    request.extensions_mut().insert(client.clone());
    let mut response = next.run(request).await;
    // For the log.
    response.extensions_mut().insert(client);
    Ok(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(bound_to: &str, token: Option<&str>, hosts: &[&str]) -> Access {
        let settings = Settings {
            api_token: token.map(|token| token.to_owned().into()),
            allowed_hosts: hosts.iter().map(ToString::to_string).collect(),
            ..Settings::default()
        };
        Access::new(&settings, bound_to.parse().unwrap()).unwrap()
    }

    fn headers(pairs: &[(&str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.as_bytes().try_into().unwrap())).collect()
    }

    fn accepts(access: &Access, authorization: &str) -> bool {
        access.is_own_token(bearer_token(&headers(&[("authorization", authorization)])))
    }

    #[test]
    fn a_token_may_have_spaces_and_any_letters() {
        assert!(accepts(&access("127.0.0.1", Some("öffne dich"), &[]), "Bearer öffne dich"));
    }

    #[test]
    fn only_loopback_goes_without_a_token() {
        for address in ["127.0.0.1", "127.8.0.1", "::1"] {
            assert!(!access(address, None, &[]).needs_token(), "{address}");
        }
        for (address, given) in [("0.0.0.0", None), ("::", None), ("192.0.2.7", None), ("0.0.0.0", Some(" "))] {
            let access = access(address, given, &[]);
            let token = access.generated_token().unwrap();
            assert_eq!(token.len(), 64);
            assert!(!access.is_own_token(None) && !accepts(&access, "Bearer "));
            assert!(accepts(&access, &format!("bearer {token}")));
        }
    }

    #[test]
    fn a_given_token_is_needed_whole_and_is_not_shown() {
        let access = access("127.0.0.1", Some("sesame"), &[]);
        assert_eq!(access.generated_token(), None);
        let accepts = |value| accepts(&access, value);
        assert!(accepts("Bearer sesame"));
        assert!(!["Bearer sesam", "Bearer sesame2", "Basic sesame", "sesame"].into_iter().any(accepts));
    }

    #[test]
    fn a_loopback_server_answers_to_its_own_names() {
        let access = access("127.0.0.1", None, &["lab.example"]);
        let answers = |host| access.check_site(&headers(&[("host", host)])).is_ok();
        assert!(
            ["localhost:8000", "LOCALHOST", "127.0.0.1:1", "[::1]:8000", "Lab.example:443"].into_iter().all(answers)
        );
        assert!(!["other.example", "localhost.example", "127.0.0.1.example", "0.0.0.0", ""].into_iter().any(answers));
        assert!(access.check_site(&headers(&[])).is_err());
    }

    #[test]
    fn a_public_server_answers_to_any_name_until_some_are_listed() {
        let foreign = headers(&[("host", "other.example")]);
        assert!(access("0.0.0.0", None, &[]).check_site(&foreign).is_ok());
        assert!(access("0.0.0.0", None, &["lab.example"]).check_site(&foreign).is_err());
    }

    #[test]
    fn an_origin_must_be_the_servers_own() {
        let access = access("127.0.0.1", None, &["lab.example"]);
        let admits = |origin| access.check_site(&headers(&[("host", "localhost:8000"), ("origin", origin)])).is_ok();
        assert!(["http://localhost:8000", "https://lab.example"].into_iter().all(admits));
        assert!(
            !["null", "http://localhost:3000", "https://lab.example:9", "http://a.example"].into_iter().any(admits)
        );
    }
}
