use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

#[test]
fn a_query_is_encoded_and_added_to_what_is_there() {
    for (url, expected) in [
        ("http://h/p", "http://h/p?q=a%26b+%23"),
        ("http://h/p?", "http://h/p?q=a%26b+%23"),
        ("http://h/p?x=1#f?g", "http://h/p?x=1&q=a%26b+%23"),
        ("http://h/ü#f?g", "http://h/ü?q=a%26b+%23"),
    ] {
        assert_eq!(Request::get(url).query("q", "a&b #").url, expected);
    }
}

#[test]
fn a_later_header_replaces_an_earlier_one_in_any_case() {
    let request = Request::post("http://h").json(&1).header("content-type", "application/ld+json");
    assert_eq!(request.headers, [("content-type".into(), "application/ld+json".into())]);
}

#[test]
fn a_body_is_a_value_only_if_it_is_json_and_says_so() {
    assert_eq!(Reply::with_json(200, &[1]).value(), json!([1]));
    assert_eq!(Reply::with_text(200, "[1]").value(), "[1]");
    assert_eq!(Reply::with_text(200, "[1").with_header("content-type", "application/json").value(), "[1");
}

#[test]
fn json_may_have_a_byte_order_mark_and_bad_json_blames_the_server() {
    assert_eq!(Reply::with_text(200, "\u{feff}[1]").json(), Ok([1]));
    assert_eq!(Reply::with_text(200, "[".repeat(10_000)).json::<Value>().unwrap_err().origin, Origin::Sut);
}

#[test]
fn no_number_of_seconds_panics() {
    let durations = [-1.0, f64::NAN, 1e300, 0.5].map(|seconds| Seconds(seconds).duration());
    assert_eq!(durations, [Duration::ZERO, Duration::ZERO, Duration::MAX, Duration::from_millis(500)]);
}

#[test]
fn debug_output_hides_a_secret() {
    assert_eq!(format!("{:?}", (Secret("a".into()), Token("b".into()))), "(***, ***)");
}
