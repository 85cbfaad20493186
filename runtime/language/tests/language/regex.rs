use serde_json::json;
use testlab_language::holds;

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
fn runaway_backtracking_ends() {
    assert!(!matches(r"^(a|a?)+\1(?=b)", &"a".repeat(60)));
}
