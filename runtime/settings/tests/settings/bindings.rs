use testlab_settings::{BindingId, Bindings, Error, Inputs, Requirement, Requirements, Standard};

use crate::{assert_mentions, load};

const ENGINE: &str = "infrastructure: {engine: {connector: {management_url: 'http://edc.test/m', api_key: old, name: file, dsp_url: d}}}\n";

fn inputs(fields: &[(&str, &str)]) -> Inputs {
    fields.iter().map(|(name, value)| (format!("infrastructure.{name}"), (*value).into())).collect()
}

fn resolve(file: &str, fields: &[(&str, &str)], requirements: &Requirements) -> Result<Bindings, Error> {
    Bindings::resolve(&load(file, &[]).unwrap(), &inputs(fields), requirements)
}

fn stated(binding: BindingId, required: bool, standard: Option<(&str, Option<&str>)>) -> Requirement {
    let standard = standard.map(|(id, version)| Standard { id: id.into(), version: version.map(Into::into) });
    Requirement { binding, required, standard }
}

#[test]
fn later_sources_win_field_by_field_and_defaults_fill_the_rest() {
    let variables = [
        ("TESTLAB_ENGINE_CONNECTOR_NAME", "env"),
        ("TESTLAB_ENGINE_CONNECTOR_PARTICIPANT_ID", " env "),
        ("TESTLAB_ENGINE_CONNECTOR_DSP_URL", ""),
        ("TESTLAB_SUT_CONNECTOR_NAME", "not bound by a name"),
    ];
    let inputs = inputs(&[("engine.connector.name", "var"), ("ordinary", "x")]);
    let bindings = Bindings::resolve(&load(ENGINE, &variables).unwrap(), &inputs, &Requirements::default()).unwrap();
    let all: Vec<_> =
        bindings.iter().flat_map(|binding| binding.variables()).map(|(k, v)| format!("{k}={v}")).collect();
    let expected = "version=saturn standard=CX-0018 management_url=http://edc.test/m api_key_header=x-api-key \
                    participant_id=env name=var";
    assert_eq!(all.join(" ").replace("infrastructure.engine.connector.", ""), expected);
    assert!(bindings.get(BindingId::SUT_CONNECTOR).is_none());
}

#[test]
fn an_unknown_field_is_refused_with_the_closest_name() {
    let error = resolve("", &[("sut.connector.dsp_uri", "x")], &Requirements::default()).unwrap_err();
    assert_mentions(&error, &["dsp_uri", "did you mean `infrastructure.sut.connector.dsp_url`"]);
}

#[test]
fn inputs_change_only_the_sides_that_the_settings_allow() {
    let with = |field| resolve("binding_overrides: [sut]", &[(field, "x")], &Requirements::default());
    assert!(with("sut.dtr.base_url").unwrap().get(BindingId::SUT_DTR).is_some());
    assert_eq!(with("engine.dtr.base_url").unwrap_err().code, Some("BINDING_OVERRIDE_REFUSED"));
}

#[test]
fn a_key_does_not_follow_its_url_to_another_origin() {
    let key_after = |fields: &[(&str, &str)]| {
        let bindings = resolve(ENGINE, fields, &Requirements::default()).unwrap();
        assert!(bindings.secrets().any(|secret| secret == "old"));
        bindings.get(BindingId::ENGINE_CONNECTOR).unwrap().api_key().map(|key| key.expose().to_owned())
    };
    let url = "engine.connector.management_url";
    assert_eq!(key_after(&[(url, "http://EDC.test:80/other")]).as_deref(), Some("old"));
    for moved in ["https://edc.test/m", "http://edc.test:81/m", "http://edc.test@other.test/m", "edc.test"] {
        assert_eq!(key_after(&[(url, moved)]), None, "{moved}");
    }
    assert_eq!(key_after(&[("engine.connector.api_key", "new"), (url, "http://other.test")]).as_deref(), Some("new"));
}

#[test]
fn every_missing_field_of_a_required_binding_is_listed() {
    let bindings = [
        (BindingId::ENGINE_CONNECTOR, true),
        (BindingId::SUT_DTR, false),
        (BindingId::SUT_DTR, true),
        (BindingId::ENGINE_DTR, false),
    ];
    let bindings = bindings.map(|(id, required)| stated(id, required, None)).to_vec();
    let error = resolve(ENGINE, &[], &Requirements { release: None, bindings }).unwrap_err();
    let listed: Vec<&str> = error.message.lines().skip(1).map(str::trim).collect();
    let participant = "infrastructure.engine.connector.participant_id (TESTLAB_ENGINE_CONNECTOR_PARTICIPANT_ID)";
    assert_eq!(listed, [participant, "infrastructure.sut.dtr.base_url (TESTLAB_SUT_DTR_BASE_URL)"]);
}

#[test]
fn release_and_standard_are_filled_from_the_tck_and_must_agree_with_it() {
    let id = BindingId::ENGINE_CONNECTOR;
    let bindings = vec![
        stated(id, false, None),
        stated(id, false, Some(("CX-1", None))),
        stated(id, false, Some(("CX-2", Some("v2")))),
    ];
    let requirements = Requirements { release: Some("jupiter".into()), bindings };
    let bindings = resolve(ENGINE, &[], &requirements).unwrap();
    let filled =
        ["version", "standard", "standard_version"].map(|field| bindings.get(id).unwrap().field(field).unwrap());
    assert_eq!(filled, ["jupiter", "CX-1", "jupiter"]);

    let differing =
        [("engine.connector.version", "saturn"), ("engine.connector.standard", "CX-2"), ("sut.dtr.version", "unbound")];
    let error = resolve(ENGINE, &differing, &requirements).unwrap_err();
    assert_mentions(&error, &["engine.connector.version is `saturn`", "engine.connector.standard is `CX-2`"]);
    assert!(!error.message.contains("unbound"));
}
