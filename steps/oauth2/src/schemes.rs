//! The steps that put a credential into the form in which a request takes it. They call nothing.

use base64::prelude::{BASE64_STANDARD, Engine};
use testlab_sdk::prelude::*;

const SHORTEST_KEY: usize = 4;

type Named = IndexMap<String, String>;

/// Places an API key in a header, a query parameter or a cookie.
#[derive(Deserialize, JsonSchema)]
pub struct ApiKey {
    /// The key, of four characters or more.
    key: Secret,
    /// The name of the header, the query parameter or the cookie.
    #[schemars(length(min = 1), extend("default" = "X-Api-Key"))]
    name: String,
    /// Where the key goes.
    #[serde(rename = "in")]
    #[schemars(extend("default" = "header"))]
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Place {
    Header,
    Query,
    Cookie,
}

#[derive(Serialize, JsonSchema)]
pub struct Placed {
    /// The key.
    api_key: Secret,
    /// For a request's `headers`. A cookie is there as `Cookie`.
    #[schemars(transform = mark::secret())]
    headers: Named,
    /// For a request's query.
    #[schemars(transform = mark::secret())]
    query: Named,
    /// The cookie by its name.
    #[schemars(transform = mark::secret())]
    cookies: Named,
}

impl Step for ApiKey {
    const ID: &str = "security/api_key";
    type Output = Placed;

    fn run(self) -> Result<Placed> {
        let Self { key, name, place } = self;
        let is_token = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte));
        let is_cookie_octet = |byte: u8| byte.is_ascii_graphic() && !b"\",;\\".contains(&byte);
        let fault = match place {
            _ if key.chars().count() < SHORTEST_KEY => {
                Some("`key` has fewer than four characters, too few to be masked")
            }
            Place::Query => None,
            _ if !is_token => Some("`name` cannot name a header or a cookie; use letters, digits and `-`"),
            Place::Header if key.contains(|c: char| c.is_control() && c != '\t') => {
                Some("`key` has a control character; remove it")
            }
            Place::Cookie if !key.bytes().all(is_cookie_octet) => Some(
                "a cookie cannot hold `key`, as it has a space, a quote, `,`, `;`, `\\` or a character beyond ASCII",
            ),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(Failure::authoring(fault)))?;
        let at = |wanted: Place| Named::from_iter((place == wanted).then(|| (name.clone(), key.0.clone())));
        let mut headers = at(Place::Header);
        headers.extend((place == Place::Cookie).then(|| ("Cookie".to_owned(), format!("{name}={}", key.0))));
        Ok(Placed { headers, query: at(Place::Query), cookies: at(Place::Cookie), api_key: key })
    }
}

/// Makes the `Authorization` header of HTTP Basic authentication.
#[derive(Deserialize, JsonSchema)]
pub struct Basic {
    /// The user's name, which has no colon.
    #[schemars(length(min = 1))]
    username: String,
    /// The user's password.
    #[schemars(transform = mark::encoded_in_output())]
    password: Secret,
}

#[derive(Serialize, JsonSchema)]
pub struct Authorization {
    /// `Basic` and the credentials.
    authorization: Secret,
    /// The name and the password in base64.
    credentials: Secret,
    /// For a request's `headers`.
    #[schemars(transform = mark::secret())]
    headers: Named,
}

impl Step for Basic {
    const ID: &str = "security/basic";
    type Output = Authorization;

    fn run(self) -> Result<Authorization> {
        let pair = format!("{}:{}", self.username, self.password.0);
        if self.username.contains(':') || pair.contains(char::is_control) {
            return Err(Failure::authoring(
                "`username` may have no `:`, and neither it nor `password` a control character",
            ));
        }
        let credentials = BASE64_STANDARD.encode(pair);
        let authorization = format!("Basic {credentials}");
        let headers = Named::from([("Authorization".to_owned(), authorization.clone())]);
        Ok(Authorization { authorization: Secret(authorization), credentials: Secret(credentials), headers })
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn a_key_is_in_one_place_and_a_cookie_is_a_header_too() {
        let place =
            |place| TestHost::new().run::<ApiKey>(json!({"key": "k-4711", "name": "sid", "in": place})).unwrap();
        let named = json!({"sid": "k-4711"});
        assert_eq!(place("header"), json!({"api_key": "k-4711", "headers": named, "query": {}, "cookies": {}}));
        assert_eq!(place("query"), json!({"api_key": "k-4711", "headers": {}, "query": named, "cookies": {}}));
        assert_eq!(place("cookie")["headers"], json!({"Cookie": "sid=k-4711"}));
    }

    #[test]
    fn what_a_request_cannot_carry_is_refused_and_not_quoted() {
        for with in [
            json!({"key": "471"}),
            json!({"key": "k-4711\n"}),
            json!({"key": "k-4711", "name": "X Key"}),
            json!({"key": "k-4711;", "in": "cookie"}),
        ] {
            assert!(!TestHost::new().run::<ApiKey>(with).unwrap_err().message.contains("471"));
        }
        assert!(TestHost::new().run::<Basic>(json!({"username": "a:b", "password": "c"})).is_err());
    }

    #[test]
    fn basic_credentials_are_utf_8() {
        let output = TestHost::new().run::<Basic>(json!({"username": "test", "password": "123£"})).unwrap();
        assert_eq!(output["headers"], json!({"Authorization": "Basic dGVzdDoxMjPCow=="}));
    }
}
