use serde_json::json;
use testlab_language::{Interest, holds};

fn matches(pattern: &str, text: &str) -> bool {
    holds(&json!(text), None, "matches_regex", &json!(pattern)).unwrap()
}

#[test]
fn patterns_mean_what_they_mean_in_python() {
    for (pattern, matching, other) in [
        (r"^a$", "a\n", "a\n\n"),
        (r"(a$|b)\n", "a\n", "a\nc"),
        (r"a\Z", "a", "a\n"),
        (r"(?m)^b$", "a\nb\nc", "ab"),
        (r"(?m:a$)\nb$", "a\nb", "a\nb\nc"),
        (r"(?is)A.B", "a\nb", "ab"),
        (r"(?i)a(?-i:b)c", "AbC", "ABC"),
        ("(?x) a \\  [ #] # note\n b", "a #b", "a#b"),
        (r"^\w+\s\d$", "größe\u{1c}٣", "e\u{301} 1"),
        (r"(?a)^\w\b", "aü", "ü"),
        (r"^[^\W\d]\S$", "üb", "1b"),
        (r"^(?P<x>a)(b)\2(?P=x)(?#note)$", "abba", "abab"),
        (r"^(?P<open><)?a(?(open)>)$", "<a>", "<a"),
        (r"(?<!x)a(?=b)", "ab", "xab"),
        (r"^[[a&&b~~]+$", "[&~a", "c"),
        (r"^[]a-c-]+$", "]b-", "d"),
        (r"\<a\>", "<a>", "a"),
        (r"^a{,2}b{}{x$", "aab{}{x", "aaab{}{x"),
        (r"^\101\0\x41\u00fc[\b]$", "A\0Aü\u{8}", "A"),
        (r"^a*+ab|c", "c", "aab"),
        (r"^\w{1,255}$", "ü", "ü "),
    ] {
        assert!(matches(pattern, matching) && !matches(pattern, other), "{pattern}");
    }
}

#[test]
fn a_pattern_that_python_refuses_matches_nothing() {
    for pattern in
        ["a|(", "a|)", "a|[", "a|\\", r"a|\h", r"a|\p{L}", "a|(?<n>b)", "a|(?P=n)", r"a|\x4", "a|[z-a]", "*a"]
    {
        assert!(!matches(pattern, "a"), "{pattern}");
    }
}

#[test]
fn a_condition_on_a_missing_group_matches_nothing() {
    for pattern in ["(?(1)|)", "(a)(?(2)b|)", "(?=(?(1)a|a))", "(?(0)a|a)", "(?(4000000000)a|a)"] {
        assert!(!matches(pattern, "a"), "{pattern}");
    }
    assert!(matches("(?(2)x|a)((b))", "ab"));
}

#[test]
fn a_surrogate_matches_nothing_and_ranges_leave_it_out() {
    let xml_text = r"^([\t\n\r -\ud7ff\ue000-\ufffd]|\ud800[\udc00-\udfff]|[\ud801-\udbfe][\udc00-\udfff])*$";
    for (pattern, matching, other) in [
        (xml_text, &*"größe ".repeat(300_000), "a\0"),
        (r"^[a-\udbff]+$", "aü\u{d7ff}", "\u{e000}"),
        (r"^[\udc00-\U0010ffff]+$", "\u{e000}😀", "\u{d7ff}"),
        (r"^[^\ud800-\udfff]\ud800?$", "😀", "ab"),
        (r"(?i)(?<!\ud800)[\udfffa]", "A", "b"),
    ] {
        assert!(matches(pattern, matching) && !matches(pattern, other), "{pattern}");
    }
}

#[test]
fn a_runaway_pattern_is_an_error() {
    for (pattern, length) in [(r"^(a|a?)+\1(?=b)", 60), ("(?=[^!]*!)a", 1_000_000)] {
        let failure = holds(&json!("a".repeat(length)), None, "matches_regex", &json!(pattern)).unwrap_err();
        assert_eq!(failure.code, "LIMIT_EXCEEDED");
        assert!(!matches(pattern, "c"));
    }
}

#[test]
fn look_around_works_on_a_large_text() {
    assert!(matches(r"^(?=.*!)(?!.*\?)a", &format!("{}!", "a".repeat(2_000_000))));
}

#[test]
fn surrogate_pairs_match_the_characters_that_they_spell() {
    for (pattern, matching, other) in [
        (r"^([ -\ud7ff]|\ud800[\udc00-\udfff]|[\ud801-\udbfe][\udc00-\udfff])*$", "a\u{10000}🔩", "\u{10ffff}"),
        (r"^\ud83d\udd29+$", "🔩🔩", "🔨"),
        (r"^[\ud83d\ud83e][\udd28\udd29]$", "🔨", "🔪"),
        (r"^[a\uD800\uDC00-\uDBFF\uDFFF]+$", "a🔩", "b"),
    ] {
        assert!(matches(pattern, matching) && !matches(pattern, other), "{pattern}");
    }
}

#[test]
fn a_match_that_nobody_waits_for_is_given_up() {
    let (text, pattern) = (json!("ab".repeat(50_000)), json!("^(?:(?=a)ab)*$"));
    let interest = Interest::default();
    assert_eq!(interest.during(|| holds(&text, None, "matches_regex", &pattern)), Ok(true));
    interest.lose();
    assert!(interest.during(|| holds(&text, None, "matches_regex", &pattern)).is_err());
}
