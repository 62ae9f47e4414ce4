//! What each kind of answer adds to a route's description.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{MediaType, Operation, Response, SchemaObject, StatusCode};
use axum::Json;
use muster_api::{Diff, Failure, Push};
use schemars::{Schema, json_schema};

use crate::reply::{Download, Pushes, Refused};
use crate::whole_diff::WholeDiff;

/// Responses by status. `None` stands for any other status.
type Responses = Vec<(Option<StatusCode>, Response)>;

const OK: Option<StatusCode> = Some(StatusCode::Code(200));

fn response(description: &str, media_type: &str, json_schema: Schema) -> Response {
    let schema = Some(SchemaObject { json_schema, external_docs: None, example: None });
    Response {
        description: description.to_owned(),
        content: [(media_type.to_owned(), MediaType { schema, ..Default::default() })].into(),
        ..Default::default()
    }
}

impl OperationOutput for Refused {
    type Inner = Failure;

    fn inferred_responses(context: &mut GenContext, _: &mut Operation) -> Responses {
        vec![(None, response("A refusal.", "application/json", context.schema.subschema_for::<Failure>()))]
    }
}

impl OperationOutput for Download {
    type Inner = Vec<u8>;

    fn inferred_responses(_: &mut GenContext, _: &mut Operation) -> Responses {
        vec![(OK, response("The file's bytes.", "application/octet-stream", json_schema!({})))]
    }
}

impl OperationOutput for WholeDiff {
    type Inner = Diff;

    fn inferred_responses(context: &mut GenContext, operation: &mut Operation) -> Responses {
        Json::<Diff>::inferred_responses(context, operation)
    }
}

impl OperationOutput for Pushes {
    type Inner = Push;

    fn inferred_responses(context: &mut GenContext, _: &mut Operation) -> Responses {
        vec![(
            OK,
            response("Each event's data.", "text/event-stream", context.schema.subschema_for::<Push>()),
        )]
    }
}
