use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use testlab_contract::{Parameter, ServiceClass};

use crate::mark::Mark;

/// The classes of service that a [`Service`] parameter accepts.
pub mod class {
    use testlab_contract::ServiceClass;

    pub trait Class {
        const ACCEPTED: &[ServiceClass];
    }

    /// Any service that can be called.
    #[derive(Clone, Debug)]
    pub struct Any;

    #[derive(Clone, Debug)]
    pub struct Connector;

    #[derive(Clone, Debug)]
    pub struct Dtr;

    #[derive(Clone, Debug)]
    pub struct Discovery;

    impl Class for Any {
        const ACCEPTED: &[ServiceClass] =
            &[ServiceClass::ConnectorService, ServiceClass::Dtr, ServiceClass::DiscoveryService];
    }

    impl Class for Connector {
        const ACCEPTED: &[ServiceClass] = &[ServiceClass::ConnectorService];
    }

    impl Class for Dtr {
        const ACCEPTED: &[ServiceClass] = &[ServiceClass::Dtr];
    }

    impl Class for Discovery {
        const ACCEPTED: &[ServiceClass] = &[ServiceClass::DiscoveryService];
    }
}

/// A service of the TCK's `env.services`. The test names it, and the step receives all of it but its credentials,
/// which [`Request::service`](crate::http::Request::service) asks the host to add.
#[derive(Clone, Debug, Deserialize)]
pub struct Service<C = class::Any> {
    pub name: String,
    pub class: ServiceClass,
    pub base_url: String,
    pub management_url: Option<String>,
    pub dsp_url: Option<String>,
    pub dataspace_version: Option<String>,
    pub lookup_path: Option<String>,
    #[serde(skip)]
    accepted: PhantomData<C>,
}

impl<C: class::Class> JsonSchema for Service<C> {
    fn schema_name() -> Cow<'static, str> {
        "Service".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        Mark(Parameter { service: C::ACCEPTED.to_vec(), ..Parameter::default() })
            .on(json_schema!({"type": ["string", "object"]}))
    }
}
