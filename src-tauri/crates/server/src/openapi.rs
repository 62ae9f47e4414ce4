//! The OpenAPI document, generated from the routes and the types that they take and give.

mod inputs;
mod outputs;
#[cfg(test)]
mod reference;

use aide::axum::ApiRouter;
use aide::generate;
use aide::openapi::{OpenApi, SecurityScheme};
use axum::Router;
use muster_engine::VERSION;
use schemars::Schema;
use schemars::generate::{Contract, SchemaSettings};
use schemars::transform::RecursiveTransform;
use serde_json::json;

use crate::routes;

pub fn document() -> OpenApi {
    // A field with a default may be left out of a request, but is always in an answer. So the routes are described
    // twice, and the types that the engine sends get their schemas from the second description.
    let mut document = describe(Contract::Deserialize);
    let answers = describe(Contract::Serialize).components.unwrap_or_default().schemas;
    let schemas = &mut document.components.get_or_insert_default().schemas;
    schemas.extend(answers);
    schemas.sort_keys();
    document
}

/// Builds a router without generating any schema, so that the engine's start doesn't pay for the document.
pub fn undescribed<S: Clone + Send + Sync + 'static>(routes: fn() -> ApiRouter<S>) -> Router<S> {
    begin(Contract::Serialize);
    generate::infer_responses(false);
    routes().into()
}

fn describe(contract: Contract) -> OpenApi {
    begin(contract);
    let token = SecurityScheme::Http {
        scheme: "bearer".to_owned(),
        bearer_format: None,
        description: Some("The content of `token`, in the data folder.".to_owned()),
        extensions: Default::default(),
    };
    let mut document = OpenApi::default();
    let _router = ApiRouter::new().nest("/api", routes::all()).finish_api_with(&mut document, |api| {
        api.title("Muster").version(VERSION).security_scheme("token", token).security_requirement("token")
    });
    document
}

/// Readies aide, which collects schemas in a thread-local while routes are added.
fn begin(contract: Contract) {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "#/components/schemas/".into();
    settings.contract = contract;
    settings.transforms.push(Box::new(RecursiveTransform(extend_with_all_of)));
    generate::reset_context();
    generate::in_context(|context| context.schema = settings.into_generator());
}

/// A command's `action` stands beside a `$ref` to its other fields. Client generators ignore it there, but not beside
/// an `allOf`.
fn extend_with_all_of(schema: &mut Schema) {
    if schema.get("properties").is_some()
        && let Some(reference) = schema.remove("$ref")
    {
        schema.insert("allOf".to_owned(), json!([{ "$ref": reference }]));
    }
}
