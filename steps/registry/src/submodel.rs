//! Steps that use the engine's submodel server.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use testlab_dataspace::dataplane::RequestOptions;
use testlab_dataspace::{Refusal, binding, json_or_text, url};
use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use crate::wizard::or_new_urn;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

fn server_contract(contract: Contract) -> Contract {
    contract.needs(&[Need::Http]).reads(&["infrastructure.engine.dtr.submodel_base_url"])
}

fn server_url() -> Result<String> {
    Ok(binding::required("engine.dtr", "submodel_base_url")?.trim_end_matches('/').to_owned())
}

fn send(request: Request, options: &RequestOptions) -> Result<Reply> {
    Refusal::send(&options.apply(request))?
        .map_err(|refusal| refusal.blame(Origin::Infrastructure, "reach the submodel server"))
}

fn trimmed(path: &str) -> &str {
    path.trim().trim_matches('/')
}

/// Stores a submodel's data on the engine's submodel server. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    /// The data, sent as JSON.
    data: Value,
    /// The URN of its aspect model, which becomes the first segment of the path.
    semantic_id: Option<String>,
    /// The last segment of the path. By default, a new `urn:uuid:`.
    submodel_id: Option<String>,
    #[serde(flatten)]
    options: RequestOptions,
}

#[derive(Serialize, JsonSchema)]
pub struct Uploaded {
    /// The URL of the stored data.
    backend_url: String,
    /// The server's URL, which an asset takes as its `base_url`.
    source_url: String,
    /// Where the data is below that URL, as `digital-twin-registry/submodel/delete` takes it.
    path: String,
    /// The submodel's id.
    submodel_id: String,
    /// The URN of its aspect model, if one was given.
    semantic_id: Option<String>,
    /// The server's reply, as JSON if it is that and else as text.
    response: Value,
}

impl Step for Upload {
    const ID: &str = "digital-twin-registry/submodel/upload";
    type Output = Uploaded;

    fn contract(contract: Contract) -> Contract {
        server_contract(contract)
    }

    fn run(self) -> Result<Uploaded> {
        let submodel_id = or_new_urn(trimmed(self.submodel_id.as_deref().unwrap_or_default()).to_owned());
        if submodel_id.contains('/') {
            return Err(Failure::authoring(format!("`submodel_id` is {submodel_id}; give an id without a slash")));
        }
        let semantic_id = self.semantic_id.map(|urn| urn.trim().to_owned()).filter(|urn| !urn.is_empty());
        let path = match &semantic_id {
            Some(urn) => format!("{}/{submodel_id}", utf8_percent_encode(urn, RESERVED)),
            None => submodel_id.clone(),
        };
        let source_url = server_url()?;
        let backend_url = url::join(&source_url, &path);
        let response = json_or_text(&send(Request::post(&backend_url).json(&self.data), &self.options)?);
        Ok(Uploaded { backend_url, source_url, path, submodel_id, semantic_id, response })
    }
}

/// Deletes a submodel's data from the engine's submodel server. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    /// The `path` that the upload output.
    path: String,
    #[serde(flatten)]
    options: RequestOptions,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    /// The status of the server's reply.
    status_code: u16,
}

impl Step for Delete {
    const ID: &str = "digital-twin-registry/submodel/delete";
    type Output = Deleted;

    fn contract(contract: Contract) -> Contract {
        server_contract(contract)
    }

    fn run(self) -> Result<Deleted> {
        let path = trimmed(&self.path);
        if path.is_empty() || path.contains("://") {
            return Err(Failure::authoring("`path` is empty or a URL; give the `path` that the upload output"));
        }
        Ok(Deleted { status_code: send(Request::delete(url::join(&server_url()?, path)), &self.options)?.status })
    }
}
