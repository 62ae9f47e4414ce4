//! Sends a whole diff as one JSON object, a batch of files at a time.

use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use muster_api::{Diff, DiffQuery};
use muster_engine::review::diff::{self, FileBatches};
use muster_engine::{Caller, Engine, TaskAddress};
use tokio::sync::{mpsc, oneshot};

use crate::reply::Refused;

/// A [`Diff`], which is rendered as the client reads it.
pub struct WholeDiff(mpsc::Receiver<Piece>);

/// An error breaks the connection, so that a part of the diff can't be taken for all of it.
type Piece = io::Result<Vec<u8>>;

impl WholeDiff {
    pub async fn open(
        engine: Arc<Engine>,
        caller: Caller,
        task: TaskAddress,
        query: DiffQuery,
    ) -> Result<Self, Refused> {
        let (answer, answered) = oneshot::channel();
        // The batches borrow the engine, so they live in a task that owns it.
        tokio::spawn(async move {
            match diff::show_in_batches(&engine, &caller, &task, query).await {
                Err(error) => _ = answer.send(Err(error.into())),
                Ok((head, batches)) => {
                    let (pieces, receiver) = mpsc::channel(1);
                    _ = answer.send(Ok(Self(receiver)));
                    if let Err(error) = send(&head, batches, &pieces).await {
                        _ = pieces.send(Err(error)).await;
                    }
                }
            }
        });
        answered.await.unwrap_or_else(|_| Err(Refused::crashed()))
    }
}

async fn send(head: &Diff, mut batches: FileBatches<'_>, pieces: &mpsc::Sender<Piece>) -> io::Result<()> {
    let mut piece = opening(head)?;
    let mut separator = "";
    while let Some(files) = batches.next().await.map_err(|error| io::Error::other(error.to_string()))? {
        for file in files {
            piece.extend(separator.as_bytes());
            serde_json::to_writer(&mut piece, &file)?;
            separator = ",";
        }
        pieces.send(Ok(std::mem::take(&mut piece))).await.map_err(io::Error::other)?;
    }
    piece.extend(b"]}");
    pieces.send(Ok(piece)).await.map_err(io::Error::other)
}

/// The diff's JSON up to its first file.
fn opening(head: &Diff) -> io::Result<Vec<u8>> {
    let mut fields = serde_json::to_value(head)?;
    if let Some(fields) = fields.as_object_mut() {
        fields.remove("files");
    }
    let mut text = serde_json::to_vec(&fields)?;
    // The object's closing brace comes after the files.
    text.pop();
    text.extend(br#","files":["#);
    Ok(text)
}

impl IntoResponse for WholeDiff {
    fn into_response(mut self) -> Response {
        let pieces = futures::stream::poll_fn(move |context| self.0.poll_recv(context));
        ([(header::CONTENT_TYPE, "application/json")], Body::from_stream(pieces)).into_response()
    }
}
