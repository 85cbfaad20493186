use testlab_network::Transport;
use testlab_settings::Settings;

use crate::support::*;

#[tokio::test]
async fn a_denied_range_beats_allow_in_every_spelling() {
    let server = Server::ok().await;
    let run = Setup::open().allow(&server.url("")).deny("127.0.0.0/8").start();
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost"] {
        assert_denied(run.get(STEP, format!("http://{host}:{}/", server.port)).await, "--deny 127.0.0.0/8");
    }
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn a_denied_origin_is_denied_by_name_and_leaves_other_ports_alone() {
    let (denied, other) = (Server::ok().await, Server::ok().await);
    let run = Setup::open().deny(&denied.url("")).start();
    assert_eq!(run.get(STEP, format!("http://localhost:{}/", other.port)).await, Ok(200));
    assert_denied(run.get(STEP, format!("http://localhost:{}/", denied.port)).await, "--deny");
    assert_eq!(denied.connections(), 0);
}

#[tokio::test]
async fn a_redirect_to_a_denied_origin_is_recorded_and_not_followed() {
    let denied = Server::ok().await;
    let start = Server::redirecting(302, denied.url("/")).await;
    let run = Setup::open().deny(&denied.url("")).start();
    assert_denied(run.get(STEP, start.url("/")).await, "--deny");
    let outcomes: Vec<_> = run.exchanges().iter().map(|exchange| exchange.outcome.is_ok()).collect();
    assert_eq!((outcomes, denied.connections()), (vec![true, false], 0));
}

#[tokio::test]
async fn another_runs_connection_does_not_get_round_deny() {
    let server = Server::ok().await;
    let url = format!("http://localhost:{}/", server.port);
    let lenient = Setup::open().start();
    assert_eq!(lenient.get(STEP, &url).await, Ok(200));
    assert_denied(Setup::open().deny("127.0.0.1").start().get(STEP, &url).await, "--deny");
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn a_rule_that_does_not_parse_refuses_the_run() {
    let settings = Settings { deny: vec!["example.com:80".to_owned()], ..Settings::default() };
    assert!(Transport::new(&settings).err().unwrap().message.contains("`example.com:80` cannot be denied"));
}
