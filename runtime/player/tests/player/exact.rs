//! What the mode changes besides a check's own verdict.

use serde_json::{Value, json};
use testlab_events::Verdict;

use crate::kit::{Kit, equals, for_each, get, input, with};
use crate::network::{Reply, SUT};

/// `+` passes, `?` passes doubtfully, `-` fails and `!` is refused: by loose, exact and both rules.
async fn marks(mut kit: Kit) -> String {
    let mut marks = String::new();
    for (key, flag) in [("loose", false), ("exact", false), ("loose", true)] {
        (kit.manifest["checks"], kit.exact) = (key.into(), flag);
        let played = kit.play().await;
        marks.push(match played.result.verdict {
            _ if played.result.refused => '!',
            Verdict::Passed if played.caveats().iter().any(|caveat| caveat.starts_with("doubtful")) => '?',
            Verdict::Passed => '+',
            _ => '-',
        });
    }
    marks
}

fn check(operator: &str, input: &str, value: impl Into<Value>) -> Value {
    with(equals(input, value), "with.operator", operator)
}

#[tokio::test]
async fn an_input_that_is_declared_a_number_is_converted_and_the_flag_never_loosens() {
    let kit = |given: &str, check: Value| {
        let mut kit = Kit::of_steps([with(get("a"), "validate", json!([check]))]);
        kit.manifest["env"] = json!({"variables": [input("want", "integer")]});
        kit.options.inputs.insert("want".into(), given.into());
        kit
    };
    assert_eq!(marks(kit("200", equals("status_code", "${{ env.want }}"))).await, "+++");
    assert_eq!(marks(kit(" 200 ", check("one_of", "status_code", json!(["${{ env.want }}"])))).await, "-+-");
    assert_eq!(marks(kit("2.5", equals("status_code", 200))).await, "+!!");
}

#[tokio::test]
async fn a_path_finds_the_members_of_any_json_reply() {
    let kit = |check: Value| {
        let kit = Kit::of_steps([with(get("a"), "validate", json!([check]))]);
        kit.network.script("/a", [Reply::Typed("application/problem+json", json!({"title": "Not Found"}))]);
        kit
    };
    assert_eq!(marks(kit(equals("body.title", "Not Found"))).await, "+++");
    assert_eq!(marks(kit(check("not_equals", "title", "Not Found"))).await, "---");
    assert_eq!(marks(kit(check("contains", "body", "Not Found"))).await, "?--");
    assert_eq!(marks(kit(check("has_key", "body", "title"))).await, "-+-");
}

#[tokio::test]
async fn an_empty_output_after_a_servers_error_proves_nothing_unless_the_status_is_read() {
    let kit = |status, checks: Value| {
        let with = json!({"specific_asset_ids": [{"name": "a", "value": "b"}]});
        let mut kit = Kit::of_steps([
            json!({"uses": "digital-twin-registry/provider/lookup_shells", "with": with, "validate": checks}),
        ]);
        kit.options.inputs.insert("infrastructure.sut.dtr.base_url".into(), SUT.into());
        kit.network.script("/api/v3/lookup/shells", [Reply::Json(status, json!({}))]);
        kit
    };
    let none_found = check("length_equals", "shell_ids", 0);
    assert_eq!(marks(kit(503, json!([none_found]))).await, "?--");
    assert_eq!(marks(kit(503, json!([none_found, equals("status_code", 503)]))).await, "+++");
    assert_eq!(marks(kit(404, json!([none_found]))).await, "+++");
}

#[tokio::test]
async fn a_nested_steps_doubt_counts_only_from_the_last_attempt() {
    let list = with(get("list"), "returns", json!({"body": {"type": "array"}}));
    let steps = [list, for_each("loop", "${{ execution.list.body }}".into(), [get("b")]), get("flaky")];
    for (lists, expected) in [([json!([]), json!([1])], None), ([json!([1]), json!([])], Some("`items` is empty"))] {
        let kit = Kit::of_steps([json!({"id": "retry", "uses": "flow/retry", "with": {"delay_s": 0, "steps": steps}})]);
        kit.network.script("/list", lists.map(|list| Reply::Json(200, list)));
        kit.network.script("/flaky", [Reply::Refused, Reply::Json(200, json!({}))]);
        assert_eq!(kit.play().await.step("retry").doubt().as_ref().map(|doubt| &doubt[..16]), expected);
    }
}

#[tokio::test]
async fn a_failed_check_in_a_loop_has_its_round_its_item_and_its_reply() {
    let request = with(get("item"), "with.url", "http://sut.test/${{ each.item.path }}");
    let kit = Kit::of_steps([for_each("loop", json!([{"path": "a"}, {"path": "bad", "token": "abc"}]), [request])]);
    kit.network.script("/bad", [Reply::Json(500, json!({"password": "p", "trace": "x".repeat(5000)}))]);
    let played = kit.play().await;
    let [passed, failed] = &played.step("loop").checks[..] else { panic!() };
    let (round, reply) = (failed.round.as_ref().unwrap(), failed.reply.as_ref().unwrap());
    assert_eq!((round.index, &*round.item), (1, &json!({"path": "bad", "token": "***"})));
    let start = reply.body.as_str().unwrap();
    assert!(
        reply.status_code == 500 && start.starts_with(r#"{"password":"***","trace":"xx"#) && start.len() < 400,
        "{reply:?}"
    );
    assert_eq!([passed, failed].map(|check| check.call.unwrap().attempt), [1, 2]);
    assert!(passed.reply.is_none());
}
