//! The text form of `inspect`. Everything that comes from the package passes through `escape`.

use indexmap::IndexMap;
use testlab::package::{Description, Signer};
use testlab::report::{checkpoint_list, escape};
use testlab::settings::{BindingId, Capability};
use unicode_width::UnicodeWidthStr;

use super::findings::{Component, Findings, Infrastructure, Package, Tck, Test, Variable};
use crate::session::escaped_lines;

/// The cap on a column's width. A longer cell shifts the rest of its row, and does not widen the whole column.
const WIDEST_COLUMN: usize = 60;

pub fn findings(findings: &Findings) -> String {
    let Package { description: package, kit_digest } = &findings.package;
    let mut sections = vec![summary(&findings.inspection), description(package, *kit_digest)];
    sections.extend(findings.inspection.tests.iter().map(test));
    sections.extend(findings.components.iter().map(component));
    sections.extend(findings.variables.as_ref().map(variables));
    sections.extend(findings.infrastructure.as_ref().map(infrastructure));
    sections.extend(findings.checkpoints.as_deref().map(|entries| match entries {
        [] => "Checkpoints\n  none\n".to_owned(),
        _ => format!("Checkpoints\n{}", checkpoint_list(entries.iter().copied())),
    }));
    sections.extend(
        findings.manifest.map(|manifest| format!("Manifest\n{}", escaped_lines(&testlab_yaml::to_string(manifest)))),
    );
    sections.extend(findings.extracted.as_ref().map(|paths| section("Extracted", paths.iter().map(|it| [it.clone()]))));
    sections.join("\n")
}

pub fn description(package: &Description, kit_digest: Option<&str>) -> String {
    let signer = match &package.signer {
        Some(Signer { fingerprint, verified: true }) => format!("{fingerprint} (verified)"),
        Some(Signer { fingerprint, verified: false }) => format!("NOT VERIFIED, claims to be {fingerprint}"),
        None => "none".to_owned(),
    };
    let mut rows = vec![
        field("Checksum", &package.checksum),
        field("Encryption", package.cipher.as_deref().unwrap_or("none")),
        field("Signer", signer),
    ];
    rows.extend(kit_digest.map(|digest| field("TCK digest", digest)));
    rows.extend(package.players.iter().map(|it| field("Player", format!("{} ({})", it.fingerprint, it.key_wrap))));
    section("Package", rows)
}

fn summary(tck: &Tck) -> String {
    let counts = [("Tests", tck.tests.len()), ("Steps", tck.total_steps), ("Validations", tck.total_validations)];
    section(&format!("TCK: {}", tck.name), counts.map(|(label, count)| field(label, count)))
}

fn test(test: &Test) -> String {
    let title = format!("Test: {}  |  ID: {}  |  Skippable: {}", test.name, test.test_id, yes_or_no(test.skippable));
    let rows = test.steps.iter().map(|step| {
        [step.step_name.to_owned(), step.uses.to_owned(), step.phase.to_lowercase(), step.validation_count.to_string()]
    });
    table(&title, ["STEP", "USES", "PHASE", "VALIDATIONS"], rows)
}

fn component(component: &Component) -> String {
    let Component { contract, allow, .. } = component;
    let steps = contract.steps.iter().map(|step| format!("the step {}", step.id));
    let wrappers = contract.wrappers.iter().map(|wrapper| format!("parameters of {}", wrapper.step));
    let keys = contract.keys.iter().map(|key| format!("the key {}", key.name));
    let reports = contract.reports.iter().map(|report| format!("the report format {}", report.name));
    let asks = (allow.http.iter().map(|target| http_target(target)))
        .chain(allow.variables.iter().map(|name| format!("the variable {name}")))
        .chain(allow.mocks.then(|| "mocks of its own".to_owned()))
        .chain(allow.operator.then(|| "questions to the operator".to_owned()));

    let file = format!("components/{} ({} bytes)", component.source, component.size_bytes);
    let mut rows = vec![field("File", file), field("Digest", component.digest)];
    rows.extend(list("Adds", steps.chain(wrappers).chain(keys).chain(reports)));
    rows.extend(list("Asks for", asks));
    rows.extend(list("Imports", component.imports.iter().cloned()));
    section(&format!("Component: {}", component.id), rows)
}

fn http_target(target: &str) -> String {
    let is_connector = BindingId::parse(target).is_some_and(|binding| binding.capability == Capability::Connector);
    format!("HTTP to {target}{}", if is_connector { " (its management API, as administrator)" } else { "" })
}

fn variables(variables: &IndexMap<&str, Variable>) -> String {
    let rows = variables.iter().map(|(id, variable)| {
        let default = variable.default.as_ref().map_or("-".to_owned(), ToString::to_string);
        let scope = variable.scope.unwrap_or("-");
        [*id, variable.source, scope, variable.r#type, yes_or_no(variable.secret), &default].map(str::to_owned)
    });
    table("Variables", ["ID", "SOURCE", "SCOPE", "TYPE", "SECRET", "DEFAULT"], rows)
}

fn infrastructure(sides: &Infrastructure) -> String {
    let bindings = sides.iter().flat_map(|(side, capabilities)| capabilities.iter().map(move |it| (side, it)));
    let rows = bindings.map(|(side, (capability, requirement))| {
        let standard = requirement.standard.as_ref().map(|it| format!("{} {}", it.id, it.version.unwrap_or_default()));
        [format!("{side}.{capability}"), yes_or_no(requirement.required).to_owned(), standard.unwrap_or("-".to_owned())]
    });
    table("Infrastructure", ["CAPABILITY", "REQUIRED", "STANDARD"], rows)
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "Yes" } else { "No" }
}

fn field(label: &str, value: impl ToString) -> [String; 2] {
    [label.to_owned(), value.to_string()]
}

/// One item a row, with the label on the first.
fn list(label: &str, mut items: impl Iterator<Item = String>) -> Vec<[String; 2]> {
    let first = field(label, items.next().unwrap_or("nothing".to_owned()));
    std::iter::once(first).chain(items.map(|item| field("", item))).collect()
}

fn table<const N: usize>(title: &str, header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    section(title, std::iter::once(header.map(str::to_owned)).chain(rows))
}

fn section<const N: usize>(title: &str, rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| escape(&cell).into_owned())).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let widths: [usize; N] = std::array::from_fn(widest);
    let mut text = format!("{}\n", escape(title));
    for row in &rows {
        let pad =
            |(cell, width): (&String, usize)| format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())));
        text.extend([row.iter().zip(widths).map(pad).collect::<String>().trim_end(), "\n"]);
    }
    text
}
