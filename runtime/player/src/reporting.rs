//! Runs a component's `report` export, after the run.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use testlab_compiler::Source;
use testlab_contract::Failure;
use testlab_mask::Masker;
use testlab_network::{self as network, Caller, Cookies, Grant, Network};
use testlab_sandbox::{Host, Invocation, Reply, Request, Rights, async_trait};
use testlab_settings::{Bindings, Inputs, NetworkMode};

use crate::host::{guest_reply, network_request};
use crate::{Extension, Platform, Refusal};

/// Turns the JSON report `run` into the extension's `format`. Only an installed plugin may send requests meanwhile.
pub async fn render_report(
    platform: &Platform,
    extension: &Extension,
    format: &str,
    run: &Value,
) -> Result<Vec<u8>, Refusal> {
    let settings = &*platform.settings;
    let network = Network::new(network::Config {
        transport: Arc::clone(&platform.transport),
        mode: settings.network.unwrap_or(NetworkMode::Open),
        settings,
        bindings: &Bindings::resolve(settings, &Inputs::new(), &Default::default())?,
        services: Vec::new(),
        variables: Vec::new(),
        resource_prefix: format!("testlab:{}:", run["run_id"].as_str().unwrap_or_default()),
        mocks: None,
        masker: Arc::new(Masker::new()),
    })?;
    let is_installed = matches!(extension.entry.source, Source::Installed { .. });
    let grant = if is_installed { extension.grant(&network)? } else { None };
    let invocation = Invocation {
        rights: Rights { http: grant.is_some(), ..Rights::default() },
        host: Arc::new(Reporter { network, grant, cookies: Cookies::default() }),
        wall_time: Duration::try_from_secs_f64(settings.default_timeout_s).ok(),
    };
    Ok(extension.component.report(invocation, format, run).await?)
}

struct Reporter {
    network: Network,
    grant: Option<Grant>,
    cookies: Cookies,
}

#[async_trait]
impl Host for Reporter {
    async fn send(&self, request: Request) -> Result<Reply, Failure> {
        let grant = self.grant.as_ref().ok_or_else(|| Failure::denied("only an installed plugin's report may send"))?;
        let discard_body = request.discard_body;
        let reply =
            self.network.send(Caller::Component(grant), network_request(request), &self.cookies, &|_| {}).await?;
        Ok(guest_reply(0, &reply, discard_body))
    }
}
