//! The request that all grants share.

use base64::prelude::{BASE64_STANDARD, Engine};
use testlab_sdk::contract::Caution;
use testlab_sdk::prelude::*;
use testlab_sdk::rules;

use crate::tokens::{Scope, Tokens};

#[derive(Deserialize, JsonSchema)]
pub struct Client {
    /// The server's token endpoint.
    token_url: String,
    /// The client's id.
    #[serde(default)]
    client_id: String,
    /// The client's secret, if it has one.
    #[serde(default)]
    client_secret: Secret,
    /// Where the client's id and secret go: into the form, or into an `Authorization: Basic` header. With
    /// `basic_form_encoded` each is form-encoded first, as RFC 6749 asks and some servers require.
    #[serde(default)]
    client_auth: ClientAuth,
    /// The scopes to ask for, as a list or with spaces between them.
    #[serde(default)]
    scope: Scope,
    /// More fields of the form. They replace the step's own.
    #[serde(default)]
    extra_fields: IndexMap<String, String>,
    /// Request headers.
    #[serde(default)]
    headers: IndexMap<String, String>,
    /// Seconds for each connect, write and read; by default, the setting `default_timeout_s`.
    timeout: Option<Seconds>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ClientAuth {
    #[default]
    Post,
    Basic,
    BasicFormEncoded,
}

pub fn contract(contract: Contract) -> Contract {
    contract.needs(&[Need::Http]).caution(Caution {
        message: "this step passes even if the server refuses; add a check, for example that `status_code` is 200"
            .into(),
        unchecked: true,
        ..Caution::default()
    })
}

impl Client {
    pub fn ask(&self, grant_type: &str, grant: &[(&str, &str)]) -> Result<Option<Tokens>> {
        let mut request = http::Request::post(&self.token_url).headers(&self.headers).timeout(self.timeout);
        if self.client_auth != ClientAuth::Post {
            let spelt = |part: &str| match self.client_auth {
                ClientAuth::BasicFormEncoded => form_urlencoded::byte_serialize(part.as_bytes()).collect(),
                _ => part.to_owned(),
            };
            let credentials = BASE64_STANDARD.encode([spelt(&self.client_id), spelt(&self.client_secret)].join(":"));
            request = request.header("Authorization", format!("Basic {credentials}"));
        }
        let reply = request.form(self.form(grant_type, &self.scope.text(), grant)).send()?;
        rules::empty_output_for(reply.status)?;
        let members = reply.json().ok().filter(|_| reply.status < 400);
        members.map(Tokens::from_members).transpose()
    }

    fn form<'a>(
        &'a self,
        grant_type: &'a str,
        scope: &'a str,
        grant: &[(&'a str, &'a str)],
    ) -> IndexMap<&'a str, &'a str> {
        let mut form = IndexMap::from([("grant_type", grant_type)]);
        if self.client_auth == ClientAuth::Post && !self.client_id.is_empty() {
            form.extend([("client_id", &*self.client_id), ("client_secret", &self.client_secret)]);
        }
        form.insert("scope", scope);
        form.retain(|_, value| !value.is_empty());
        form.extend(grant.iter().copied());
        form.extend(self.extra_fields.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        form
    }
}
