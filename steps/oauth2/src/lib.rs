//! The built-in `security/*` steps: OAuth2 grants, the verification of a token, API keys and Basic credentials.

mod client;
mod jwt;
mod schemes;
#[cfg(test)]
mod tests;
mod tokens;

use client::Client;
use testlab_sdk::prelude::*;
use tokens::Tokens;

testlab_sdk::export! {
    name: "oauth2",
    summary: "Tokens from an OAuth2 server and their verification, API keys and Basic credentials.",
    steps: [ClientCredentials, Password, RefreshToken, jwt::VerifyJwt, schemes::ApiKey, schemes::Basic],
}

/// Gets a token with the client credentials grant. A refusal passes with no output, so check `status_code`.
#[derive(Deserialize, JsonSchema)]
struct ClientCredentials {
    #[serde(flatten)]
    client: Client,
}

impl Step for ClientCredentials {
    const ID: &str = "security/oauth2/client_credentials";
    type Output = Option<Tokens>;

    fn contract(contract: Contract) -> Contract {
        client::contract(contract)
    }

    fn run(self) -> Result<Option<Tokens>> {
        self.client.ask("client_credentials", &[])
    }
}

/// Gets a token with a user's name and password. A refusal passes with no output, so check `status_code`.
#[derive(Deserialize, JsonSchema)]
struct Password {
    /// The user's name.
    #[schemars(length(min = 1))]
    username: String,
    /// The user's password.
    #[schemars(length(min = 1))]
    password: Secret,
    #[serde(flatten)]
    client: Client,
}

impl Step for Password {
    const ID: &str = "security/oauth2/password";
    type Output = Option<Tokens>;

    fn contract(contract: Contract) -> Contract {
        client::contract(contract)
    }

    fn run(self) -> Result<Option<Tokens>> {
        self.client.ask("password", &[("username", &self.username), ("password", &self.password)])
    }
}

/// Trades a refresh token for a new token. A refusal passes with no output, so check `status_code`.
#[derive(Deserialize, JsonSchema)]
struct RefreshToken {
    /// The refresh token of an earlier grant.
    #[schemars(length(min = 1))]
    refresh_token: Secret,
    #[serde(flatten)]
    client: Client,
}

impl Step for RefreshToken {
    const ID: &str = "security/oauth2/refresh_token";
    type Output = Option<Tokens>;

    fn contract(contract: Contract) -> Contract {
        client::contract(contract)
    }

    fn run(self) -> Result<Option<Tokens>> {
        self.client.ask("refresh_token", &[("refresh_token", &self.refresh_token)])
    }
}
