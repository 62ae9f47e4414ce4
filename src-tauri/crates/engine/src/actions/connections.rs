//! Lets programs that Muster didn't start use the board.

use muster_api::{Connection, NewMcpToken};
use muster_domain::ProjectId;
use muster_domain::actor::{OUTSIDE, Role};

use crate::project::{lookup, roster};
use crate::{Caller, Engine, Grant, Result};

/// Lets a program that Muster didn't start use the board, until the engine stops.
#[tracing::instrument(skip_all)]
pub async fn admit(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    request: NewMcpToken,
) -> Result<Connection> {
    caller.require_person("let another agent in")?;
    lookup::project(engine, caller, project).await?;
    let (name, lead) = match request.member {
        Some(name) => {
            roster::member(engine, project, &name).await.map(|it| (it.name, it.role == Role::Lead))?
        }
        None => (OUTSIDE.to_owned(), true),
    };
    let token = engine.tokens.issue(Grant::new(name, project, lead));
    Ok(Connection { url: engine.mcp_url(), token })
}
