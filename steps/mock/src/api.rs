use testlab_sdk::mocks::{Endpoint, MockReply, Registered, Responder};
use testlab_sdk::prelude::*;

/// Opens an endpoint that gives every call the same reply, and keeps a call for a later wait.
#[derive(Deserialize, JsonSchema)]
pub struct Api {
    #[serde(flatten)]
    endpoint: Endpoint,
    /// The status of the reply.
    #[schemars(extend("default" = 200))]
    response_status: u16,
    /// The body of the reply. It is sent as JSON, unless it is text and the headers name another content type.
    #[schemars(extend("default" = {}))]
    response_body: Value,
    /// The headers of the reply.
    #[serde(default)]
    response_headers: IndexMap<String, String>,
}

impl Step for Api {
    const ID: &str = "mock/api";
    type Output = Registered;

    fn contract(contract: Contract) -> Contract {
        contract.mock_role(Endpoint::role())
    }

    fn run(self) -> Result<Registered> {
        let headers = self.response_headers.into_iter().collect();
        self.endpoint.register(Responder::Fixed(MockReply {
            status: self.response_status,
            headers,
            body: self.response_body,
        }))
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    #[test]
    fn by_default_it_answers_a_keyed_post_with_an_empty_object() {
        let host = TestHost::new();
        let output = host.run::<Api>(json!({"path": "hook"})).unwrap();
        let route = &host.routes()[0];
        assert_eq!((route.method.as_str(), route.path.as_str(), route.listen), ("POST", "/hook", true));
        assert_eq!(route.key_header.as_deref(), Some("x-api-key"));
        assert!(matches!(&route.responder, Responder::Fixed(reply) if reply.status == 200 && reply.body == json!({})));
        assert_eq!(output["mock"]["full_mock_url"], output["full_mock_url"]);
    }

    #[test]
    fn the_reply_is_as_written_and_the_id_names_the_url() {
        let host = TestHost::new();
        let with = json!({
            "id": "inbox", "path": "/in", "public": true,
            "response_status": 201, "response_body": [1.5], "response_headers": {"X-By": "lab"},
        });
        let output = host.run::<Api>(with).unwrap();
        let Responder::Fixed(reply) = &host.routes()[0].responder else { panic!("the reply is not fixed") };
        assert_eq!((reply.status, &reply.body), (201, &json!([1.5])));
        assert_eq!(reply.headers, [("X-By".to_owned(), "lab".to_owned())]);
        assert_eq!((host.stored("inbox").as_ref(), &output["api_key"]), (Some(&output["full_mock_url"]), &json!("")));
    }
}
