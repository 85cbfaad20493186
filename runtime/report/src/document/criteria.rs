//! A report's criteria and caveats.

use testlab_events::{Caveat, CaveatKind, Criterion};

use super::{RunReport, Status, matrix};

/// Takes those of the trace's end. A trace that was cut short, or is from an earlier release, has none, and gets what
/// its events show.
pub fn conclude(report: &mut RunReport, caveats: Option<Vec<Caveat>>, criteria: Vec<Criterion>) {
    report.criteria = if caveats.is_some() { criteria } else { matrix::criteria(report) };
    report.criteria.sort_by(Criterion::natural_order);
    report.caveats = caveats.unwrap_or_else(|| evident_caveats(report));
}

fn evident_caveats(report: &RunReport) -> Vec<Caveat> {
    let skipped = report.tests.iter().filter(|test| test.status == Status::Skipped).map(|test| test.id.clone());
    let unmet = report.criteria.iter().filter(|criterion| !criterion.is_met()).map(|criterion| criterion.id.clone());
    let named = |kind, names: Vec<String>| (!names.is_empty()).then(|| Caveat::new(kind, names));
    let caveats = [
        named(CaveatKind::Skipped, skipped.filter(|_| report.status == Status::Passed).collect()),
        report.partial.then(|| Caveat::new(CaveatKind::Partial, Vec::new())),
        named(CaveatKind::Incomplete, unmet.collect()),
        (report.status == Status::Passed && report.assertions.total == 0)
            .then(|| Caveat::new(CaveatKind::NoChecks, Vec::new())),
    ];
    caveats.into_iter().flatten().collect()
}
