//! All that is settled before the first step: inputs, bindings, services, the mock server and grants.

use std::sync::Arc;

use serde_json::json;
use testlab_compiler::plan::{Plan, Test};
use testlab_contract::Need;
use testlab_language::{Allowance, Declared, Store};
use testlab_mask::{Masker, Source, is_secret_name};
use testlab_mocks::{MockHub, RunMocks, Server};
use testlab_network::{self as network, Consent, Network, OwnMocks};
use testlab_settings::{Bindings, Discovery, NetworkMode, Settings};

use crate::extensions::{Guest, Guests};
use crate::services::Services;
use crate::{InputFault, Platform, Program, Refusal, RunOptions, SharedMocks, inputs, overrides, remote};

pub(crate) struct Prepared {
    pub store: Store,
    pub bindings: Bindings,
    pub services: Services,
    pub network: Network,
    pub guests: Guests,
    pub mocks: Option<Mocks>,
    /// What the operator must agree to, one item a line.
    pub consent: Vec<String>,
    /// Set if an item of `consent` needs a flag that was not given.
    pub ungranted: Option<Refusal>,
}

pub(crate) struct Mocks {
    pub run: RunMocks,
    /// The listener that this run started for itself.
    pub server: Option<Server>,
    pub port: u16,
    local_url: String,
}

pub(crate) struct Preparation<'a> {
    pub platform: &'a Platform,
    pub program: &'a Program,
    pub options: &'a RunOptions,
    /// The tests that will run.
    pub tests: Vec<&'a Test>,
    pub masker: &'a Arc<Masker>,
}

pub(crate) fn network_mode(settings: &Settings, plan: &Plan, options: &RunOptions) -> NetworkMode {
    if options.participant.is_some() {
        return NetworkMode::Strict;
    }
    settings.network.unwrap_or(if plan.components.is_empty() { NetworkMode::Open } else { NetworkMode::Strict })
}

impl Preparation<'_> {
    pub fn prepare(&self) -> Result<Prepared, Refusal> {
        let (plan, settings, supplied) = (&self.program.plan, &*self.platform.settings, &self.options.inputs);
        overrides::check(plan, self.options)?;
        let resource_prefix = format!("testlab:{}:", self.options.run_id);
        let mut store = inputs::initial_store(plan, supplied, &settings.limits, self.masker)?;
        store.declare("execution.id", json!(self.options.run_id), Declared::default())?;
        store.declare("execution.resource_prefix", json!(resource_prefix), Declared::default())?;
        let bindings = self.bind(&mut store)?;
        let allowance = &mut Allowance::default();
        let (services, reachable) = Services::resolve(&plan.services, &mut store, allowance)?;
        let values = inputs::starting_values(plan, supplied, &store, allowance)?;
        let is_secret = |id: &str| plan.variables.iter().any(|variable| variable.secret && variable.id == id);
        for (_, value) in values.iter().filter(|(id, _)| is_secret(id)) {
            self.masker.add_value(value, Source::Declared);
        }
        if self.masker.turned_away() > 0 {
            return Err(Refusal(
                "the TCK's secret variables are too large to be masked; declare only the secrets so".into(),
            ));
        }

        let used = self.program.used_by(self.tests.iter().copied());
        let has_mocks =
            self.tests.iter().any(|test| test.needs(Need::Mocks)) || used.iter().any(|used| used.allow.mocks);
        let mocks = has_mocks.then(|| self.open_mocks(services.mock_port)).transpose()?;
        let is_operators = |id: &str| !self.options.inputs_are_remote && supplied.contains_key(id);
        let mut network = Network::new(network::Config {
            transport: Arc::clone(&self.platform.transport),
            mode: network_mode(settings, plan, self.options),
            settings,
            bindings: &bindings,
            services: reachable,
            variables: (values.iter())
                .map(|(id, value)| network::Variable { id, value, from_operator: is_operators(id) })
                .collect(),
            resource_prefix,
            mocks: (mocks.as_ref()).map(|mocks| OwnMocks {
                base_url: mocks.run.base_url().to_owned(),
                local_url: mocks.local_url.clone(),
            }),
            masker: Arc::clone(self.masker),
        })?;
        if let Some(participant) = &self.options.participant {
            network.fence_in(participant.fence.clone());
        }
        for (name, handle) in network.vault().binding_handles() {
            store.declare(&name, json!(handle), Declared::default())?;
        }

        let mut guests = Guests::new();
        for extension in used {
            guests.insert(extension.entry.index, Arc::new(Guest::new(extension, &network)?));
        }
        let (consent, ungranted) = if plan.components.is_empty() { Default::default() } else { self.consent(&guests) };
        let consent = consent.iter().map(|line| self.masker.operator_text(line).into_owned()).collect();
        Ok(Prepared { store, bindings, services, network, guests, mocks, consent, ungranted })
    }

    fn bind(&self, store: &mut Store) -> Result<Bindings, Refusal> {
        let bindings =
            Bindings::resolve(&self.platform.settings, &self.options.inputs, &self.program.plan.requirements)?;
        bindings.check_form()?;
        if self.program.plan.needs_discovery && bindings.discovery().field("finder_url").is_none() {
            let setting = Discovery::variable("finder_url");
            return Err(Refusal(format!("this TCK needs {setting} (TESTLAB_ENGINE_DISCOVERY_FINDER_URL); set it")));
        }
        InputFault::refuse(remote::faults(&self.platform.settings, self.program, self.options))?;
        bindings.secrets().for_each(|key| self.masker.add(key, Source::Operator));
        bindings.key_headers().for_each(|name| self.masker.add_header_name(name));
        let of_discovery = bindings.discovery().fields().map(|(field, value)| (Discovery::variable(field), value));
        for (name, value) in bindings.iter().flat_map(|binding| binding.variables()).chain(of_discovery) {
            store.declare(&name, json!(value), Declared::default())?;
        }
        Ok(bindings)
    }

    fn open_mocks(&self, declared_port: Option<u16>) -> Result<Mocks, Refusal> {
        let settings = &self.platform.settings;
        let port = declared_port.filter(|_| !settings.server_port.explicit).unwrap_or(settings.server_port.value);
        let replay = self.options.world.replay();
        let (recorded_port, recorded_key) = replay.and_then(|replay| replay.mocks.clone()).unzip();
        let (hub, port, server) = match &self.options.mocks {
            _ if replay.is_some() => (MockHub::new(0), recorded_port.unwrap_or(port), None),
            Some(SharedMocks { hub, port }) => (hub.clone(), *port, None),
            None => {
                let hub = MockHub::new(settings.limits.reply_bytes);
                let server = hub.listen(settings.mock_bind_address(), port)?;
                (hub, server.port(), Some(server))
            }
        };
        let local_origin = format!("http://localhost:{port}");
        let (id, origin) = (&self.options.run_id, settings.mock_public_url.as_ref().unwrap_or(&local_origin));
        let run = recorded_key.map_or_else(|| hub.open_run(id, origin), |key| hub.reopen_run(id, origin, key))?;
        if self.options.participant.is_some() {
            run.keep_private();
        }
        self.masker.add(run.key(), Source::Revealable);
        Ok(Mocks { run, server, port, local_url: format!("{local_origin}/runs/{id}") })
    }

    fn consent(&self, guests: &Guests) -> (Vec<String>, Option<Refusal>) {
        let variables = &self.program.plan.variables;
        let is_secret = |name: &String| {
            let is_declared_secret = variables.iter().any(|variable| variable.secret && variable.id == *name);
            is_declared_secret || (is_secret_name(name) && !overrides::is_of_a_binding(name))
        };
        let public_mocks = self.tests.iter().flat_map(|test| {
            test.public_mocks().map(|step| format!("{}: {}", test.id, step.id.as_ref().unwrap_or(&step.uses)))
        });
        let consent = Consent {
            grants: guests.values().filter_map(|guest| guest.grant.as_ref()).collect(),
            secret_inputs: self.options.inputs.keys().filter(|name| is_secret(name)).cloned().collect(),
            public_mocks: public_mocks.collect(),
        };
        let mut lines = consent.lines();
        let flags = consent.missing_flags();
        let ungranted = (!flags.is_empty()).then(|| {
            Refusal(format!(
                "the TCK's components ask for more than you have allowed. To allow it, add {} (on a server, list the \
                 targets in the setting `allow`)",
                flags.join(" ")
            ))
        });
        let listed = lines.len();
        for extension in guests.values().map(|guest| &guest.extension) {
            let name = &extension.entry.name;
            lines.extend(extension.other_grants().iter().map(|grant| format!("`{name}` may use {grant}")));
        }
        let is_shown = ungranted.is_some() || consent.needs_approval() || lines.len() > listed;
        (if is_shown { lines } else { Vec::new() }, ungranted)
    }
}
