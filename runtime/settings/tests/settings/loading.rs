use std::path::Path;

use serde_json::json;
use testlab_settings::{Configuration, NetworkMode, Settings, Side};

use crate::{assert_mentions, environment, folder, load};

#[test]
fn defaults_lie_under_the_home_folder_and_are_not_explicit() {
    let root = folder(&[]);
    let settings = Settings::load(&environment(&root, &[]), None).unwrap();
    assert_eq!(settings.plugins_dir, root.path().join("home/.testlab/plugins"));
    assert_eq!((settings.server_port.value, settings.server_port.explicit()), (8100, None));
    assert_eq!((settings.logs_dir.explicit(), settings.file), (None, None));
}

#[test]
fn the_environment_beats_the_file_setting_by_setting() {
    let file =
        "\u{feff}server_port: 1\r\ndata_dir: here\r\nnetwork: strict\r\nlimits: {nesting: 4, run_s: 9}\r\nvault:\r\n";
    let variables = [
        ("TESTLAB_SERVER_PORT", "8100"),
        ("TESTLAB_LIMITS_RUN_S", "1.5"),
        ("TESTLAB_REQUIRE_SIGNATURE", "yes"),
        ("TESTLAB_CREDENTIAL_RELEASE", r#"["sut"]"#),
        ("TESTLAB_UNKNOWN", "ignored"),
    ];
    let settings = load(file, &variables).unwrap();
    assert_eq!(settings.server_port.explicit(), Some(&8100));
    assert_eq!(settings.data_dir.explicit().unwrap(), Path::new("here"));
    assert_eq!((settings.limits.nesting, settings.limits.run_s, settings.limits.yaml_depth), (4, Some(1.5), 128));
    assert_eq!((settings.network, settings.require_signature), (Some(NetworkMode::Strict), true));
    assert_eq!(settings.credential_release, [Side::Sut]);
}

#[test]
fn an_empty_variable_clears_the_public_url_but_lifts_no_restriction() {
    let variables = [("TESTLAB_DENY", ""), ("TESTLAB_MOCK_PUBLIC_URL", " ")];
    let settings = load("{deny: [a.test], mock_public_url: 'http://a.test'}", &variables).unwrap();
    assert_eq!((settings.deny, settings.mock_public_url), (vec!["a.test".to_owned()], None));
}

#[test]
fn only_the_first_file_is_read() {
    let home = ("home/.testlab/testlab.config.yaml", "{job_retention: 1, max_queued_jobs: 1}");
    let read = |files: &[_], named: Option<&str>| {
        let settings = Settings::load(&environment(&folder(files), &[]), named.map(Path::new))?;
        Ok((settings.job_retention, settings.max_queued_jobs))
    };
    assert_eq!(read(&[home], None), Ok((1, 1)));
    assert_eq!(read(&[home, ("work/testlab.config.yaml", "job_retention: 2")], None), Ok((2, 1000)));
    assert_eq!(read(&[home, ("work/other.yaml", "job_retention: 3")], Some("other.yaml")), Ok((3, 1000)));
    assert_mentions(&read(&[home], Some("absent.yaml")).unwrap_err(), &["cannot read", "absent.yaml"]);
}

#[test]
fn every_fault_of_a_file_is_named_and_no_value_is_quoted() {
    let file = "max_uplaod_bytes: 1\nserver_port: 0\nlimits: {run_s: .inf}\nbinding_overrides:\n\
                infrastructure: {sut: {wallet: {}, connector: {api_key: 987654}}}\nplugins: {a: {allow: {htp: []}}}";
    let error = load(file, &[]).unwrap_err();
    assert_mentions(&error, &["did you mean `max_upload_bytes`", "`server_port` must be at least 1", "limits.run_s"]);
    assert_mentions(&error, &["`binding_overrides` is blank", "sut.wallet", "api_key` must be text", "mean `http`"]);
    assert!(!error.message.contains("987654"));
}

#[test]
fn bad_values_name_their_source() {
    for (name, value, cause) in [
        ("TESTLAB_SERVER_PORT", "many", "TESTLAB_SERVER_PORT"),
        ("TESTLAB_DEFAULT_TIMEOUT_S", "nan", "must be a number"),
        ("TESTLAB_ALLOW", "a,b", "JSON list"),
        ("TESTLAB_BINDING_OVERRIDES", r#"["both"]"#, r#""engine" or "sut""#),
        ("TESTLAB_MOCK_BIND", "localhost", "mock_bind"),
        ("TESTLAB_MOCK_PUBLIC_URL", "ftp://a.test", "http://"),
    ] {
        assert_mentions(&load("", &[(name, value)]).unwrap_err(), &[cause]);
    }
    assert_mentions(&load("- a", &[]).unwrap_err(), &["must be a mapping"]);
    assert_mentions(&load("a: [", &[]).unwrap_err(), &["testlab.config.yaml", "line"]);
}

#[test]
fn every_setting_that_is_shown_can_be_read_back() {
    let file = "{plugins: {acme: {allow: {http: [sut.dtr], mocks: true}}}, mock_bind: '::1', vault: {vault_url: v}}";
    let shown = load(file, &[]).unwrap().to_json();
    assert_eq!(
        shown["plugins"]["acme"]["allow"],
        json!({"http": ["sut.dtr"], "variables": [], "mocks": true, "operator": false})
    );
    assert_eq!(load(&shown.to_string(), &[]).unwrap().to_json(), shown);
}

#[test]
fn no_credential_is_shown() {
    let file = "infrastructure: {engine: {connector: {management_url: 'http://me:hush-1@a.test', api_key: hush-2}}}";
    let settings = load(file, &[("TESTLAB_API_TOKEN", "hush-3"), ("TESTLAB_VAULT_TOKEN", "hush-4")]).unwrap();
    let (json, text) = (settings.to_json(), settings.to_text());
    assert_eq!(settings.api_token.unwrap().expose(), "hush-3");
    assert_eq!(json["infrastructure"]["engine"]["connector"]["api_key"], "***");
    assert_eq!(json["infrastructure"]["sut"]["connector"]["api_key"], "");
    assert!(!format!("{json}{text}").contains("hush"), "{text}");
    assert!(
        text.contains("TESTLAB_API_TOKEN")
            && text.contains("http://me:***@a.test")
            && !text.contains("infrastructure.sut")
    );
}

#[test]
fn mocks_listen_on_loopback_until_they_are_published() {
    for (file, address) in [
        ("", "127.0.0.1"),
        ("mock_public_url: http://localhost:1/", "127.0.0.1"),
        ("mock_public_url: https://lab.test/x", "0.0.0.0"),
        ("{mock_public_url: 'https://lab.test', mock_bind: 127.0.0.2}", "127.0.0.2"),
    ] {
        assert_eq!(load(file, &[]).unwrap().mock_bind_address().to_string(), address);
    }
}

#[test]
fn a_programs_overrides_beat_the_environment_field_by_field_and_are_checked() {
    let root = folder(&[]);
    let environment = environment(&root, &[("TESTLAB_LIMITS_NESTING", "4"), ("TESTLAB_LIMITS_RUN_S", "9")]);
    let load =
        |overrides: serde_json::Value| Configuration::load(&environment, None, overrides.as_object().unwrap().clone());
    let limits = load(json!({"limits": {"run_s": 2}})).unwrap().settings.limits;
    assert_eq!((limits.nesting, limits.run_s), (4, Some(2.0)));
    assert!(load(json!({"log_dir": "x"})).unwrap_err().to_string().contains("logs_dir"));
}
