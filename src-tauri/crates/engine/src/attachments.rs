//! Files for a task's agent.

use std::fs;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use muster_api::Attachment;
use muster_domain::CommentId;
use muster_domain::history::Happening;
use muster_store::AttachmentRecord;
use tokio::task::block_in_place;

use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress};

pub const ATTACHMENT_BYTES: usize = 25 << 20;
const NAME_CHARS: usize = 60;

impl Engine {
    pub async fn attach(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        name: &str,
        bytes: &[u8],
    ) -> Result<Attachment> {
        let mut task = self.lock(caller, address).await?;
        task.record.state.require_open()?;
        if bytes.is_empty() || bytes.len() > ATTACHMENT_BYTES {
            let problem =
                format!("an attachment must hold between 1 byte and {} MiB", ATTACHMENT_BYTES >> 20);
            return Err(Error::invalid(problem, "Put a larger file in the repository, or give its path."));
        }
        let (name, folder) = (plain_name(name), task.attachments_folder());
        let draft = block_in_place(|| {
            fs::create_dir_all(&folder)?;
            let draft = tempfile::NamedTempFile::new_in(&folder)?;
            fs::write(&draft, bytes).map(|()| draft)
        });
        let draft = draft.map_err(Error::at(&folder))?;

        let mut tx = self.store.begin().await?;
        let id = tx.add_attachment(task.record.key, &name, bytes.len()).await?;
        task.note(Happening::Attached { name: name.clone() });
        let attachment = task.describe(AttachmentRecord {
            id,
            name,
            size: bytes.len() as u64,
            comment: None,
            delivered: false,
        });
        draft.persist(&attachment.path).map_err(|error| Error::at(&folder)(error.error))?;
        task.commit(tx).await.map(|()| attachment)
    }

    /// For an agent, which may attach only a file of the task's worktree: the engine can read more than it can.
    pub async fn attach_from_worktree(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        path: &Path,
        name: Option<&str>,
    ) -> Result<Attachment> {
        let task = self.load(caller, address).await?;
        let root = task.record.workspace.worktree.as_ref().ok_or(Error::NoDiff)?.path.clone();
        let bytes = block_in_place(|| read_within(&root, &root.join(path))).ok_or_else(|| {
            Error::invalid(
                format!("{} is not a file in the task's worktree", path.display()),
                "Copy it there first.",
            )
        })?;
        self.attach(caller, address, name.unwrap_or(&path.to_string_lossy()), &bytes).await
    }

    /// Shows an attachment with one of the task's comments.
    pub async fn show_with(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        attachment: u32,
        comment: CommentId,
    ) -> Result<()> {
        let mut task = self.lock(caller, address).await?;
        let mut tx = self.store.begin().await?;
        tx.show_with(task.record.key, attachment, comment).await?;
        task.commit(tx).await
    }

    pub async fn attachment(&self, caller: &Caller, address: &TaskAddress, id: u32) -> Result<Vec<u8>> {
        let path = self.load(caller, address).await?.attachment(id).await?.path;
        block_in_place(|| fs::read(&path)).map_err(Error::at(path))
    }

    pub async fn detach_file(&self, caller: &Caller, address: &TaskAddress, id: u32) -> Result<()> {
        caller.require_person("remove an attachment")?;
        let mut task = self.lock(caller, address).await?;
        let path = task.attachment(id).await?.path;
        let mut tx = self.store.begin().await?;
        tx.remove_attachment(id).await?;
        task.note(Happening::Edited);
        task.commit(tx).await?;
        fs::remove_file(&path).map_err(Error::at(path))
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// All of them, or only those that the agent has not been given.
    pub async fn attachments(&self, only_new: bool) -> Result<Vec<Attachment>> {
        let records = self.engine.store.attachments(self.record.key).await?.into_iter();
        Ok(records
            .filter(|record| !(only_new && record.delivered))
            .map(|record| self.describe(record))
            .collect())
    }

    pub fn attachments_folder(&self) -> PathBuf {
        self.engine.home.attachments(&self.record.uuid)
    }

    async fn attachment(&self, id: u32) -> Result<Attachment> {
        self.attachments(false).await?.into_iter().find(|it| it.id == id).ok_or(Error::UnknownAttachment(id))
    }

    fn describe(&self, AttachmentRecord { id, name, size, comment, .. }: AttachmentRecord) -> Attachment {
        let mime_type = mime_guess::from_path(&name).first_or_octet_stream().to_string();
        Attachment {
            id,
            path: self.attachments_folder().join(format!("{id}-{name}")),
            name,
            mime_type,
            size,
            comment,
        }
    }
}

/// Where it can, it asks the open file where it is, so that no link can be swapped in between.
fn read_within(root: &Path, path: &Path) -> Option<Vec<u8>> {
    let file = fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let real =
        fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).or_else(|_| path.canonicalize()).ok()?;
    let mut bytes = Vec::new();
    real.starts_with(root)
        .then(|| file.take(ATTACHMENT_BYTES as u64 + 1).read_to_end(&mut bytes))?
        .ok()
        .map(|_| bytes)
}

/// Safe as a file's name and in a URI. The end is kept, because it says the type.
fn plain_name(typed: &str) -> String {
    let name = typed.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = name.chars().map(|c| if c.is_alphanumeric() || "._-".contains(c) { c } else { '-' });
    let name: String = plain.skip(name.chars().count().saturating_sub(NAME_CHARS)).collect();
    if name.is_empty() { "file".to_owned() } else { name }
}
