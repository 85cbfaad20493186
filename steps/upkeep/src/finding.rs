use testlab_sdk::prelude::*;

/// For a service that only has to say that it is there.
pub const TIMEOUT: Seconds = Seconds(3.0);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Fault,
    Unchecked,
}

#[derive(Serialize, JsonSchema)]
struct Finding {
    setting: String,
    status: Status,
    message: String,
    remedy: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Findings {
    findings: Vec<Finding>,
}

/// A field of a binding.
pub fn setting(binding: &str, field: &str) -> String {
    format!("infrastructure.{binding}.{field}")
}

impl Findings {
    pub fn ok(&mut self, setting: String, message: impl Into<String>) {
        self.findings.push(Finding { setting, status: Status::Ok, message: message.into(), remedy: None });
    }

    pub fn fault(&mut self, setting: String, message: impl Into<String>, remedy: impl Into<String>) {
        let (message, remedy) = (message.into(), Some(remedy.into()));
        self.findings.push(Finding { setting, status: Status::Fault, message, remedy });
    }

    pub fn unchecked(&mut self, setting: String, message: impl Into<String>, remedy: impl Into<String>) {
        let (message, remedy) = (message.into(), Some(remedy.into()));
        self.findings.push(Finding { setting, status: Status::Unchecked, message, remedy });
    }

    pub fn unreachable(&mut self, setting: String, reason: &str) {
        let remedy = match reason {
            _ if reason.contains("certificate") => {
                "name its authority in the setting `ca_file`, or mend the certificate"
            }
            _ if reason.contains("InvalidContentType") => "this port does not speak TLS; write http://",
            _ => "correct the scheme, host and port, or start the service; behind a proxy, check NO_PROXY too",
        };
        self.fault(setting, without_pointer(reason), remedy);
    }
}

/// The host ends some failures by pointing to the very command that shows them.
pub fn without_pointer(reason: &str) -> &str {
    reason.split_once("; check `infrastructure.").map_or(reason, |(cause, _)| cause)
}

/// The scheme, host and port of `url`.
pub fn origin_of(url: &str) -> &str {
    url.match_indices('/').nth(2).map_or(url, |(end, _)| &url[..end])
}
