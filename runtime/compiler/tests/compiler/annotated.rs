//! Each file in `cases/` is a TCK whose lines end in `#~ error TEXT` or `#~ warning TEXT`, once for each diagnostic
//! that starts there. The file's name picks the options.

use std::fs;
use std::path::Path;

use testlab_compiler::{Diagnostic, Options, Rigor};
use testlab_contract::Limits;

use crate::support::{Files, compile_files, files};

#[test]
fn every_diagnostic_is_expected_and_every_expected_one_is_given() {
    let mut problems = Vec::new();
    let cases: Vec<_> =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compiler/cases")).unwrap().collect();
    assert!(!cases.is_empty());
    for case in cases.into_iter().map(Result::unwrap) {
        let name = case.file_name().into_string().unwrap();
        let files = files(&fs::read_to_string(case.path()).unwrap());
        let (plan, diagnostics) = compile_files(&files, &options(&name), &Limits::default());
        assert_eq!(plan.is_none(), diagnostics.iter().any(Diagnostic::is_error), "{name}");
        problems.extend(compare(&files, diagnostics).into_iter().map(|problem| format!("{name}: {problem}")));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn options(case: &str) -> Options {
    match case.split('-').next() {
        Some("strict") => Options { rigor: Rigor::Strict, ..Options::default() },
        Some("lenient") => Options { rigor: Rigor::Lenient, ..Options::default() },
        Some("jobs") => Options { side_by_side: true, ..Options::default() },
        Some("jupiter") => Options { release: Some("jupiter".to_owned()), ..Options::default() },
        _ => Options::default(),
    }
}

fn compare(files: &Files, mut diagnostics: Vec<Diagnostic>) -> Vec<String> {
    let mut problems = Vec::new();
    for (path, bytes) in files {
        for (number, line) in (1..).zip(std::str::from_utf8(bytes).unwrap().lines()) {
            for (severity, text) in line.split("#~").skip(1).map(|note| note.trim().split_once(' ').unwrap()) {
                let position = diagnostics.iter().position(|found| {
                    (&found.file, found.line, found.is_error()) == (path, number, severity == "error")
                        && found.message.contains(text)
                });
                match position {
                    Some(position) => drop(diagnostics.remove(position)),
                    None => problems.push(format!("missing {severity} at {path}:{number}: {text}")),
                }
            }
        }
    }
    problems.extend(diagnostics.iter().map(|found| format!("unexpected {found}")));
    problems
}
