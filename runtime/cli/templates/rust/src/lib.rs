use testlab_sdk::prelude::*;

testlab_sdk::export! {
    name: "{{name}}",
    summary: "Steps of {{name}}.",
    steps: [ParseBpn, Health],
}

/// Tells what a business partner number stands for.
#[derive(Deserialize, JsonSchema)]
struct ParseBpn {
    /// A number such as `BPNL000000000001`.
    bpn: String,
}

#[derive(Serialize, JsonSchema)]
struct Partner {
    /// `legal_entity`, `site` or `address`.
    kind: &'static str,
}

impl Step for ParseBpn {
    const ID: &str = "{{name}}/parse_bpn";
    type Output = Partner;

    fn run(self) -> Result<Partner> {
        let kind = match self.bpn.get(..4).filter(|_| self.bpn.len() == 16) {
            Some("BPNL") => "legal_entity",
            Some("BPNS") => "site",
            Some("BPNA") => "address",
            _ => return Err(Failure::sut(format!("'{}' is not a BPN", self.bpn))),
        };
        Ok(Partner { kind })
    }
}

/// Reads a service's `/health`, and fails unless it succeeds. The TCK must list the service under `allow.http`.
#[derive(Deserialize, JsonSchema)]
struct Health {
    /// The service's address.
    base_url: String,
}

impl Step for Health {
    const ID: &str = "{{name}}/health";
    type Output = Value;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Value> {
        let url = format!("{}/health", self.base_url);
        http::Request::get(url).send()?.require_success()?.json()
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::http::Reply;
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn only_a_whole_bpn_has_a_kind() {
        let host = TestHost::new();
        let output = host.run::<ParseBpn>(json!({"bpn": "BPNA000000000001"}));
        assert_eq!(output, Ok(json!({"kind": "address"})));
        assert!(host.run::<ParseBpn>(json!({"bpn": "BPNA1"})).is_err());
    }

    #[test]
    fn health_gives_the_services_answer() {
        let host = TestHost::new().reply(Reply::with_json(200, &json!({"status": "UP"})));
        let output = host.run::<Health>(json!({"base_url": "https://example.com"}));
        assert_eq!(output, Ok(json!({"status": "UP"})));
        assert_eq!(host.requests()[0].url, "https://example.com/health");
    }
}
