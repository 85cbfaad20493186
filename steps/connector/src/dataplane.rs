use testlab_dataspace::dataplane::{DataPlaneChoice, RequestOptions};
use testlab_sdk::prelude::*;

/// Calls a provider's data plane with its token. Any status passes, and the output is the reply's body.
#[derive(Deserialize, JsonSchema)]
pub struct DataPlaneRequest {
    /// The HTTP method.
    #[schemars(extend("default" = "GET"))]
    method: String,
    /// What follows the data plane's URL. It may have a query.
    #[serde(default)]
    path: String,
    /// Sent as JSON, even if it is text.
    body: Option<Value>,
    #[serde(flatten)]
    plane: DataPlaneChoice,
    #[serde(flatten)]
    options: RequestOptions,
}

impl Step for DataPlaneRequest {
    const ID: &str = "connector/dataplane/http_request";
    type Output = ReplyBody;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<ReplyBody> {
        let mut request = self.plane.resolve()?.request(&self.method, &self.path);
        if let Some(body) = &self.body {
            request = request.json(body);
        }
        Ok(ReplyBody::of(&self.options.apply(request).discard_body().send()?))
    }
}
