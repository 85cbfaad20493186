use testlab_dataspace::dataplane::{self, DataPlane};
use testlab_dataspace::{Connector, ConnectorChoice, CounterpartyChoice, Flow, json_or_text, management_contract};
use testlab_sdk::contract::{Checkpoint, CheckpointKind, Direction, Via};
use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;

use crate::discover::event_api;
use crate::message::Message;

/// Posts a notification to a partner. With `dataplane_url` it goes there as written; without, its header is checked and
/// completed, and the partner's event API is negotiated first. Any status passes.
#[derive(Deserialize, JsonSchema)]
pub struct SendNotification {
    /// The notification: `header` and `content`.
    notification: Option<Map<String, Value>>,
    /// Another name for `notification`.
    content: Option<Map<String, Value>>,
    /// What follows the data plane's URL.
    #[serde(default)]
    endpoint_path: String,
    /// A data plane that the test has negotiated itself, or its data address.
    dataplane_url: Option<Document>,
    /// The token for `dataplane_url`. Without it, no `Authorization` is sent.
    edr_token: Option<Token>,
    #[serde(flatten)]
    provider: CounterpartyChoice,
    /// Seconds allowed for the post.
    #[schemars(extend("default" = 30, "exclusiveMinimum" = 0))]
    timeout: Seconds,
    #[serde(flatten)]
    connector: ConnectorChoice,
}

#[derive(Serialize, JsonSchema)]
pub struct Receipt {
    /// The status of the receiver's reply.
    status_code: u16,
    /// Its body, as JSON if it is that and else as text. The members of an object are outputs too.
    response_body: Value,
    /// Its headers, with their names in lower case.
    response_headers: IndexMap<String, String>,
    #[serde(flatten)]
    members: Map<String, Value>,
}

impl Step for SendNotification {
    const ID: &str = "notification/consumer/send";
    type Output = Receipt;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract).needs(&[Need::Credentials]).checkpoint(Checkpoint {
            direction: Direction::Outbound,
            kind: CheckpointKind::Wait,
            via: Some(Via::Dataplane),
            timeout_parameter: None,
            action_parameter: None,
        })
    }

    fn run(mut self) -> Result<Receipt> {
        let written = self.notification.take().or(self.content.take());
        let written = written.ok_or_else(|| Failure::authoring("there is nothing to send; give `notification`"))?;
        match self.dataplane_url.take().filter(|address| address.0 != "") {
            Some(address) => self.send_as_written(&address.0, &written),
            None => self.negotiate_and_send(&Message::complete(written)?),
        }
    }
}

impl SendNotification {
    fn send_as_written(self, address: &Value, written: &Map<String, Value>) -> Result<Receipt> {
        let token = self.edr_token.map(|token| token.0).filter(|token| !token.is_empty());
        let plane = DataPlane { url: dataplane::endpoint(address)?, token };
        let reply = post(&plane, &self.endpoint_path, written, self.timeout)?;
        Ok(Receipt::new(&reply, json!({})))
    }

    fn negotiate_and_send(self, message: &Message) -> Result<Receipt> {
        let flow = Flow::new(self.connector.or(Connector::engine)?, self.provider.resolve()?, vec![event_api()]);
        let access = flow.run()?.address.seal()?;
        let plane = DataPlane { url: access.dataplane_url, token: Some(access.edr_token) };
        let reply = post(&plane, self.endpoint_path.trim_end_matches('/'), message, self.timeout)?;
        // An empty body becomes `sent` only on success, so that a refusal does not read as a delivery.
        let sent = json!({"status": "sent", "message_id": message.header.message_id});
        Ok(Receipt::new(&reply, if reply.is_success() { sent } else { json!({}) }))
    }
}

/// Posts to a data plane. This step may call management APIs, but others chose this address. So the address is checked
/// without that right, and no redirect is followed.
fn post(plane: &DataPlane, path: &str, body: &impl Serialize, timeout: Seconds) -> Result<Reply> {
    let request = plane.request("POST", path).json(body).timeout(timeout).follow_redirects(false);
    http::permit_relay(&request.url)?;
    request.send()
}

impl Receipt {
    fn new(reply: &Reply, body_if_empty: Value) -> Self {
        let response_body = if reply.body.is_empty() { body_if_empty } else { json_or_text(reply) };
        let mut members = response_body.as_object().cloned().unwrap_or_default();
        members.retain(|name, _| !matches!(name.as_str(), "status_code" | "response_body" | "response_headers"));
        let response_headers = reply.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone())).collect();
        Self { status_code: reply.status, response_body, response_headers, members }
    }
}
