//! Credentials, and the handles that stand for them everywhere else.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use parking_lot::RwLock;
use serde_json::{Value, json};
use testlab_contract::{Failure, HANDLE_PREFIX, code};
use testlab_mask::{Masker, Scrubber, Source, handles, is_handle};
use testlab_settings::{Bindings, Side};

use crate::origin::Origin;
use crate::{Caller, Reply};

/// What may be known of a credential.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Credential {
    pub name: String,
    /// A connector handed it out. Otherwise it is a binding's or a service's.
    pub is_token: bool,
}

impl Credential {
    /// The failure for a handle in a place that takes none.
    pub fn misuse(&self) -> Failure {
        let or_token = if self.is_token { ", or an `edr_token` parameter" } else { "" };
        let message =
            format!("`{}` is a credential. It may only be the whole value of a request header{or_token}", self.name);
        Failure::authoring(message).with_code(code::CREDENTIAL_MISUSE).with_context(json!({"credential": self.name}))
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Sealed {
    credential: Credential,
    value: String,
    origin: Option<Origin>,
    /// Only the connector steps may send it, because the setting `credential_release` does not list its side.
    withheld: bool,
}

#[derive(Default)]
struct Contents {
    by_handle: HashMap<String, Arc<Sealed>>,
    handles: HashMap<Arc<Sealed>, String>,
    /// Built on first use after each change.
    scrubber: OnceLock<Arc<Scrubber>>,
}

/// The only place that can turn a handle into its credential.
pub struct Vault {
    contents: RwLock<Contents>,
    binding_handles: Vec<(String, String)>,
    /// Includes the keys that no binding uses any more.
    binding_keys: Vec<String>,
    masker: Arc<Masker>,
}

impl Vault {
    pub(crate) fn new(bindings: &Bindings, released: &[Side], masker: Arc<Masker>) -> Self {
        bindings.key_headers().for_each(|name| masker.add_header_name(name));
        bindings.secrets().for_each(|key| masker.add(key, Source::Credential));
        let binding_keys = bindings.secrets().map(str::to_owned).collect();
        let mut vault = Self { contents: RwLock::default(), binding_handles: Vec::new(), binding_keys, masker };
        for binding in bindings.iter() {
            let Some(key) = binding.api_key() else { continue };
            let name = binding.id().variable("api_key");
            let handle = vault.insert(Sealed {
                credential: Credential { name: name.clone(), is_token: false },
                value: key.expose().to_owned(),
                origin: binding.field("management_url").and_then(Origin::parse),
                withheld: !released.contains(&binding.id().side),
            });
            vault.binding_handles.push((name, handle));
        }
        vault
    }

    pub(crate) fn masker(&self) -> &Arc<Masker> {
        &self.masker
    }

    /// The variable name and the handle of each binding's key.
    pub fn binding_handles(&self) -> Vec<(String, String)> {
        self.binding_handles.clone()
    }

    /// A handle for a token that may go to the origin of `url` alone.
    pub fn seal(&self, name: &str, value: &str, url: &str) -> String {
        self.masker.add(value, Source::Token);
        let credential = Credential { name: name.to_owned(), is_token: true };
        self.insert(Sealed { credential, value: value.to_owned(), origin: Origin::parse(url), withheld: false })
    }

    /// A handle for a service's credential. A TCK can choose the value, so it is masked as `Source::Token`, which
    /// never hides a call's method or origin.
    pub(crate) fn seal_for_service(&self, name: String, value: &str, origin: Option<Origin>) -> String {
        self.masker.add(value, Source::Token);
        let credential = Credential { name, is_token: false };
        self.insert(Sealed { credential, value: value.to_owned(), origin, withheld: false })
    }

    fn insert(&self, sealed: Sealed) -> String {
        let mut contents = self.contents.write();
        if let Some(handle) = contents.handles.get(&sealed) {
            return handle.clone();
        }
        let mut random = [0; 16];
        getrandom::fill(&mut random).expect("the operating system supplies random bytes");
        let handle = format!("{HANDLE_PREFIX}{}", hex::encode(random));
        let sealed = Arc::new(sealed);
        contents.by_handle.insert(handle.clone(), sealed.clone());
        contents.handles.insert(sealed, handle.clone());
        contents.scrubber.take();
        handle
    }

    /// The credential, if `text` is exactly one of this run's handles.
    pub fn handle(&self, text: &str) -> Option<Credential> {
        self.contents.read().by_handle.get(text).map(|sealed| sealed.credential.clone())
    }

    /// The credential of the first of this run's handles that occurs in `text`.
    pub fn handle_within(&self, text: &str) -> Option<Credential> {
        handles(text).find_map(|range| self.handle(&text[range]))
    }

    /// The credential behind `handle`, if `caller` may send it to `target`.
    pub(crate) fn release(&self, handle: &str, caller: Caller<'_>, target: &Origin) -> Result<String, Failure> {
        let Some(sealed) = self.contents.read().by_handle.get(handle).cloned() else {
            let message = "a header holds a credential handle that this run did not issue. Pass handles on unchanged";
            return Err(Failure::authoring(message).with_code(code::CREDENTIAL_MISUSE));
        };
        let name = &sealed.credential.name;
        if sealed.withheld && !caller.manages() {
            let message = format!(
                "`{name}` is not released to raw requests. Use a connector step, or add its side to the setting \
                 `credential_release`"
            );
            let failure = Failure::authoring(message).with_code(code::CREDENTIAL_NOT_RELEASED);
            return Err(failure.with_context(json!({"credential": name})));
        }
        if sealed.origin.as_ref() != Some(target) {
            return Err(origin_mismatch(name, sealed.origin.as_ref(), target));
        }
        Ok(sealed.value.clone())
    }

    /// `value` with every credential in it taken out, for a component that must not learn one.
    pub fn scrub<'v>(&self, value: &'v Value) -> Cow<'v, Value> {
        self.scrubber().and_then(|scrubber| scrubbed(&scrubber, value)).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    /// As [`scrub`](Self::scrub), for text.
    pub fn scrub_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.scrubber().and_then(|scrubber| scrubbed_text(&scrubber, text)).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    pub(crate) fn scrub_reply(&self, reply: Reply) -> Reply {
        let Some(scrubber) = self.scrubber() else { return reply };
        let text = |text: &str| scrubber.scrub_text(text).into_owned();
        let headers = reply.headers.iter().map(|(name, value)| (text(name), text(value))).collect();
        let body = match scrubber.scrub(&reply.body) {
            Cow::Borrowed(_) => reply.body.clone(),
            Cow::Owned(body) => Bytes::from(body),
        };
        Reply::new(reply.status, Arc::new(headers), body, text(&reply.url), reply.duration)
    }

    fn scrubber(&self) -> Option<Arc<Scrubber>> {
        let contents = self.contents.read();
        let values = contents.by_handle.values().map(|sealed| &sealed.value).chain(&self.binding_keys);
        let is_empty = contents.by_handle.is_empty() && self.binding_keys.is_empty();
        (!is_empty).then(|| contents.scrubber.get_or_init(|| Arc::new(Scrubber::new(values))).clone())
    }
}

pub(crate) fn origin_mismatch(name: &str, allowed: Option<&Origin>, target: &Origin) -> Failure {
    let allowed = allowed.map(Origin::to_string);
    let message = match &allowed {
        Some(allowed) => format!("`{name}` may only be sent to {allowed}, not to {target}"),
        None => format!("`{name}` came with no http or https URL, so it may not be sent to {target} or anywhere else"),
    };
    Failure::authoring(message)
        .with_code(code::CREDENTIAL_ORIGIN_MISMATCH)
        .with_context(json!({"credential": name, "allowed": allowed.as_slice(), "target": target.to_string()}))
}

/// The scrubbed text, or `None` if it holds no credential.
fn scrubbed_text(scrubber: &Scrubber, text: &str) -> Option<String> {
    match scrubber.scrub_text(text) {
        // A short credential can occur among a handle's digits by chance.
        Cow::Owned(scrubbed) if !is_handle(text) => Some(scrubbed),
        _ => None,
    }
}

/// The scrubbed value, or `None` if it holds no credential, so that a large value is copied only when it must be.
fn scrubbed(scrubber: &Scrubber, value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => scrubbed_text(scrubber, text).map(Value::String),
        Value::Number(number) => scrubbed_text(scrubber, number.as_str()).map(Value::String),
        Value::Array(items) => {
            let changes: Vec<_> = items.iter().map(|item| scrubbed(scrubber, item)).collect();
            changes.iter().any(Option::is_some).then(|| changes.into_iter().zip(items).map(changed_or_copy).collect())
        }
        Value::Object(members) => {
            let changes: Vec<_> = members
                .iter()
                .map(|(key, member)| (scrubbed_text(scrubber, key), scrubbed(scrubber, member)))
                .collect();
            changes.iter().any(|change| *change != (None, None)).then(|| {
                let pairs = changes.into_iter().zip(members);
                pairs.map(|(new, old)| (changed_or_copy((new.0, old.0)), changed_or_copy((new.1, old.1)))).collect()
            })
        }
        Value::Null | Value::Bool(_) => None,
    }
}

fn changed_or_copy<T: Clone>((changed, original): (Option<T>, &T)) -> T {
    changed.unwrap_or_else(|| original.clone())
}
