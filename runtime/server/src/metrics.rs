//! What the server counts, for Prometheus. No label holds a name or an id, so their number is bounded.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus::core::Collector;
use prometheus::{Histogram, HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry, TextEncoder};

use crate::Error;
use crate::jobs::Status;

const JOB_SECONDS: [f64; 10] = [0.1, 0.5, 1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0, 14_400.0];

pub(crate) struct Metrics {
    registry: Registry,
    jobs: IntGaugeVec,
    finished: IntCounterVec,
    job_seconds: Histogram,
    requests: IntCounterVec,
    request_seconds: HistogramVec,
}

impl From<prometheus::Error> for Error {
    fn from(cause: prometheus::Error) -> Self {
        Self(format!("a fault in testlab's metrics: {cause}; please report it"))
    }
}

impl Metrics {
    pub fn new() -> Result<Self, Error> {
        fn listed<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> prometheus::Result<C> {
            registry.register(Box::new(metric.clone())).map(|()| metric)
        }
        let registry = Registry::new_custom(Some("testlab".to_owned()), None)?;
        let jobs = Opts::new("jobs", "Jobs that have not finished.");
        let finished = Opts::new("jobs_finished_total", "Jobs that have finished since the server started.");
        let job_seconds = HistogramOpts::new("job_duration_seconds", "From a job's turn to its end.");
        let requests = Opts::new("http_requests_total", "Requests to the API.");
        let request_seconds = HistogramOpts::new("http_request_duration_seconds", "Until the head of the reply.");
        let metrics = Self {
            jobs: listed(&registry, IntGaugeVec::new(jobs, &["status"])?)?,
            finished: listed(&registry, IntCounterVec::new(finished, &["status"])?)?,
            job_seconds: listed(&registry, Histogram::with_opts(job_seconds.buckets(JOB_SECONDS.into()))?)?,
            requests: listed(&registry, IntCounterVec::new(requests, &["route", "code"])?)?,
            request_seconds: listed(&registry, HistogramVec::new(request_seconds, &["route"])?)?,
            registry,
        };
        // A series that starts at 1 shows no increase.
        for status in Status::ALL.into_iter().filter(|status| status.is_final()) {
            metrics.finished.with_label_values(&[status.as_str()]);
        }
        Ok(metrics)
    }

    pub fn count_job(&self, status: Status, seconds: Option<f64>) {
        self.finished.with_label_values(&[status.as_str()]).inc();
        seconds.into_iter().for_each(|seconds| self.job_seconds.observe(seconds));
    }

    pub fn count_request(&self, route: &str, code: StatusCode, time: Duration) {
        self.requests.with_label_values(&[route, code.as_str()]).inc();
        self.request_seconds.with_label_values(&[route]).observe(time.as_secs_f64());
    }

    /// In Prometheus's text format. `unfinished` has the status of each such job.
    pub fn text(&self, unfinished: &[Status]) -> Result<String, Error> {
        for status in Status::ALL.into_iter().filter(|status| !status.is_final()) {
            let count = unfinished.iter().filter(|it| **it == status).count();
            self.jobs.with_label_values(&[status.as_str()]).set(count as i64);
        }
        Ok(TextEncoder::new().encode_to_string(&self.registry.gather())?)
    }
}
