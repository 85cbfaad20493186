use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use testlab_sdk::prelude::*;
use testlab_sdk::trace::Check;

/// Reads a twin from a registry, follows each of its submodel links, and checks that it gives a JSON object.
#[derive(Deserialize, JsonSchema)]
pub struct CheckSubmodels {
    /// The registry's API, such as `https://registry.example.com/api/v3`.
    registry_url: String,
    /// The id of the twin's shell.
    twin_id: String,
    /// The semantic ids for which the twin must have a submodel.
    #[serde(default)]
    required_aspects: Vec<String>,
    /// Headers for the registry. The links are the service's to choose, so they get none.
    #[serde(default)]
    headers: Headers,
}

#[derive(Serialize, JsonSchema)]
pub struct Audit {
    /// The semantic ids of the twin's submodels.
    aspects: Vec<String>,
    /// How many links gave a document.
    working_links: usize,
    /// The links that did not.
    broken_links: Vec<String>,
}

impl Step for CheckSubmodels {
    const ID: &str = "twin-audit/check_submodels";
    type Output = Outcome<Audit>;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Outcome<Audit>> {
        let id = BASE64_URL_SAFE_NO_PAD.encode(&self.twin_id);
        let url = format!("{}/shell-descriptors/{id}", self.registry_url.trim_end_matches('/'));
        let reply = http::Request::get(url).headers(&self.headers).send()?.require_success()?;
        let twin: Value = reply.json()?;
        let submodels = items(&twin["submodelDescriptors"]);
        Check::new("the twin has a submodel", !submodels.is_empty()).record();

        let mut audit = Audit { aspects: Vec::new(), working_links: 0, broken_links: Vec::new() };
        for submodel in submodels {
            audit.add(submodel)?;
        }
        for aspect in &self.required_aspects {
            let present = audit.aspects.contains(aspect);
            Check::new("the twin has a required aspect", present).expected(aspect).actual(&audit.aspects).record();
        }
        // The test's own checks see the registry's reply, not the last link's.
        Ok(Outcome::new(audit).call(reply.call))
    }
}

impl Audit {
    fn add(&mut self, submodel: &Value) -> Result<()> {
        let id = submodel["id"].as_str().unwrap_or("a submodel with no id");
        let aspect = submodel["semanticId"]["keys"][0]["value"].as_str();
        Check::new(format!("{id} has a semantic id"), aspect.is_some()).soft().record();
        self.aspects.extend(aspect.map(str::to_owned));

        let endpoints = items(&submodel["endpoints"]).iter();
        let links: Vec<_> = endpoints.filter_map(|endpoint| endpoint["protocolInformation"]["href"].as_str()).collect();
        Check::new(format!("{id} has a link"), !links.is_empty()).record();
        for link in links {
            let fault = fault_of(link)?;
            match fault {
                None => self.working_links += 1,
                Some(_) => self.broken_links.push(link.to_owned()),
            }
            Check::new(format!("{id} can be read"), fault.is_none()).message(fault.unwrap_or_default()).record();
        }
        Ok(())
    }
}

/// A broken link is a finding, and the audit goes on. A link outside the grant ends it.
fn fault_of(link: &str) -> Result<Option<String>> {
    let document = http::Request::get(link).send().and_then(|reply| reply.require_success()?.json::<Map<_, _>>());
    match document {
        Ok(_) => Ok(None),
        Err(failure) if failure.origin == Origin::Sut => Ok(Some(failure.message)),
        Err(failure) => Err(failure),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use testlab_sdk::http::Reply;
    use testlab_sdk::testing::TestHost;

    use super::*;

    /// A registry whose twin has a submodel of each name.
    fn registry(names: &[&str]) -> TestHost {
        let submodel = |name| {
            json!({
                "id": name,
                "semanticId": {"keys": [{"value": format!("urn:{name}")}]},
                "endpoints": [{"protocolInformation": {"href": format!("http://data/{name}")}}],
            })
        };
        let submodels: Vec<_> = names.iter().map(submodel).collect();
        TestHost::new().reply(Reply::with_json(200, &json!({"submodelDescriptors": submodels})))
    }

    fn audit(host: &TestHost, required: &[&str]) -> Result<Value> {
        host.run::<CheckSubmodels>(json!({
            "registry_url": "http://dtr/", "twin_id": "urn:1", "required_aspects": required, "headers": {"Edc-Bpn": "B"},
        }))
    }

    fn failed(host: &TestHost) -> Vec<String> {
        host.checks().into_iter().filter(|check| !check.passed).map(|check| check.name).collect()
    }

    #[test]
    fn follows_each_link_and_keeps_the_headers_for_the_registry() {
        let host = registry(&["a", "b"]).on_request(|_| Ok(Reply::with_json(200, &json!({}))));
        let output = audit(&host, &["urn:b"]).unwrap();
        assert_eq!(output, json!({"aspects": ["urn:a", "urn:b"], "working_links": 2, "broken_links": []}));
        assert!(failed(&host).is_empty());
        let sent: Vec<_> = host.requests().into_iter().map(|request| (request.url, request.headers.len())).collect();
        assert_eq!(sent[..2], [("http://dtr/shell-descriptors/dXJuOjE".into(), 1), ("http://data/a".into(), 0)]);
    }

    #[test]
    fn reports_every_broken_link_and_missing_aspect() {
        let host = registry(&["gone", "html", "down"])
            .reply(Reply::new(404))
            .reply(Reply::with_text(200, "<html>"))
            .fail(Failure::sut("refused").with_code(code::TRANSPORT_FAILED));
        assert_eq!(audit(&host, &["urn:other"]).unwrap()["working_links"], 0);
        let expected = ["gone can be read", "html can be read", "down can be read", "the twin has a required aspect"];
        assert_eq!(failed(&host), expected);
    }

    #[test]
    fn a_twin_with_no_submodel_fails() {
        let host = registry(&[]);
        audit(&host, &[]).unwrap();
        assert_eq!(failed(&host), ["the twin has a submodel"]);
    }

    #[test]
    fn a_denied_link_is_not_blamed_on_the_twin() {
        let host = registry(&["a"]).fail(Failure::denied("not allowed"));
        assert_eq!(audit(&host, &[]), Err(Failure::denied("not allowed")));
    }
}
