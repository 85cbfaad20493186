//! The form of HTTP calls, outbound and inbound.

use std::sync::Arc;

use testlab_contract::code;

use super::step::maker;
use super::{Defer, Json, Object, object};
use crate::{Exchange, InboundCall, Request, Response};

pub(super) fn exchange(call: &Exchange) -> Object<'_> {
    let transport_error = |message| object!["code": code::TRANSPORT_FAILED, "message": message, "retryable": true];
    object![
        "index": call.index,
        "context": "testlab/http_client",
        "component": call.component.as_deref().map(maker),
        "started_at": call.started_at,
        "request": request(&call.request),
        "response": call.response.as_ref().ok().map(response),
        "errors": call.response.as_ref().err().map(|message| Json::list([transport_error(message)])),
    ]
}

impl Defer for Arc<Exchange> {
    fn json(&self) -> Json<'_> {
        exchange(self).into()
    }
}

impl Defer for Vec<Arc<Exchange>> {
    fn json(&self) -> Json<'_> {
        Json::list(self.iter().map(|call| exchange(call)))
    }
}

fn request(request: &Request) -> Object<'_> {
    let params = request.params();
    object![
        "method": &request.method,
        "url": &request.url,
        "headers": &request.headers,
        "params": (!params.is_empty()).then(|| Json::of(&params)),
        "body": request.body.as_ref(),
    ]
}

fn response(response: &Response) -> Object<'_> {
    object![
        "status_code": response.status_code,
        "headers": &response.headers,
        "body": response.body.as_ref(),
        "duration_ms": response.duration_ms,
    ]
}

pub(super) fn inbound(call: &InboundCall) -> Object<'_> {
    object![
        "request": object![
            "method": &call.method,
            "path": &call.path,
            "headers": &call.headers,
            "query_params": &call.query_params,
            "body": call.body.as_ref(),
        ],
        "received_at": call.received_at,
        "response": call.response.as_ref().map(|(status, body)| object!["status_code": *status, "body": body]),
        "refused": call.refused.as_ref(),
    ]
}
