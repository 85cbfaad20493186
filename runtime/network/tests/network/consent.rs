//! Nothing here sends a request.

use testlab_network::{Auth, Consent, Grant, Service, Source};

use crate::support::*;

fn dataspace() -> Setup {
    let service = |name: &str, url: &str, is_connector: bool| Service {
        name: name.to_owned(),
        base_url: url.to_owned(),
        management_url: is_connector.then(|| format!("{url}/management")),
        auth: Auth::None,
    };
    Setup::strict()
        .bind("sut.dtr.base_url", "https://dtr.test/api")
        .bind("engine.dtr.base_url", "https://own-dtr.test")
        .bind("sut.connector.dsp_url", "https://dsp.test")
        .bind("sut.connector.management_url", "https://edc.test/management")
        .supplied("supplied", "https://supplied.test/a")
        .written("fallback", "https://a.written.test")
        .service(service("registry", "https://supplied.test", false))
        .service(service("seller", "https://supplied.test", true))
        .service(service("theirs", "https://b.written.test", false))
}

fn consent(grant: &Grant) -> Consent<'_> {
    Consent { grants: vec![grant], secret_inputs: Vec::new(), public_mocks: Vec::new() }
}

#[test]
fn yes_covers_the_registry_data_planes_and_supplied_addresses() {
    let grant = dataspace().start().grant(&["sut.dtr", "dataplanes", "env.supplied", "services.registry", "env.unset"]);
    assert_eq!(consent(&grant).missing_flags(), Vec::<String>::new());
    assert!(consent(&grant).needs_approval());
}

#[test]
fn connectors_the_engine_and_the_tcks_own_addresses_need_a_flag() {
    let targets =
        ["sut.connector", "engine.dtr", "env.fallback", "services.seller", "services.theirs", "https://dtr.test:443"];
    let grant = dataspace().start().grant(&targets);
    assert_eq!(consent(&grant).missing_flags(), targets.map(|target| format!("--allow {target}")));

    let grant = targets.iter().fold(dataspace(), |setup, target| setup.allow(target)).start().grant(&targets);
    assert!(consent(&grant).missing_flags().is_empty() && !consent(&grant).needs_approval());
}

#[test]
fn allowing_an_origin_covers_its_names_but_never_a_connector() {
    let setup = dataspace().allow("https://*.written.test").allow("https://edc.test").allow("https://dsp.test");
    let grant = setup.start().grant(&["env.fallback", "services.theirs", "sut.connector", "https://*.test"]);
    assert_eq!(consent(&grant).missing_flags(), ["--allow sut.connector", "--allow 'https://*.test:443'"]);
}

#[test]
fn the_list_says_what_each_item_gives_away() {
    let grant = dataspace().start().grant(&["sut.dtr", "sut.connector"]);
    let lines = Consent { secret_inputs: vec!["password".to_owned()], ..consent(&grant) }.lines();
    assert_eq!(lines[0], "The component acme may call sut.dtr (https://dtr.test:443)");
    assert!(lines[1].ends_with("administrator's rights on that connector: needs --allow sut.connector"), "{lines:?}");
    assert_eq!(lines[2], "The TCK sees the secret input password");
}

#[test]
fn a_bad_target_names_its_component() {
    let failure = dataspace().start().network.grant("acme", Source::Shipped, &["sut".to_owned()]).unwrap_err();
    assert!(failure.message.contains("`acme`, `sut` is not a target"), "{failure}");
}
