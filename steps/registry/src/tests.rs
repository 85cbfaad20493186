use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use testlab_sdk::http::Reply;
use testlab_sdk::prelude::*;
use testlab_sdk::testing::TestHost;

use crate::{consumer, provider, submodel, wizard};

fn bound(side: &str) -> TestHost {
    TestHost::new().variable(&format!("infrastructure.{side}.dtr.base_url"), format!("http://{side}.test/"))
}

/// The registry answers a create with what it was sent.
fn echoing() -> TestHost {
    bound("sut").on_request(|request| Ok(Reply::with_json(201, &request.json_body())))
}

fn behind_data_plane() -> TestHost {
    TestHost::new().variable("dataplane_url", "http://plane.test/").variable("edr_token", "handle")
}

fn ok(body: Value) -> Reply {
    Reply::with_json(200, &body)
}

fn urls(host: &TestHost) -> Vec<String> {
    host.requests().into_iter().map(|request| request.url).collect()
}

fn disc() -> Value {
    json!({"specific_asset_ids": [{"name": "kind", "value": "disc"}]})
}

#[test]
fn a_descriptor_passes_through_whole_less_its_nulls() {
    let host = echoing();
    let descriptor = json!({
        "id": "urn:1", "idShort": "disc", "assetType": null,
        "extensions": [{"name": "x", "value": null}], "administration": {"version": "1"}, "vendorField": 1,
    });
    let params = json!({"shell_descriptor": descriptor, "bpn": "BPNL1"});
    assert_eq!(
        host.run::<provider::CreateShellDescriptor>(params).unwrap(),
        json!({
            "id": "urn:1", "id_short": "disc",
            "extensions": [{"name": "x"}], "administration": {"version": "1"}, "vendorField": 1,
        })
    );
    assert_eq!(urls(&host), ["http://sut.test/api/v3/shell-descriptors"]);
    assert_eq!(host.requests()[0].header_value("edc-bpn"), Some("BPNL1"));
}

#[test]
fn a_failed_create_blames_the_registrys_owner() {
    let params = json!({"aas_identifier": "urn:1", "submodel_descriptor": {"id": "urn:2"}});
    let origin = |host: TestHost| host.run::<provider::CreateSubmodelDescriptor>(params.clone()).unwrap_err().origin;
    assert_eq!(origin(bound("sut").reply(Reply::new(409))), Origin::Sut);
    assert_eq!(origin(bound("sut").reply(Reply::with_text(201, "<html>"))), Origin::Sut);
    assert_eq!(origin(bound("engine").reply(Reply::new(400))), Origin::Infrastructure);
    assert_eq!(origin(TestHost::new()), Origin::Infrastructure);
}

#[test]
fn a_refused_read_or_delete_passes_whatever_its_body() {
    let twin = json!({"aas_identifier": "urn:twin:brake?>"});
    let host = bound("sut").on_request(|_| Ok(Reply::with_text(404, "not here")));
    assert_eq!(host.run::<provider::GetShellDescriptor>(twin.clone()).unwrap(), json!({}));
    assert_eq!(host.run::<provider::DeleteShellDescriptor>(twin.clone()).unwrap(), json!({"status_code": 404}));
    assert_eq!(urls(&host)[1], "http://sut.test/api/v3/shell-descriptors/dXJuOnR3aW46YnJha2U_Pg");

    let failure = bound("sut").reply(ok(json!([]))).run::<provider::GetShellDescriptor>(twin).unwrap_err();
    assert_eq!(failure.origin, Origin::Sut);
}

#[test]
fn each_lookup_criterion_is_its_own_parameter() {
    let host = bound("sut").reply(ok(json!({"result": []})));
    let criteria = json!([{"value": "ä\"😀", "name": "a", "note": null}, {"name": "b", "value": "2", "k": [1, 2]}]);
    host.run::<provider::LookupShells>(json!({"specific_asset_ids": criteria})).unwrap();
    let url = urls(&host).remove(0);
    let decode = |pair: &str| BASE64_URL_SAFE_NO_PAD.decode(pair.strip_prefix("assetIds=").unwrap()).unwrap();
    let sent: Vec<_> =
        url.split_once('?').unwrap().1.split('&').map(decode).map(|b| String::from_utf8(b).unwrap()).collect();
    assert_eq!(
        sent,
        [r#"{"name": "a", "value": "\u00e4\"\ud83d\ude00"}"#, r#"{"name": "b", "value": "2", "k": [1, 2]}"#]
    );
}

#[test]
fn a_twin_that_cannot_be_read_is_left_out_and_checks_see_the_lookup() {
    let hung_up = Failure::sut("closed").with_code(code::TRANSPORT_FAILED);
    let host = behind_data_plane().reply(ok(json!(["a", "b", "c", 7]))).fail(hung_up);
    let host = host.reply(ok(json!({"id": "b", "idShort": "pad"}))).reply(Reply::with_json(404, &json!({})));
    assert_eq!(
        host.run::<consumer::LookupShell>(disc()).unwrap(),
        json!({"shell_ids": ["a", "b", "c"], "shell_descriptors": [{"id": "b", "idShort": "pad"}]})
    );
    assert_eq!(host.call(), Some(1));
    for request in host.requests() {
        assert_eq!((request.header_value("authorization"), request.follow_redirects), (Some("handle"), false));
    }
}

#[test]
fn a_cursor_is_handed_on_and_never_followed() {
    // Some registries give a new cursor with the same page for ever.
    let page = json!({"result": [{"id": "a"}, "stray"], "paging_metadata": {"cursor": "next"}});
    let host = behind_data_plane().on_request(move |_| Ok(ok(page.clone())));
    assert_eq!(
        host.run::<consumer::GetShellDescriptors>(json!({"limit": 2, "cursor": "a&b"})).unwrap(),
        json!({"shell_ids": ["a"], "shell_descriptors": [{"id": "a"}], "cursor": "next"})
    );
    assert_eq!(urls(&host), ["http://plane.test/shell-descriptors?limit=2&cursor=a%26b"]);
}

#[test]
fn any_other_reply_is_an_empty_page() {
    for reply in [
        Reply::with_json(403, &json!({"result": ["a"]})),
        Reply::with_text(200, "<html>"),
        ok(json!({"result": "a", "paging_metadata": 1})),
        ok(json!(7)),
    ] {
        let output = behind_data_plane().reply(reply).run::<consumer::LookupShellsByAssetLink>(disc()).unwrap();
        assert_eq!(output, json!({"shell_ids": [], "shell_descriptors": [], "cursor": null}));
    }
    let host = behind_data_plane().reply(Reply::with_json(404, &json!({"error": "none"})));
    assert_eq!(host.run::<consumer::GetShellDescriptor>(json!({"aas_identifier": "a"})).unwrap(), json!({}));
}

#[test]
fn a_service_has_its_own_lookup_path() {
    let mut params = disc();
    params["service"] = json!({"name": "twins", "class": "dtr", "base_url": "http://dtr.test", "lookup_path": "/find"});
    let host = TestHost::new().reply(ok(json!(["a"]))).reply(ok(json!({"id": "a"})));
    host.run::<provider::LookupShells>(params).unwrap();
    assert!(urls(&host)[0].starts_with("http://dtr.test/find?assetIds="));
    assert_eq!(urls(&host)[1], "http://dtr.test/api/v3/shell-descriptors/YQ");
    assert_eq!(host.requests()[1].service.as_deref(), Some("twins"));
}

#[test]
fn the_shell_wizard_leaves_out_what_is_empty() {
    let output = echoing().run::<wizard::ShellWizard>(json!({"id_short": "disc"})).unwrap();
    assert_eq!(output.as_object().unwrap().keys().collect::<Vec<_>>(), ["id", "id_short"]);
    assert!(output["id"].as_str().unwrap().starts_with("urn:uuid:"));
}

#[test]
fn the_submodel_wizard_fits_the_href_to_the_interface() {
    for (interface, href, want) in [
        ("SUBMODEL-3.0", "http://p.test/1/", "http://p.test/1/"),
        ("SUBMODEL-3.0", "http://p.test/1/submodel/$value", "http://p.test/1/submodel"),
        ("SUBMODEL-VALUE-3.1", "http://p.test/1", "http://p.test/1/submodel/$value"),
        ("SUBMODEL-VALUE-3.1", "http://p.test/1/submodel/", "http://p.test/1/submodel/$value"),
        ("SUBMODEL-VALUE-3.1", "http://p.test/1/$metadata", "http://p.test/1/$metadata"),
    ] {
        let params = json!({
            "aas_identifier": "urn:1", "semantic_id": "urn:model", "asset_id": "parts",
            "dsp_endpoint": "http://dsp.test", "interface": interface, "href": href,
        });
        let protocol = &echoing().run::<wizard::SubmodelWizard>(params).unwrap()["endpoints"][0]["protocolInformation"];
        assert_eq!([&protocol["href"], &protocol["subprotocolBody"]], [want, "id=parts;dspEndpoint=http://dsp.test"]);
    }
}

#[test]
fn a_submodel_is_stored_and_deleted_under_its_model_and_id() {
    let host = TestHost::new().variable("infrastructure.engine.dtr.submodel_base_url", "http://store.test/");
    let host = host.reply(Reply::with_text(201, "stored")).reply(Reply::new(404));
    let params = json!({"data": {}, "semantic_id": " urn:a#B ", "submodel_id": "/urn:1"});
    let output = host.run::<submodel::Upload>(params).unwrap();
    assert_eq!([&output["path"], &output["response"]], ["urn%3Aa%23B/urn:1", "stored"]);
    assert_eq!(host.run::<submodel::Delete>(json!({"path": output["path"]})).unwrap(), json!({"status_code": 404}));
    assert_eq!(urls(&host), ["http://store.test/urn%3Aa%23B/urn:1"; 2]);
}

#[test]
fn a_submodel_needs_a_server_and_a_plain_path() {
    let host = TestHost::new();
    assert_eq!(host.run::<submodel::Upload>(json!({"data": 1})).unwrap_err().origin, Origin::Infrastructure);
    let nested = json!({"data": 1, "submodel_id": "a/b"});
    assert_eq!(host.run::<submodel::Upload>(nested).unwrap_err().origin, Origin::Authoring);
    for path in [" / ", "http://store.test/a"] {
        assert_eq!(host.run::<submodel::Delete>(json!({"path": path})).unwrap_err().origin, Origin::Authoring);
    }
}

#[test]
fn a_lookup_reads_every_page_and_fails_if_one_is_refused() {
    let page = |id: &str, cursor: &str| ok(json!({"result": [id], "paging_metadata": {"cursor": cursor}}));
    let host = behind_data_plane().reply(page("a", "1=")).reply(page("b", "2")).reply(page("b", "3"));
    let host = host.on_request(|_| Ok(ok(json!({"id": "any"}))));
    assert_eq!(host.run::<consumer::LookupShell>(disc()).unwrap()["shell_ids"], json!(["a", "b"]));
    assert!(urls(&host)[1].ends_with("&cursor=1%3D"), "{:?}", urls(&host));
    drop(host);

    let host = behind_data_plane().reply(page("a", "1")).reply(Reply::new(400));
    assert!(host.run::<consumer::LookupShell>(disc()).unwrap_err().message.contains("next page"));
}
