//! A step for registries that have no lookup.

use testlab_sdk::prelude::*;

testlab_sdk::export! {
    name: "twin-finder",
    summary: "Searches a twin registry that has no lookup.",
    steps: [Find],
}

const MOST_PAGES: u32 = 100;

/// Reads every page of a registry through a data plane, and gives the twins that have a specific asset id.
#[derive(Deserialize, JsonSchema)]
pub struct Find {
    /// The data plane behind which the registry is.
    dataplane_url: String,
    /// The token for it.
    edr_token: Token,
    /// The name of the specific asset id, such as `manufacturerPartId`.
    name: String,
    /// Its value.
    value: String,
    /// How many twins to ask for at once.
    #[schemars(range(min = 1), extend("default" = 100))]
    page_size: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// The twins, in the registry's order.
    twin_ids: Vec<String>,
    /// How many pages were read.
    pages: u32,
}

#[derive(Deserialize)]
struct Page {
    result: Vec<Twin>,
    #[serde(default)]
    paging_metadata: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Twin {
    id: String,
    specific_asset_ids: Option<Vec<Value>>,
}

impl Step for Find {
    const ID: &str = "twin-finder/find";
    type Output = Found;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Found> {
        let mut twin_ids = Vec::new();
        let mut cursor = None;
        for pages in 1..=MOST_PAGES {
            let page = self.page(cursor.as_deref())?;
            twin_ids.extend(page.result.into_iter().filter(|twin| self.wants(twin)).map(|twin| twin.id));
            cursor = page.paging_metadata["cursor"].as_str().map(str::to_owned);
            if cursor.is_none() {
                return Ok(Found { twin_ids, pages });
            }
        }
        Err(Failure::sut(format!("The registry has more than {MOST_PAGES} pages; raise `page_size`")))
    }
}

impl Find {
    fn page(&self, cursor: Option<&str>) -> Result<Page> {
        let mut request = http::Request::get(format!("{}/shell-descriptors", self.dataplane_url.trim_end_matches('/')))
            .header("Authorization", &*self.edr_token)
            .query("limit", self.page_size.to_string());
        if let Some(cursor) = cursor {
            request = request.query("cursor", cursor);
        }
        request.send()?.require_success()?.json()
    }

    fn wants(&self, twin: &Twin) -> bool {
        twin.specific_asset_ids.iter().flatten().any(|id| id["name"] == self.name && id["value"] == self.value)
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::http::Reply;
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn page(id: &str, part: &str, cursor: Option<&str>) -> Reply {
        let twins = json!([{"id": "bare"}, {"id": id, "specificAssetIds": [{"name": "part", "value": part}]}]);
        Reply::with_json(200, &json!({"result": twins, "paging_metadata": {"cursor": cursor}}))
    }

    fn find(host: &TestHost) -> Result<Value> {
        host.run::<Find>(json!({"dataplane_url": "http://plane/", "edr_token": "t", "name": "part", "value": "7"}))
    }

    #[test]
    fn follows_the_cursor_with_the_token() {
        let host = TestHost::new().reply(page("a", "6", Some("next"))).reply(page("b", "7", None));
        assert_eq!(find(&host).unwrap(), json!({"twin_ids": ["b"], "pages": 2}));
        let last = host.requests().pop().unwrap();
        assert_eq!(last.url, "http://plane/shell-descriptors?limit=100&cursor=next");
        assert_eq!(last.header_value("authorization"), Some("t"));
    }

    #[test]
    fn gives_up_on_a_registry_that_never_ends() {
        let host = TestHost::new().on_request(|_| Ok(page("a", "6", Some("again"))));
        assert!(find(&host).unwrap_err().message.contains("more than 100 pages"));
    }
}
