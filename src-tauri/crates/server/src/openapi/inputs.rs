//! What each extractor adds to a route's description.

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use axum::extract;
use schemars::JsonSchema;

use crate::extract::{Body, Call, InProject, OnTask, Path, ProjectPath, Query, TaskPath};

/// Describes an input as aide describes axum's own `Extractor`. A description of answers leaves inputs out.
fn describe_as<Extractor: OperationInput>(context: &mut GenContext, operation: &mut Operation) {
    if context.schema.contract().is_deserialize() {
        Extractor::operation_input(context, operation);
    }
}

impl OperationInput for Call {}

impl OperationInput for InProject {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as::<extract::Path<ProjectPath>>(context, operation);
    }
}

impl OperationInput for OnTask {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as::<extract::Path<TaskPath>>(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for Path<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as::<extract::Path<T>>(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for Query<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as::<extract::Query<T>>(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for Body<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        describe_as::<axum::Json<T>>(context, operation);
    }
}
