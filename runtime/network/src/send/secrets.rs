//! Teaches the masker the secrets of a call before it is recorded. One may be repeated beside its name, as in a link.

use std::sync::Arc;

use testlab_mask::Masker;

use crate::{Reply, Request, decode_sent_body};

/// A larger body is parsed and searched off the runtime.
const SMALL_BYTES: usize = 64 << 10;

pub(super) async fn learn_request(masker: &Arc<Masker>, request: &Request) {
    masker.learn_url(&request.url);
    masker.learn(&request.url.as_str().into());
    request.headers.iter().for_each(|(name, value)| masker.learn_sent_header(name, value));
    let Some(body) = request.body.clone() else { return };
    let headers = request.headers.clone();
    learn(masker, body.len(), move |masker| masker.learn(&decode_sent_body(&headers, &body))).await;
}

pub(super) async fn learn_reply(masker: &Arc<Masker>, reply: &Reply) {
    reply.headers.iter().for_each(|(name, value)| masker.learn_sent_header(name, value));
    let own = reply.clone();
    learn(masker, reply.body.len(), move |masker| masker.learn(&own.parsed().unwrap_or_else(|| own.decoded()))).await;
}

async fn learn(masker: &Arc<Masker>, bytes: usize, work: impl FnOnce(&Masker) + Send + 'static) {
    if bytes <= SMALL_BYTES {
        return work(masker);
    }
    let masker = Arc::clone(masker);
    if let Err(crash) = tokio::task::spawn_blocking(move || work(&masker)).await
        && let Ok(cause) = crash.try_into_panic()
    {
        std::panic::resume_unwind(cause);
    }
}
