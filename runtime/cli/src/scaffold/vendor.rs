//! Copies of this build's SDK and WIT package, which are on no registry.

use std::path::Path;

use include_dir::{Dir, include_dir};

use super::project::{Project, files_of};

static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk");
static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
const WORKSPACE: &str = include_str!("../../../../Cargo.toml");
const LICENSE: &str = include_str!("../../../../LICENSE");

const VENDOR: &str = "vendor/testlab";

/// Each later version gets 1.0.0 as a dependency, since some tools read only one folder.
pub fn add_wit(project: &mut Project, parent: &str) {
    let wit = Path::new(parent).join("wit");
    copy(project, &WIT, &wit);
    for version in WIT.dirs() {
        let first_version = wit.join(version.path()).join("deps/1.0.0");
        WIT.files().for_each(|file| project.add(first_version.join(file.path()), file.contents()));
    }
}

/// Copies the SDK and the WIT in the layout of this repository, so that the SDK's relative paths still work.
pub fn add_sdk(project: &mut Project) {
    let vendor = Path::new(VENDOR);
    copy(project, &SDK, &vendor.join("sdk"));
    copy(project, &WIT, &vendor.join("wit"));
    project.add(vendor.join("Cargo.toml"), sdk_workspace());
    project.add(vendor.join("LICENSE"), LICENSE);
}

fn copy(project: &mut Project, dir: &'static Dir, to: &Path) {
    for file in files_of(dir) {
        project.add(to.join(file.path()), file.contents());
    }
}

/// A workspace manifest for the copied SDK, with only what the SDK's manifests inherit from this workspace.
fn sdk_workspace() -> String {
    let manifests = files_of(&SDK).into_iter().filter(|file| file.path().ends_with("Cargo.toml"));
    let lines = manifests.filter_map(|file| file.contents_utf8()).flat_map(str::lines);
    let inherited: Vec<_> = lines.filter(|line| line.contains("workspace = true")).filter_map(key).collect();

    let mut manifest =
        "[workspace]\nresolver = \"3\"\nmembers = [\"sdk\", \"sdk/contract\", \"sdk/dataspace\"]\n".to_owned();
    let mut table = "";
    for line in WORKSPACE.lines().filter(|line| !line.is_empty()) {
        if line.starts_with('[') {
            table = line;
        }
        let unused = table == "[workspace.dependencies]" && !key(line).is_some_and(|name| inherited.contains(&name));
        if table.starts_with("[workspace.") && line == table {
            manifest.extend(["\n", line, "\n"]);
        } else if table.starts_with("[workspace.") && !unused {
            manifest.extend([line, "\n"]);
        }
    }
    manifest
}

fn key(line: &str) -> Option<&str> {
    line.split(['.', ' ']).next()
}
