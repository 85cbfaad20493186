use proptest::prelude::*;
use serde_json::json;

use super::*;

fn read(text: &str) -> Result<Value, Error> {
    parse_value(text.as_bytes(), &Limits::default())
}

#[test]
fn scalars_follow_yaml_1_1() {
    #[rustfmt::skip]
    let cases = [
        ("yes", "true"), ("Off", "false"), ("y", r#""y""#), ("tRue", r#""tRue""#), ("~", "null"), ("", "null"),
        ("+1", "1"), ("-0", "0"), ("1_000", "1000"), ("010", "8"), ("08", r#""08""#), ("0x1f", "31"), ("-0b11", "-3"),
        ("1:30", "90"), ("1:60", r#""1:60""#), ("0:30", r#""0:30""#), ("0o17", r#""0o17""#), ("0x", r#""0x""#),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("0xffffffffffffffffff", "4722366482869645213695"),
        ("1.5", "1.5"), (".5", "0.5"), ("-.5", r#""-.5""#), ("2.", "2.0"), ("1.50", "1.5"), ("1.5e+3", "1500.0"),
        ("1e3", r#""1e3""#), ("1.5e3", r#""1.5e3""#), ("1:30.5", "90.5"), ("1.0.0", r#""1.0.0""#), (".", r#"".""#),
        (".inf", "1e999"), ("-.INF", "-1e999"), (".nan", r#""nan""#), ("2024-01-31", r#""2024-01-31""#),
        ("'1'", r#""1""#), ("!!str 1", r#""1""#), ("!!float 1", "1.0"), ("!!int '7'", "7"),
    ];
    for (written, expected) in cases {
        let expected: Value = serde_json::from_str(expected).unwrap();
        assert_eq!(read(&format!("a: {written}")).unwrap()["a"], expected, "{written}");
    }
}

#[test]
fn own_keys_beat_merged_ones_and_the_first_merge_beats_the_next() {
    let value = read("a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc: {y: 3, <<: [*a, *b], '<<': 4}").unwrap();
    assert_eq!(value["c"].to_string(), r#"{"x":1,"z":2,"y":3,"<<":4}"#);
}

#[test]
fn the_last_of_two_equal_keys_wins_and_is_marked() {
    let node = parse(b"a: 1\n200: x\na: 2", &Limits::default()).unwrap();
    assert_eq!(node.to_value().to_string(), r#"{"a":2,"200":"x"}"#);
    assert_eq!(node.as_map().unwrap().values().map(|entry| entry.repeated).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn positions_count_characters_from_one() {
    let node = parse("\u{feff}é: 1\r\nb:\r\n  - ü: value\r\n".as_bytes(), &Limits::default()).unwrap();
    let entry = &node.get("b").unwrap().as_list().unwrap()[0].as_map().unwrap()["ü"];
    assert_eq!(entry.key_span.start, Position { line: 3, column: 5 });
    assert_eq!((entry.value.span.start.column, entry.value.span.end.column), (8, 13));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = "a: |\n  one\n  two\nb: \"x\n  y\"\n";
    assert_eq!(read(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), read(clean));
    assert_eq!(parse_json(b"\xef\xbb\xbf{\"a\":\r\n1}"), Ok(json!({"a": 1})));
}

#[test]
fn a_block_of_text_ends_in_a_line_break_only_if_one_is_written() {
    for (text, expected) in [
        ("a: |\n  é", "é"),
        ("a: >\n  x\n  y", "x y"),
        ("a: |\n  x\n", "x\n"),
        ("a: |\n  x\n  ", "x\n"),
        ("a: |\n  x\nb: 1", "x\n"),
        ("a: |\n  x\n# end", "x\n"),
    ] {
        assert_eq!(read(text).unwrap()["a"], expected, "{text:?}");
    }
}

#[test]
fn a_quoted_or_bracketed_value_may_go_on_at_any_indentation() {
    let text = "a:\n  - b: {\n      \"k\": \"v\"\n    }\n    c: [\n    x,\ny\n    ]\n    d: \"one\n      two\n\n    three\"\n    e: |\n      kept\n";
    let expected = json!({"a": [{"b": {"k": "v"}, "c": ["x", "y"], "d": "one two\nthree", "e": "kept\n"}]});
    assert_eq!(read(text), Ok(expected.clone()));
    assert_eq!(read(&text.replace('\n', "\r\n")), Ok(expected));

    let node = parse(b"a:\n  b: [\n  x]", &Limits::default()).unwrap();
    let item = &node.get("a").unwrap().get("b").unwrap().as_list().unwrap()[0];
    assert_eq!(item.span.start, Position { line: 3, column: 3 });
}

#[test]
fn bad_input_names_its_cause_and_line() {
    let laughs: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let tower: String = (1..200).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    let cases = [
        ("a: 1\nb: [", "did not find expected", 2),
        ("a: {b: ${{ c }}}", "quote any `${{ }}`", 1),
        ("a:\r  b: [x,\r  y]", "deeper than its key", 3),
        ("a:\n  b: \"x\n  c: 1\n", "quoted scalar", 2),
        ("a: !secret x", "tag is not supported", 1),
        ("a: !!int x", "does not fit", 1),
        ("a: 1\n---\nb: 2", "second document", 2),
        ("a: &a [*a]", "inside the value", 1),
        ("a: {{ b }}", "a key cannot be", 1),
        ("a: 1\n<<: 2", "takes a mapping", 2),
        ("a: 1\n\0b: 2", "NUL", 2),
        (&"- ".repeat(100_000), "limits.yaml_depth", 1),
        (&"[".repeat(200), "limits.yaml_depth", 1),
        (&format!("a0: &a0 x\n{laughs}"), "limits.yaml_nodes", 8),
        (&format!("a0: &a0 x\n{tower}"), "limits.yaml_depth", 129),
        (&format!("a: &a {}\nb: [{}]", "x".repeat(1 << 17), "*a,".repeat(1 << 10)), "aliases expand", 2),
        (&" ".repeat((16 << 20) + 1), "limits.yaml_bytes", 1),
    ];
    for (text, cause, line) in cases {
        let error = read(text).unwrap_err();
        assert!(error.message.contains(cause) && error.position.line == line, "{cause}: {error}");
    }
    assert_eq!(parse(b"a: 1\nb: \xff", &Limits::default()).unwrap_err().position, Position { line: 2, column: 4 });
    assert_eq!(parse_json(b"{\n x}").unwrap_err().to_string(), "line 2, column 2: key must be a string");
}

#[test]
fn the_writer_quotes_only_what_would_be_misread() {
    let value = json!({"a": {"b": ["1.0", "yes", "y", "", "2026-01-01T00:00:00Z", {"c": [], "d": "blake2b:00"}]}});
    let expected =
        "a:\n  b:\n  - '1.0'\n  - 'yes'\n  - y\n  - ''\n  - '2026-01-01T00:00:00Z'\n  - c: []\n    d: blake2b:00\n";
    assert_eq!(to_string(&value), expected);
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = || prop_oneof!["(?s).{0,8}", "[-0-9a-fx_:.+ #'\"<~\n\t]{0,6}", "k{600}"];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 32, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #[test]
    fn what_is_written_reads_back(value in any_value()) {
        prop_assert_eq!(read(&to_string(&value)), Ok(value));
    }
}
