//! Files for a task's agent.

use std::path::PathBuf;

use muster_api::{Attachment, Problem};
use muster_engine::workspace::attachments::ATTACHMENT_BYTES;

use crate::Result;
use crate::client::Client;

/// Names and contents of files. They are read before any request, so that a missing file changes nothing.
pub struct Files(Vec<(String, Vec<u8>)>);

impl Files {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let read = |path: &PathBuf| {
            let refused = |cause: String| {
                let hint = format!("Name a file of up to {} MiB.", ATTACHMENT_BYTES >> 20);
                Problem::new("invalid_input", format!("{} can't be attached: {cause}", path.display()), hint)
            };
            match path.metadata().map_err(|error| refused(error.to_string()))?.len() {
                0 => return Err(refused("it is empty".to_owned())),
                size if size > ATTACHMENT_BYTES as u64 => return Err(refused("it is too large".to_owned())),
                _ => {}
            }
            let bytes = std::fs::read(path).map_err(|error| refused(error.to_string()))?;
            Ok((path.to_string_lossy().into_owned(), bytes))
        };
        paths.iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub fn attach(&self, task: &Client) -> Result<Vec<Attachment>> {
        self.0.iter().map(|(name, bytes)| task.upload("/attachments", name, bytes)).collect()
    }
}
