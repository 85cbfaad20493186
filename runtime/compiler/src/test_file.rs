//! Reads one test, from its own file or from the manifest's `preconditions`.

use std::collections::BTreeSet;

use testlab_contract::{KeyPlace, Phase};
use testlab_settings::Requirement;

use crate::diagnostic::{Faults, Level};
use crate::independence::Independence;
use crate::keys::{self, KeyUses};
use crate::manifest::header;
use crate::plan::{Metadata, Test};
use crate::shape::Fields;
use crate::steps::{Context, PlannedPhases, Written, plan_phases, read_steps};

const PRECONDITIONS: &str = "preconditions";

/// Reads the tests of one TCK, in run order.
pub(crate) struct TestReader<'a> {
    pub context: Context<'a>,
    pub key_uses: KeyUses,
    /// The merged requirements of the tests read so far.
    pub requirements: Vec<Requirement>,
    /// `preconditions.STEP.NAME`, for each return of a precondition.
    pub preconditions: BTreeSet<String>,
    /// Present if the tests are to run side by side.
    pub independence: Option<Independence>,
}

impl TestReader<'_> {
    /// Reads a test from the file at `path`. `file` is its name under `tests/`, if it has one.
    pub fn read_test(&mut self, fields: &Fields<'_>, path: &str, file: Option<&str>) -> Test {
        let vocabulary = self.context.vocabulary;
        keys::check_known(fields, KeyPlace::Test, vocabulary);
        fields.choice("kind", &[("test", ())]);
        self.check_namespace(fields);
        header::merge_requirements(&mut self.requirements, header::read_requirements(fields));
        let id = header::read_id(fields, "a test's id").unwrap_or_default();
        let test = Test {
            file: file.map_or_else(|| id.clone(), str::to_owned),
            id,
            metadata: header::read_metadata(fields, false),
            dataspace_version: header::read_release(fields),
            keys: self.key_uses.read(fields, KeyPlace::Test, vocabulary, Level::Rule),
            ..Test::default()
        };
        let phases = Phase::ALL.map(|phase| {
            let key = phase.as_str();
            if fields.map.contains_key(key) && fields.get(key).is_none() {
                fields
                    .faults
                    .fatal(fields.key_span(key), format!("`{key}` is empty; list its steps, write `[]`, or remove it"));
            }
            read_steps(fields.list(key), vocabulary, fields.faults)
        });
        if let Some(independence) = &mut self.independence {
            independence.check_test(&test.file, &phases, self.context.model, fields.faults);
        }
        let test = self.with_steps(test, path, &phases, fields.faults);
        check_completeness(fields, &test);
        test
    }

    pub fn read_preconditions(&mut self, manifest: &Fields<'_>, path: &str) -> Option<Test> {
        let steps = read_steps(manifest.list(PRECONDITIONS), self.context.vocabulary, manifest.faults);
        if steps.is_empty() {
            return None;
        }
        let mut note_returns = |step: &Written<'_>| {
            let names = step.id.iter().flat_map(|id| step.returns.iter().map(move |entry| (id, entry.name)));
            self.preconditions.extend(names.map(|(id, name)| format!("{PRECONDITIONS}.{id}.{name}")));
        };
        steps.iter().for_each(|step| step.for_each_in_phase(&mut note_returns));
        let metadata = Metadata { name: "Preconditions".to_owned(), ..self.context.model.metadata.clone() };
        let test = Test {
            file: PRECONDITIONS.to_owned(),
            id: PRECONDITIONS.to_owned(),
            metadata: Metadata { description: None, fields: Default::default(), ..metadata },
            is_preconditions: true,
            ..Test::default()
        };
        Some(self.with_steps(test, path, &[Vec::new(), steps, Vec::new()], manifest.faults))
    }

    fn with_steps(&mut self, test: Test, path: &str, phases: &[Vec<Written<'_>>; 3], faults: &Faults) -> Test {
        let PlannedPhases { steps: [setup, execution, teardown], checkpoints, source_map } =
            plan_phases(phases, &test, path, self.context, &self.preconditions, &mut self.key_uses, faults);
        Test { setup, execution, teardown, checkpoints, source_map, ..test }
    }

    fn check_namespace(&self, fields: &Fields<'_>) {
        fields.expect(Level::Fatal, "namespace", "give the id of its TCK");
        if let (Some(written), Some(wanted)) = (fields.text("namespace"), &self.context.model.namespace)
            && written != wanted
        {
            let message = format!("the namespace `{written}` is not this TCK's; write `namespace: {wanted}`");
            fields.faults.rule(fields.value_span("namespace"), message);
        }
    }
}

/// Checks what the published syntax requires. Tests without it have always run, so only `--strict` makes errors of it.
fn check_completeness(fields: &Fields<'_>, test: &Test) {
    fields.expect(Level::Strict, "kind", "add `kind: test`");
    if let Some(metadata) =
        fields.get("metadata").filter(|node| node.as_map().is_some() && node.get("version").is_none())
    {
        let message = "`metadata` has no `version`; add one, such as `version: \"1.0\"`".to_owned();
        fields.faults.missing(Level::Strict, metadata.span, "version", message);
    }
    let may_check =
        test.all_steps().any(|step| !step.checks.is_empty() || step.action.is_err() || step.may_add_checks());
    if !fields.map.contains_key("execution") {
        fields.expect(Level::Strict, "execution", "add the steps that test something");
    } else if !may_check {
        let message = "this test has no checks, so it passes whatever it is answered; add `validate` to a step";
        fields.faults.add(Level::Strict, fields.key_span("execution"), message);
    }
}
