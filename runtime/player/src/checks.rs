//! A step's own checks, and the schemas that they fetch.

use serde_json::Value;
use testlab_compiler::plan::Action;
use testlab_contract::Failure;
use testlab_events::Check;
use testlab_language::{CheckError, OutputFields, Subject};
use testlab_network::{Caller, Request, decode_body};

use crate::frame::Frame;

pub(crate) async fn evaluate(frame: &Frame, action: &Action, subject: &Subject) -> Result<Vec<Check>, Failure> {
    let (written, checker) = (&frame.step().checks, &frame.context().checker);
    let resolved: Vec<Value> = written.iter().map(|check| frame.resolve(&check.with)).collect::<Result<_, _>>()?;
    let fields = OutputFields::of(&action.contract().output);
    let mut checks = Vec::with_capacity(written.len());
    for (check, with) in written.iter().zip(&resolved) {
        let result = loop {
            match checker.evaluate(&check.uses, with, subject, &fields) {
                Ok(result) => break result,
                Err(CheckError::Failed(failure)) => return Err(failure),
                Err(CheckError::NeedsSchema(uri)) => checker.provide_schema(&uri, fetch(frame, action, &uri).await?),
            }
        };
        let evaluated = Check::new(&frame.about, &check.uses, result);
        checks.push(Check { name: check.name.clone(), keys: check.keys.clone(), ..evaluated });
    }
    Ok(checks)
}

async fn fetch(frame: &Frame, action: &Action, uri: &str) -> Result<Value, Failure> {
    let unresolved =
        |cause: String| Failure::authoring(format!("the schema's `$ref` to {uri} does not resolve: {cause}"));
    let component = &frame.context().participants[&action.extension.index].about;
    let (_, reply) = frame
        .send(component, Caller::Host, Request::get(uri))
        .await
        .map_err(|failure| if failure.is_denial() { failure } else { unresolved(failure.message) })?;
    // Schemas are served under many content types.
    match (reply.status, decode_body(Some("application/json"), &reply.body)) {
        (200..300, schema @ (Value::Object(_) | Value::Bool(_))) => Ok(schema),
        (200..300, _) => Err(unresolved("the reply is no JSON schema".to_owned())),
        (status, _) => Err(unresolved(format!("the reply has status {status}"))),
    }
}
