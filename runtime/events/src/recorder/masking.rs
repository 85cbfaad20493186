//! Which mask applies to which part of a record.
//!
//! In ids, and in a call's method and origin, only the operator's secrets are masked. A TCK therefore cannot hide what
//! it did by declaring it secret.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;
use testlab_contract::Failure;
use testlab_language::Shared;
use testlab_mask::{MASK, Masker, truncate};

use super::cut;
use crate::{
    Activity, Changes, Check, Choice, Control, Criterion, Doubt, Endpoint, Exchange, Fields, InboundCall, Keys,
    Location, RunInfo, StepRef, TestInfo,
};

/// How much a check keeps of the reply that it judged, and of its loop's item.
const GLIMPSE_CHARS: usize = 300;

pub struct Masking {
    masker: Arc<Masker>,
    /// The run's tests, masked.
    tests: Vec<Arc<TestInfo>>,
}

impl Masking {
    pub fn new(masker: Arc<Masker>) -> Self {
        Self { masker, tests: Vec::new() }
    }

    pub fn run(&mut self, run: &mut RunInfo) {
        self.id(&mut run.tck_id);
        self.text(&mut run.tck_name);
        self.text(&mut run.tck_version);
        for component in &mut run.components {
            Arc::make_mut(component).grants.iter_mut().for_each(|grant| self.id(grant));
        }
        run.tests.iter_mut().for_each(|test| self.unlisted_test(test));
        self.tests.clone_from(&run.tests);
    }

    pub fn test(&self, test: &mut Arc<TestInfo>) {
        match self.tests.get(test.index) {
            Some(masked) => test.clone_from(masked),
            None => self.unlisted_test(test),
        }
    }

    fn unlisted_test(&self, test: &mut Arc<TestInfo>) {
        let mut masked = TestInfo::clone(test);
        self.id(&mut masked.id);
        self.text(&mut masked.name);
        self.keys(&mut masked.keys);
        self.keys(&mut masked.covers);
        for entry in &mut masked.checkpoints {
            [&mut entry.test_id].into_iter().chain(&mut entry.step_id).for_each(|id| self.id(id));
            let words = [&mut entry.name, &mut entry.label, &mut entry.description];
            words.into_iter().flatten().chain([&mut entry.test_name]).for_each(|text| self.text(text));
        }
        if masked != **test {
            *test = Arc::new(masked);
        }
    }

    pub fn step(&self, step: &mut Arc<StepRef>) {
        // The label contains the ids and `uses`, so checking the label checks them too.
        let untouched = self.tests.get(step.test.index).is_some_and(|test| Arc::ptr_eq(test, &step.test))
            && (step.parent.is_none() && step.name.is_none() && step.keys.is_empty())
            && self.masker.operator_text(&step.label) == step.label;
        if untouched {
            return;
        }
        let step = Arc::make_mut(step);
        self.test(&mut step.test);
        step.parent.iter_mut().for_each(|parent| self.step(parent));
        [&mut step.label, &mut step.uses].into_iter().chain(&mut step.id).for_each(|id| self.id(id));
        step.name.iter_mut().for_each(|name| self.text(name));
        self.keys(&mut step.keys);
    }

    /// Cuts the bodies in `activity`. This comes first, so that an activity that is held back stays small.
    pub fn cut_bodies(&self, activity: &mut Activity) {
        let cut_body = |body: &mut Arc<Value>| {
            if let Some(start) = self.cut(body) {
                *body = Arc::new(start);
            }
        };
        match activity {
            Activity::Call(exchange) => {
                let Exchange { request, response, .. } = Arc::make_mut(exchange);
                let reply = response.iter_mut().flat_map(|response| &mut response.body);
                request.body.iter_mut().chain(reply).for_each(cut_body);
            }
            Activity::Received { call, .. } => {
                call.body.iter_mut().chain(call.response.iter_mut().map(|(_, body)| body)).for_each(cut_body);
            }
            _ => {}
        }
    }

    pub fn activity(&self, activity: &mut Activity) {
        match activity {
            Activity::Call(exchange) => self.exchange(Arc::make_mut(exchange)),
            Activity::Denied { target, failure, .. } => {
                self.target(target);
                self.failure(failure);
            }
            Activity::Listening(listener)
            | Activity::Waiting { listener, .. }
            | Activity::Suspended { listener, .. } => self.endpoint(listener),
            Activity::Received { listener, call, .. } => {
                self.endpoint(listener);
                self.inbound(call);
            }
            Activity::Selecting { selection, .. } => {
                selection.options.iter_mut().for_each(|option| self.choice(option));
                self.value(&mut selection.action);
            }
            Activity::Selected { option, .. } => self.choice(option),
            Activity::Log { text, .. } => self.text(text),
            Activity::Custom { name, data, .. } => {
                self.text(name);
                *data = self.masker.shared(data);
            }
        }
    }

    fn exchange(&self, exchange: &mut Exchange) {
        let request = &mut exchange.request;
        self.id(&mut request.method);
        replace(&mut request.url, |url| self.masker.url(url));
        self.headers(&mut request.headers);
        self.value(&mut request.body);
        match &mut exchange.response {
            Ok(response) => {
                self.headers(&mut response.headers);
                self.value(&mut response.body);
            }
            Err(error) => self.text(error),
        }
    }

    /// Masks the target of a denial. A denied request's URL gets the same masking as a sent request's.
    fn target(&self, target: &mut String) {
        if let Some((method, url)) = target.split_once(' ').filter(|(_, url)| url.contains("://")) {
            *target = format!("{method} {}", self.masker.url(url));
        } else {
            self.text(target);
        }
        self.id(target);
    }

    fn endpoint(&self, endpoint: &mut Endpoint) {
        self.id(&mut endpoint.method);
        replace(&mut endpoint.url, |url| self.masker.url(url));
        self.text(&mut endpoint.path);
        self.value(&mut endpoint.offer);
        self.value(&mut endpoint.action);
    }

    fn inbound(&self, call: &mut InboundCall) {
        self.id(&mut call.method);
        self.text(&mut call.path);
        self.headers(&mut call.headers);
        self.fields(&mut call.query_params, |name, value| {
            if self.masker.is_secret_name(name) && !value.is_empty() { MASK.into() } else { self.masker.text(value) }
        });
        self.value(&mut call.body);
        call.response.iter_mut().for_each(|(_, body)| *body = self.masker.shared(body));
        call.refused.iter_mut().for_each(|reason| self.text(reason));
    }

    fn choice(&self, choice: &mut Choice) {
        [&mut choice.id, &mut choice.label].into_iter().chain(&mut choice.description).for_each(|text| self.text(text));
        choice.details = self.masker.shared(&choice.details);
    }

    pub fn check(&self, check: &mut Check) {
        self.step(&mut check.step);
        self.id(&mut check.uses);
        let words = [&mut check.field, &mut check.assertion, &mut check.message];
        words.into_iter().chain(&mut check.name).for_each(|text| self.text(text));
        self.keys(&mut check.keys);
        self.operand(&mut check.expected, check.secret);
        self.operand(&mut check.actual, check.secret);
        check.doubt.iter_mut().for_each(|doubt| self.text(doubt));
        self.location(&mut check.source);
        check.round.iter_mut().for_each(|round| self.glimpse(&mut round.item));
        check.reply.iter_mut().for_each(|reply| self.glimpse(&mut reply.body));
    }

    /// Masks a value, and turns a long one into the start of its text.
    fn glimpse(&self, value: &mut Shared) {
        self.operand(value, false);
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if let Cow::Owned(start) = truncate(&text, GLIMPSE_CHARS) {
            *value = Value::from(start).into();
        }
    }

    pub fn doubt(&self, doubt: &mut Doubt) {
        self.text(&mut doubt.reason);
        self.location(&mut doubt.source);
    }

    pub fn location(&self, location: &mut Option<Location>) {
        location.iter_mut().flat_map(|location| &mut location.quote).for_each(|quote| self.text(quote));
    }

    pub fn criterion(&self, criterion: &mut Criterion) {
        self.text(&mut criterion.id);
        criterion.reasons.iter_mut().for_each(|reason| self.id(reason));
    }

    /// Whether the record of this call will not say where it went.
    pub fn hides_origin(&self, activity: &Activity) -> bool {
        let Activity::Call(call) = activity else { return false };
        let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
        matches!(self.masker.url(&call.request.url), Cow::Owned(masked) if origin(&masked) != origin(&call.request.url))
    }

    fn operand(&self, operand: &mut Shared, secret: bool) {
        if secret && !operand.is_null() {
            *operand = Value::from(MASK).into();
        } else if let Some(mut start) = self.cut(operand) {
            self.masker.in_place(&mut start);
            *operand = start.into();
        } else if let Cow::Owned(masked) = self.masker.value(operand) {
            *operand = masked.into();
        }
    }

    pub fn failure(&self, failure: &mut Failure) {
        self.id(&mut failure.code);
        self.text(&mut failure.message);
        failure.context.iter_mut().for_each(|context| self.by_value(context));
    }

    pub fn control(&self, control: &mut Control) {
        if let Control::Held(Changes { done, failed }) | Control::Restored(Changes { done, failed }) = control {
            done.iter_mut().for_each(|id| self.text(id));
            self.fields(failed, |_, reason| self.masker.text(reason));
        }
    }

    pub fn value(&self, value: &mut Option<Arc<Value>>) {
        value.iter_mut().for_each(|value| *value = self.masker.shared(value));
    }

    pub fn text(&self, text: &mut String) {
        replace(text, |text| self.masker.text(text));
    }

    pub fn id(&self, id: &mut String) {
        replace(id, |id| self.masker.operator_text(id));
    }

    fn keys(&self, keys: &mut Keys) {
        keys.values_mut().for_each(|value| self.masker.in_place(value));
    }

    /// Masks by value only, not by name. A failure's context holds the names of credentials under keys such as
    /// `credential`, and those names must stay readable.
    fn by_value(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.by_value(item)),
            Value::Object(members) => {
                let masked = std::mem::take(members).into_iter().map(|(mut name, mut item)| {
                    self.text(&mut name);
                    self.by_value(&mut item);
                    (name, item)
                });
                *members = masked.collect();
            }
            scalar => self.masker.in_place(scalar),
        }
    }

    fn headers(&self, headers: &mut Fields) {
        self.fields(headers, |name, value| self.masker.header(name, value));
    }

    fn fields(&self, fields: &mut Fields, mask: impl for<'v> Fn(&str, &'v str) -> Cow<'v, str>) {
        fields.iter_mut().for_each(|(name, value)| replace(value, |value| mask(name, value)));
        if fields.keys().any(|name| self.masker.text(name) != name.as_str()) {
            *fields = fields.drain(..).map(|(name, value)| (self.masker.text(&name).into_owned(), value)).collect();
        }
    }

    fn cut(&self, value: &Value) -> Option<Value> {
        cut(value, &|text| self.masker.text(text))
    }
}

fn replace(text: &mut String, mask: impl FnOnce(&str) -> Cow<'_, str>) {
    if let Cow::Owned(masked) = mask(text) {
        *text = masked;
    }
}
