use testlab_sdk::apis::{Api, Operation};
use testlab_sdk::http::{Reply, Request};
use testlab_sdk::prelude::*;

use super::answer::Answer;
use super::request::{Arguments, base_url, invalid, variables};
use super::{conformance, journal, problem};

/// Calls many operations of an API file, a few at a time, and checks each answer as `labs/validate/api_response` does.
#[derive(Deserialize, JsonSchema)]
pub struct ApiSweep {
    /// The API file, as `${{ env.apis.ID }}`.
    api: Api,
    /// Where the API is. By default the file's first server, if that is an absolute URL with no variable.
    base_url: Option<String>,
    /// Headers for every request.
    #[serde(default)]
    headers: Headers,
    /// Seconds for each connect, write and read, if the budget allows that.
    timeout: Option<Seconds>,
    /// Only these operations.
    #[serde(default)]
    #[schemars(transform = mark::operation())]
    operations: Vec<String>,
    /// Only the operations with one of these tags.
    #[serde(default)]
    tags: Vec<String>,
    /// Not these operations.
    #[serde(default)]
    #[schemars(transform = mark::operation())]
    exclude: Vec<String>,
    /// Only these methods.
    #[schemars(extend("default" = ["GET", "HEAD"]))]
    methods: Vec<String>,
    /// Lets it call a write, if `operations` names that and `methods` has its method.
    #[serde(default)]
    include_writes: bool,
    /// Values for the path and the query, which go to each operation that declares the name.
    #[serde(default)]
    params: Map<String, Value>,
    /// A query for every request.
    #[serde(default)]
    query: Map<String, Value>,
    /// The body of each operation that needs one, by its id or by its method and path.
    #[serde(default)]
    bodies: Map<String, Value>,
    /// How many requests go out together.
    #[schemars(range(min = 1, max = 16), extend("default" = 4))]
    concurrency: usize,
    /// Seconds after which no further request starts.
    #[schemars(extend("default" = 300))]
    budget_s: Seconds,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Passed,
    Failed,
    Skipped,
    Error,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    operation: String,
    method: String,
    path: String,
    status: Option<u16>,
    verdict: Verdict,
    problems: Vec<String>,
    duration_ms: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Swept {
    /// A row for each operation that the filters leave, in the file's order.
    results: Vec<Row>,
    /// How many were answered.
    called: usize,
    /// How many passed.
    passed: usize,
    /// How many failed, or got no usable answer.
    failed: usize,
    /// How many were not called.
    skipped: usize,
}

impl Step for ApiSweep {
    const ID: &str = "labs/http/api_sweep";
    type Output = Swept;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http]).makes_checks()
    }

    fn run(self) -> Result<Swept> {
        let (stopwatch, operations) = (clock::Stopwatch::start(), self.chosen()?);
        let (mut results, mut ready) = (Vec::new(), Vec::new());
        for (position, operation) in operations.iter().enumerate() {
            let (method, path) = (operation.method.clone(), operation.path.clone());
            let problems =
                self.request(operation)?.map(|request| ready.push((position, request))).err().unwrap_or_default();
            let (operation, verdict) = (operation.name(), Verdict::Skipped);
            results.push(Row { operation, method, path, status: None, verdict, problems, duration_ms: 0.0 });
        }
        let (patience, mut is_cut_short) = (self.timeout.unwrap_or(context::get().default_timeout).0, false);
        for round in ready.chunks(self.concurrency) {
            let left = self.budget_s.0 - stopwatch.elapsed().as_secs_f64();
            if left <= 0.0 {
                is_cut_short = true;
                round
                    .iter()
                    .for_each(|(position, _)| results[*position].problems.push("the budget was spent".to_owned()));
                continue;
            }
            let requests: Vec<_> =
                round.iter().map(|(_, it)| it.clone().timeout(Seconds(patience.min(left)))).collect();
            for ((position, _), outcome) in round.iter().zip(http::send_all(&requests)?) {
                self.judge(&operations[*position], outcome, &mut results[*position])?;
            }
        }
        results
            .iter()
            .filter(|row| row.verdict != Verdict::Skipped)
            .for_each(|row| problem::record(&row.operation, &row.problems));
        let count = |verdicts: &[Verdict]| results.iter().filter(|row| verdicts.contains(&row.verdict)).count();
        let (passed, failed, skipped) =
            (count(&[Verdict::Passed]), count(&[Verdict::Failed, Verdict::Error]), count(&[Verdict::Skipped]));
        if let Some(problem) = hollowness(&results, is_cut_short)
            .or_else(|| self.left_out(&operations, &results))
            .filter(|_| failed == 0)
            .and_then(|it| problem::unsound("sweep", &it))
        {
            problem::record(problem.check, [&problem.message]);
        }
        Ok(Swept {
            called: results.iter().filter(|row| row.status.is_some()).count(),
            passed,
            failed,
            skipped,
            results,
        })
    }
}

/// Why a sweep in which nothing failed may still prove little.
fn hollowness(rows: &[Row], is_cut_short: bool) -> Option<String> {
    let broken = rows.iter().find(|row| matches!(row.status, Some(401 | 403 | 500..)));
    match broken {
        Some(Row { operation, status: Some(..500), .. }) => {
            Some(format!("{operation} did not let the call in; check `headers`"))
        }
        Some(row) => Some(format!("{} answered with a server's error, though a documented one", row.operation)),
        None if is_cut_short => Some("`budget_s` ran out before every operation was called".to_owned()),
        None if rows.iter().any(|row| row.status.is_some_and(|status| status < 400)) => None,
        None => Some("no operation of the sweep succeeded; check its filters, `params` and `headers`".to_owned()),
    }
}

impl ApiSweep {
    fn chosen(&self) -> Result<Vec<Operation>> {
        let names = self.operations.iter().chain(&self.exclude).chain(self.bodies.keys());
        let unknown: Vec<String> = names.filter_map(|name| Some(self.api.operation(name).err()?.message)).collect();
        if !unknown.is_empty() {
            return Err(invalid("the sweep", &unknown));
        }
        let mut operations = self.api.operations()?;
        operations.retain(|operation| {
            (self.operations.is_empty() || self.operations.iter().any(|name| operation.is_named(name)))
                && (self.tags.is_empty() || self.tags.iter().any(|tag| operation.tags.contains(tag)))
                && self.methods.iter().any(|method| method.eq_ignore_ascii_case(&operation.method))
                && !self.exclude.iter().any(|name| operation.is_named(name))
        });
        Ok(operations)
    }

    /// Says so if an operation that the author has named was not called.
    fn left_out(&self, operations: &[Operation], rows: &[Row]) -> Option<String> {
        let was_called =
            |name: &str| operations.iter().zip(rows).any(|(it, row)| it.is_named(name) && row.status.is_some());
        let name = self.operations.iter().find(|name| !was_called(name))?;
        Some(format!(
            "`{name}` is under `operations` and was not called; check `params`, `methods` and the other filters"
        ))
    }

    /// The request, or why the operation is skipped.
    fn request(&self, operation: &Operation) -> Result<Result<Request, Vec<String>>> {
        if operation.is_write() && (!self.include_writes || self.operations.is_empty()) {
            return Ok(Err(vec!["a write needs `include_writes`, and its name under `operations`".to_owned()]));
        }
        let given = |is_wanted: &dyn Fn(&str) -> bool| {
            self.params
                .iter()
                .filter(|(name, _)| is_wanted(name))
                .map(|(name, it)| (name.clone(), it.clone()))
                .collect::<Map<_, _>>()
        };
        let mut query = self.query.clone();
        query.extend(given(&|name| operation.parameters.iter().any(|it| it.place == "query" && it.name == name)));
        let arguments = Arguments {
            path_params: Some(given(&|name| variables(&operation.path).any(|it| it == name))),
            query: Some(query),
            headers: self.headers.clone(),
            body: self.bodies.iter().find(|(name, _)| operation.is_named(name)).map(|(_, body)| body.clone()),
            ..Arguments::default()
        };
        Ok(arguments.request(operation, &base_url(self.base_url.as_deref(), operation)?, &operation.path))
    }

    fn judge(&self, operation: &Operation, outcome: Result<(Reply, Duration)>, row: &mut Row) -> Result<()> {
        let answer = outcome.and_then(|(reply, duration)| {
            row.duration_ms = duration.as_micros() as f64 / 1e3;
            Answer::of(&reply, &self.api, operation)
        });
        (row.verdict, row.problems) = match answer {
            Ok(answer) => {
                row.status = Some(answer.status_code);
                journal::add(&answer)?;
                let (_, problems) = conformance::judge(&self.api, operation, &answer, None)?;
                let verdict = if problems.is_empty() { Verdict::Passed } else { Verdict::Failed };
                (verdict, problems.into_iter().map(|problem| problem.message).collect())
            }
            Err(failure) if failure.origin == Origin::Authoring => return Err(failure),
            Err(failure) => (Verdict::Error, vec![failure.message]),
        };
        Ok(())
    }
}
