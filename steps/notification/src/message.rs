//! The form that the Catena-X industry core gives a notification.

use testlab_sdk::prelude::*;
use uuid::Uuid;

#[derive(Serialize, Deserialize)]
pub struct Message {
    pub header: Header,
    #[serde(default)]
    content: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    #[serde(alias = "message_id", default = "random::uuid")]
    pub message_id: String,
    context: String,
    #[serde(alias = "sent_date_time", default = "now")]
    sent_date_time: String,
    #[serde(alias = "sender_bpn")]
    sender_bpn: String,
    #[serde(alias = "receiver_bpn")]
    receiver_bpn: String,
    #[serde(default = "current_version")]
    version: String,
    #[serde(alias = "expected_response_by", skip_serializing_if = "Option::is_none")]
    expected_response_by: Option<String>,
    #[serde(alias = "related_message_id", skip_serializing_if = "Option::is_none")]
    related_message_id: Option<String>,
}

fn now() -> String {
    format!("{:.3}", clock::now())
}

fn current_version() -> String {
    "3.0.0".to_owned()
}

fn invalid(reason: &str) -> Failure {
    Failure::authoring(format!("the notification is invalid: {reason}; to send it as written, give `dataplane_url`"))
}

impl Message {
    /// Checks what the test wrote and fills in the defaults.
    pub fn complete(written: Map<String, Value>) -> Result<Self> {
        let mut message: Self =
            serde_path_to_error::deserialize(Value::Object(written)).map_err(|error| invalid(&error.to_string()))?;
        message.header.check()?;
        message.content.entry("listOfAffectedItems").or_insert_with(|| json!([]));
        Ok(message)
    }
}

impl Header {
    fn check(&self) -> Result<()> {
        let is_uuid = |id: &String| Uuid::try_parse(id).is_ok();
        let rules = [
            (!self.context.is_empty(), "`context` is empty"),
            (is_bpnl(&self.sender_bpn), "`senderBpn` is not BPNL and 12 letters or digits"),
            (is_bpnl(&self.receiver_bpn), "`receiverBpn` is not BPNL and 12 letters or digits"),
            (self.sender_bpn != self.receiver_bpn, "`senderBpn` and `receiverBpn` are the same"),
            (is_uuid(&self.message_id), "`messageId` is not a UUID"),
            (self.related_message_id.as_ref().is_none_or(is_uuid), "`relatedMessageId` is not a UUID"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, reason)| Err(invalid(reason)))
    }
}

fn is_bpnl(text: &str) -> bool {
    text.strip_prefix("BPNL")
        .is_some_and(|rest| rest.len() == 12 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}
