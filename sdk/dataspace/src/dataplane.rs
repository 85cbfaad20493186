//! Calls through a provider's data plane.

use testlab_sdk::http::Request;
use testlab_sdk::prelude::*;

use crate::jsonld::Vocabulary;
use crate::{binding, url};

/// The parameters with which a test adjusts a request. Flatten it into a step.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct RequestOptions {
    /// Further request headers. They replace the step's own.
    headers: Option<IndexMap<String, String>>,
    /// Seconds allowed for each connect, write and read. By default, the setting `default_timeout_s`.
    timeout: Option<Seconds>,
}

impl RequestOptions {
    /// `request` with the test's headers and timeout.
    pub fn apply(&self, request: Request) -> Request {
        request.headers(self.headers.iter().flatten()).timeout(self.timeout)
    }
}

/// The parameters with which a test names a data plane. Flatten it into a step.
#[derive(Deserialize, JsonSchema)]
pub struct DataPlaneChoice {
    /// The data plane's URL, or a data address that has it. By default, the last one that a step output.
    #[schemars(transform = mark::fallback("dataplane_url"))]
    dataplane_url: Option<Document>,
    /// Sent as `Authorization`, even if empty. By default, the last token that a step output.
    #[schemars(transform = mark::fallback("edr_token"))]
    edr_token: Option<Token>,
}

impl DataPlaneChoice {
    /// The data plane and token that the test wrote. Either defaults to the last one that a step output.
    pub fn resolve(self) -> Result<DataPlane> {
        let address = binding::or_variable(self.dataplane_url.map(|url| url.0), "dataplane_url", "dataplane_url")?;
        let token = match self.edr_token {
            Some(token) => token.0,
            None => variables::get("edr_token")?.unwrap_or_default(),
        };
        Ok(DataPlane { url: endpoint(&address)?, token: Some(token) })
    }
}

/// A data plane and what it wants as `Authorization`.
#[derive(Clone)]
pub struct DataPlane {
    /// The URL that a connector handed out.
    pub url: String,
    /// A token or its handle. With none, the header is left out.
    pub token: Option<String>,
}

impl DataPlane {
    /// A request for `path`, which may have a query.
    pub fn request(&self, method: &str, path: &str) -> Request {
        let authorization = self.token.as_ref().map(|token| ("Authorization", token));
        Request::new(method, url::join(&self.url, path)).headers(authorization)
    }
}

/// The URL that `address` is, or that it has as `endpoint` or `baseUrl`.
pub fn endpoint(address: &Value) -> Result<String> {
    let member = || ["endpoint", "baseUrl"].into_iter().find_map(|term| Vocabulary::EDC.text(address, term));
    address.as_str().or_else(member).map(str::to_owned).ok_or_else(|| {
        Failure::authoring("`dataplane_url` must be a URL, or a data address with `endpoint` or `baseUrl`")
    })
}
