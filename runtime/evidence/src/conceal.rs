//! The closing pass, which takes the secrets out of a run's setup and recording.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use serde_json::Value;
use testlab_content::{MediaType, json_text};
use testlab_contract::{Failure, foreign_json};
use testlab_mask::StandIns;
use testlab_recording::{Arrival, Call, Chosen, Entry, Exchange, Fact, Json, Pairs, Reply, Stop};

use crate::Setup;

/// Shorter draws would be found in a secret by chance, and longer ones seed generators.
const DRAWN_SECRET_BYTES: std::ops::RangeInclusive<usize> = 6..=256;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A test, and a step of it that drew random bytes.
pub type DrawingStep = (Arc<str>, Arc<str>);

pub struct Concealer {
    pub stand_ins: StandIns,
    /// The steps whose random bytes the recording has.
    pub drawing: BTreeSet<DrawingStep>,
    /// The steps whose random bytes are left out, because a secret follows from them.
    pub withheld: BTreeSet<DrawingStep>,
    /// Every secret, and what it is the base64 of, to be searched for random bytes. Made on first need.
    all_secrets: Option<String>,
}

impl Concealer {
    pub fn new(stand_ins: StandIns) -> Self {
        Self { stand_ins, drawing: BTreeSet::new(), withheld: BTreeSet::new(), all_secrets: None }
    }

    /// This comes first, as it finds secrets that the masker knows only by their place.
    pub fn setup(&mut self, mut setup: Setup, is_credential: impl Fn(&str) -> bool) -> Setup {
        let (credentials, others): (Vec<_>, Vec<_>) =
            setup.inputs.iter_mut().partition(|(name, _)| is_credential(name));
        credentials.into_iter().for_each(|(_, value)| self.credential(value));
        let settings = &mut setup.settings;
        let bindings = members(&mut settings.infrastructure).flat_map(|(_, side)| members(side));
        for (field, value) in bindings.flat_map(|(_, binding)| members(binding)) {
            if field == "api_key" || field == "client_secret" { self.credential(value) } else { self.value(value) }
        }
        others.into_iter().for_each(|(_, value)| self.value(value));
        let granted = settings.plugins.values_mut().flat_map(|plugin| &mut plugin.allow.http);
        let addresses = settings.allow.iter_mut().chain(&mut settings.deny).chain(&mut settings.mock_public_url);
        let listed = setup.participant.iter_mut().flat_map(|(_, origins)| origins);
        addresses.chain(granted).chain(listed).for_each(|address| self.text(address));
        setup.mocks.iter_mut().for_each(|mocks| mocks.key = self.stand_ins.credential(&mocks.key));
        setup
    }

    pub fn recording(&mut self, mut spool: impl BufRead, mut concealed: impl Write) -> io::Result<()> {
        let mut line = Vec::new();
        while spool.read_until(b'\n', &mut line)? > 0 {
            let mut entry: Entry = serde_json::from_slice(&line)?;
            line.clear();
            if let Fact::Random(_) = entry.fact {
                let step = (Arc::clone(&entry.test), Arc::clone(&entry.step));
                if self.withheld.contains(&step) {
                    continue;
                }
                self.drawing.insert(step);
            }
            self.fact(&mut entry.fact);
            entry.write_line(&mut concealed)?;
        }
        concealed.flush()
    }

    fn fact(&mut self, fact: &mut Fact) {
        match fact {
            Fact::Exchange(Exchange { request, reply }) => {
                for text in [&mut request.url, &mut request.body] {
                    replace(text, |text| self.stand_ins.masked(text));
                }
                self.text(&mut request.method);
                self.outcome(reply, Self::reply);
            }
            Fact::Wait { route, waited } => {
                self.text(route);
                waited.end.iter_mut().for_each(|arrival| self.outcome(arrival, Self::arrival));
            }
            Fact::Calls { route, calls } => {
                self.text(route);
                self.outcome(calls, |own, calls| {
                    for logged in calls {
                        own.call(&mut logged.call);
                        logged.refused.iter_mut().for_each(|reason| own.text(reason));
                    }
                });
            }
            Fact::Answer { route, call, .. } => {
                self.text(route);
                self.call(call);
            }
            Fact::Choice(waited) => match &mut waited.end {
                Some(Chosen::Option { id, .. }) => self.text(id),
                Some(Chosen::Nothing(failure)) => self.failure(failure),
                None => {}
            },
            Fact::Kept { name, value: Some(value) } if name == "cookie" => *value = self.stand_ins.header(name, value),
            Fact::Kept { value, .. } => value.iter_mut().for_each(|token| *token = self.stand_ins.whole(token)),
            Fact::Signature(signature) => {
                self.text(&mut signature.token);
                self.json(&mut signature.key);
            }
            Fact::Random(bytes) => self.draw(bytes),
            Fact::Cut { failure, .. } | Fact::Stop { stop: Stop::OutOfTime(failure), .. } => self.failure(failure),
            Fact::Stop { stop: Stop::Unrecorded(reason), .. } => self.text(reason),
            Fact::Stop { stop: Stop::Cancelled, .. } | Fact::Hold { .. } | Fact::Paused => {}
            Fact::WallClock(_) | Fact::MonotonicClock(_) | Fact::Timer(_) => {}
        }
    }

    fn outcome<T>(&mut self, outcome: &mut Result<T, Failure>, conceal: impl FnOnce(&mut Self, &mut T)) {
        match outcome {
            Ok(fact) => conceal(self, fact),
            Err(failure) => self.failure(failure),
        }
    }

    fn reply(&mut self, reply: &mut Reply) {
        let content_type = reply.headers.iter().rfind(|(name, _)| name == "content-type");
        let media = MediaType::of(content_type.map(|(_, value)| value.as_str()));
        self.body(&media, &mut reply.body.0);
        self.headers(Arc::make_mut(&mut reply.headers));
    }

    /// Secrets are sought in the text that steps get to see, and in the bytes, whose label may be wrong.
    fn body(&mut self, media: &MediaType, body: &mut Bytes) {
        let text = if media.is_json() { json_text(body) } else { media.text(body) };
        let is_as_sent = text.as_bytes() == body.as_ref();
        if let Cow::Owned(replaced) = self.stand_ins.text(&text) {
            // The mark outranks the charset that the reply names.
            *body = if is_as_sent { replaced } else { BYTE_ORDER_MARK.to_owned() + &replaced }.into();
        } else if !is_as_sent {
            let mut chunks = Vec::with_capacity(body.len());
            for chunk in body.utf8_chunks() {
                chunks.extend([self.stand_ins.text(chunk.valid()).as_bytes(), chunk.invalid()].concat());
            }
            *body = chunks.into();
        }
    }

    fn arrival(&mut self, arrival: &mut Arrival) {
        self.call(&mut arrival.call);
        self.json(&mut arrival.response.1);
        if let Some((reason, failure)) = &mut arrival.refused {
            self.text(reason);
            self.failure(failure);
        }
    }

    fn call(&mut self, call: &mut Call) {
        [&mut call.method, &mut call.path].into_iter().for_each(|text| self.text(text));
        self.headers(&mut call.headers);
        for (name, value) in &mut call.query {
            *value = self.stand_ins.named(name, value);
            self.text(name);
        }
        self.json(&mut call.body);
    }

    fn headers(&mut self, headers: &mut Pairs) {
        for (name, value) in headers {
            *value = self.stand_ins.header(name, value);
            self.text(name);
        }
    }

    /// Random bytes that spell a secret are swapped for those that spell its stand-in.
    fn draw(&mut self, bytes: &mut Vec<u8>) {
        if !DRAWN_SECRET_BYTES.contains(&bytes.len()) {
            return;
        }
        let uuid = bytes.as_slice().try_into().ok().map(|bytes| uuid::Builder::from_random_bytes(bytes).into_uuid());
        let in_hex = uuid.iter().flat_map(|uuid| [uuid.to_string(), uuid.simple().to_string()]);
        let in_hex = in_hex.chain([hex::encode(&bytes), hex::encode_upper(&bytes)]).map(|form| (form, None));
        let in_base64 = [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].map(|it| (it.encode(&bytes), Some(it)));
        for (form, alphabet) in in_hex.chain(in_base64) {
            if self.is_part_of_a_secret(&form) {
                self.stand_ins.add(&form);
            }
            if let Cow::Owned(stand_in) = self.stand_ins.text(&form) {
                let decoded = match alphabet {
                    Some(alphabet) => alphabet.decode(&stand_in).ok(),
                    None => hex::decode(stand_in.replace('-', "")).ok(),
                };
                // A replay makes up the bytes that it lacks.
                return *bytes = decoded.unwrap_or_default();
            }
        }
    }

    fn is_part_of_a_secret(&mut self, text: &str) -> bool {
        let all = self.all_secrets.get_or_insert_with(|| {
            let decoded = |secret: &str| {
                let digits = secret.rsplit(' ').next()?.trim_end_matches('=').replace('-', "+").replace('_', "/");
                String::from_utf8(BASE64_STANDARD_NO_PAD.decode(digits).ok()?).ok()
            };
            self.stand_ins.secrets().flat_map(|it| [it.to_owned() + "\n", decoded(it).unwrap_or_default()]).collect()
        });
        all.contains(text)
    }

    fn failure(&mut self, failure: &mut Failure) {
        self.text(&mut failure.message);
        failure.context.iter_mut().for_each(|context| self.value(context));
    }

    fn credential(&mut self, value: &mut Value) {
        match value {
            // A switch under a name that only sounds secret.
            Value::String(text) if ["true", "false"].contains(&text.to_ascii_lowercase().as_str()) => {}
            Value::String(text) => *text = self.stand_ins.credential(text),
            Value::Number(number) => *value = self.stand_ins.credential(number.as_str()).parse().unwrap_or_default(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.credential(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.credential(member)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn json(&mut self, json: &mut Json) {
        self.value(Arc::make_mut(&mut json.0));
    }

    fn value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            _ => {
                if let Cow::Owned(replaced) = self.stand_ins.text(&value.to_string()) {
                    *value = foreign_json::parse(&replaced).unwrap_or(Value::String(replaced));
                }
            }
        }
    }

    fn text(&mut self, text: &mut String) {
        replace(text, |text| self.stand_ins.text(text));
    }
}

fn replace(text: &mut String, with: impl for<'t> FnOnce(&'t str) -> Cow<'t, str>) {
    if let Cow::Owned(replaced) = with(text) {
        *text = replaced;
    }
}

fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}
