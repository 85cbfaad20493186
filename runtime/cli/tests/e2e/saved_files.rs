//! Files as people really save them, and files that nobody should.

use serde_json::json;

use crate::harness::Project;

const FILES: [(&str, &str); 4] = [
    (
        "index.yaml",
        "kind: tck\nsyntax: v1-alpha\nid: kit\nmetadata: {name: Prüfung 試験, version: '1.0'}\nenv:\n  variables:\n    \
         who: nobody\n  testdata:\n    part: {file: часть 1.json}\ntests:\n  - main.yaml\n",
    ),
    (
        "tests/main.yaml",
        "kind: test\nsyntax: v1-alpha\nnamespace: kit\nid: main\nmetadata: {name: اختبار, version: '1.0'}\nexecution:\n  \
         - id: show\n    uses: util/log\n    with:\n      value:\n        who: ${{ env.who }}\n        \
         part: ${{ env.testdata.part }}\n        lines: |\n          one\n          two\n",
    ),
    ("testdata/часть 1.json", "{\n  \"name\": \"Zahnrad ⚙\"\n}\n"),
    ("run.yaml", "variables:\n  who: Zoë\n"),
];

fn utf_16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn marks_line_ends_and_odd_folder_names_give_the_clean_result() {
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf_16(&text.replace('\n', "\r\n")),
    ];
    for save in savers {
        let (project, folder) = (Project::empty(), "my kits/[v1] Größe #2 %20 $HOME 'x'");
        for (name, text) in FILES {
            project.write(&format!("{folder}/{name}"), save(text));
        }
        project.testlab(&["compile", &format!("{folder}/index.yaml"), "--output", "kit.tck"]).exits(0);
        for target in [folder, "kit.tck"] {
            let outcome = project.testlab(&["run", target, "--config", &format!("{folder}/run.yaml")]);
            let expected = json!({"who": "Zoë", "part": {"name": "Zahnrad ⚙"}, "lines": "one\ntwo\n"});
            assert_eq!(outcome.exits(0).mentions("اختبار").step("show")["outputs"], expected);
        }
    }
}

#[test]
fn a_broken_test_file_is_refused_with_its_cause() {
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    let bomb = format!("a0: &a0 [x]\n{}", levels.collect::<String>());
    let files: [(Vec<u8>, &str); 6] = [
        (b"id: gr\xf6\xdfe\n".to_vec(), "not valid UTF-8"),
        (b"execution:\n\t- uses: util/log\n".to_vec(), "indent with spaces"),
        (b"id: a\0b".to_vec(), "NUL"),
        (format!("a: {}1{}", "[".repeat(200), "]".repeat(200)).into(), "limits.yaml_depth"),
        (bomb.into(), "limits.yaml_nodes"),
        (vec![b'#'; 17 << 20], "limits.yaml_bytes"),
    ];
    for (content, cause) in files {
        let project = Project::with_test("", "");
        project.write("tests/main.yaml", content);
        project.testlab(&["validate", "index.yaml"]).exits(1).mentions("main.yaml").mentions(cause);
    }
}

#[test]
fn a_link_is_followed_only_inside_the_folder() {
    let outside = Project::empty();
    outside.write("private.json", "\"not-for-the-kit\"");
    let shows = "execution: [{id: show, uses: util/log, with: {value: '${{ env.testdata.data }}'}}]";
    let linked_to = |target: fn(&Project, &Project) -> std::path::PathBuf| {
        let project = Project::with_test("env: {testdata: {data: {file: link.json}}}", shows);
        project.write("testdata/real.json", "7");
        std::os::unix::fs::symlink(target(&project, &outside), project.path("testdata/link.json")).unwrap();
        project.run(&[])
    };

    assert_eq!(linked_to(|own, _| own.path("testdata/real.json")).exits(0).step("show")["outputs"]["value"], 7);
    linked_to(|_, outside| outside.path("private.json")).exits(1).mentions("leaves").never_shows("not-for-the-kit");
}
