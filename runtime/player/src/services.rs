//! The services that a manifest declares, resolved as the run starts.

use serde_json::{Map, Value, json};
use testlab_compiler::plan;
use testlab_contract::{Failure, ServiceClass};
use testlab_language::{Allowance, Declared, Store, suggestion, text};
use testlab_network::{self as network, Auth};

use crate::Refusal;

#[derive(Default)]
pub(crate) struct Services {
    services: Vec<Service>,
    pub mock_port: Option<u16>,
}

struct Service {
    name: String,
    class: ServiceClass,
    /// What steps and references see. It holds no credential.
    public: Value,
}

impl Services {
    /// Stores each service under its names. Also gives the form of the services that the network needs in order to add
    /// their credentials to requests.
    pub fn resolve(
        declared: &[plan::Service],
        store: &mut Store,
        allowance: &mut Allowance,
    ) -> Result<(Self, Vec<network::Service>), Refusal> {
        let (mut services, mut reachable) = (Self::default(), Vec::new());
        for service in declared {
            let refusal = |cause: String| Refusal(format!("the service `{}`: {cause}", service.name));
            let with = allowance.resolve(&service.with, store).map_err(|error| refusal(error.to_string()))?;
            let public = public_form(service, &with);
            if service.class == ServiceClass::MockServer {
                let port = field(&with, "port").parse();
                services.mock_port = Some(port.map_err(|_| refusal("`port` must be a number up to 65535".into()))?);
            } else {
                let base_url = field(&public, "base_url");
                store.declare(&format!("services.{}.base_url", service.name), json!(base_url), Declared::default())?;
                reachable.push(network::Service {
                    name: service.name.clone(),
                    base_url,
                    management_url: public["management_url"].as_str().map(str::to_owned),
                    auth: auth(&with["auth"]).map_err(refusal)?,
                });
            }
            for name in service.store_names() {
                store.declare(&name, public.clone(), Declared::default())?;
            }
            services.services.push(Service { name: service.name.clone(), class: service.class, public });
        }
        Ok((services, reachable))
    }

    /// The service that a parameter names. If the value is an object, only its `name` is read, so that a test cannot
    /// make up a service.
    pub fn named(&self, parameter: &str, value: &Value, classes: &[ServiceClass]) -> Result<Value, Failure> {
        let name = value.as_str().or(value["name"].as_str()).unwrap_or_default();
        let Some(service) = self.services.iter().find(|service| service.name == name) else {
            let hint = suggestion(name, self.services.iter().map(|service| service.name.as_str()));
            return Err(Failure::authoring(format!("`{parameter}` names no service under `env.services`{hint}")));
        };
        if !classes.contains(&service.class) {
            let (class, wanted) = (json!(service.class), json!(classes));
            return Err(Failure::authoring(format!("`{parameter}` takes a service of {wanted}; `{name}` is {class}")));
        }
        Ok(service.public.clone())
    }
}

fn public_form(service: &plan::Service, with: &Value) -> Value {
    let base_url = field(with, "base_url");
    let below = |path: &str| {
        let joined = format!("{}/{}", base_url.trim_end_matches('/'), field(with, path).trim_matches('/'));
        joined.trim_end_matches('/').to_owned()
    };
    let mut public = Map::from_iter([("name".into(), json!(service.name)), ("class".into(), json!(service.class))]);
    let mut add = |name: &str, value: &str| public.insert(name.to_owned(), value.into());
    add("base_url", &base_url);
    match service.class {
        ServiceClass::ConnectorService => {
            let management_url = below("management_path");
            add("management_url", management_url.strip_suffix("/v3").unwrap_or(&management_url));
            add("dsp_url", &below("dsp_path"));
            add("dataspace_version", &field(with, "dataspace_version"));
        }
        ServiceClass::Dtr => _ = add("lookup_path", &field(with, "lookup_path")),
        ServiceClass::DiscoveryService | ServiceClass::MockServer => {}
    }
    Value::Object(public)
}

fn auth(auth: &Value) -> Result<Auth, String> {
    match field(auth, "type").as_str() {
        "none" => Ok(Auth::None),
        "api_key" => Ok(Auth::ApiKey { header: field(auth, "api_key_header"), key: field(auth, "api_key") }),
        "oauth2" => Ok(Auth::OAuth2 {
            token_url: field(auth, "token_url"),
            client_id: field(auth, "client_id"),
            client_secret: field(auth, "client_secret"),
        }),
        _ => Err("`auth.type` must be api_key, oauth2 or none".to_owned()),
    }
}

fn field(object: &Value, name: &str) -> String {
    object.get(name).filter(|value| !value.is_null()).map(|value| text(value).trim().to_owned()).unwrap_or_default()
}
