//! Reads refs. Nearly every request needs some, so git is run only for one that is packed and may have moved.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use muster_domain::ObjectId;

use crate::command::parse_id;
use crate::{Repository, Result};

/// The longest chain of symbolic refs that git follows.
const MOST_SYMBOLIC_REFS: usize = 5;
/// Past this many, all answers are forgotten, since most are about branches that have gone.
const MOST_ANSWERS: usize = 1_000;

/// What git has answered to questions that depend on one ref each.
#[derive(Clone, Debug, Default)]
pub(crate) struct RefAnswers(Arc<Mutex<HashMap<String, Answer>>>);

#[derive(Debug)]
struct Answer {
    ref_state: Vec<u8>,
    output: Option<Vec<u8>>,
}

impl Repository {
    /// `name` is a full name, such as `refs/heads/main`. `None` if no ref has it, or could have it.
    pub(crate) fn read_ref(&self, name: &str) -> Result<Option<ObjectId>> {
        if !is_ref_name(name) {
            return Ok(None);
        }
        // A loose ref takes precedence over a packed one.
        if let Some(id) = fs::read(self.common_dir.join(name)).ok().and_then(|text| parse_id(&text).ok()) {
            return Ok(Some(id));
        }
        let ask = || self.git().args(["rev-parse", "--verify", "--quiet", name]).ask();
        self.cached_until_moved(name, name, ask)?.as_deref().map(parse_id).transpose()
    }

    /// Calls `ask` only if `reference` may have moved since `question` was last asked.
    pub(crate) fn cached_until_moved(
        &self,
        reference: &str,
        question: &str,
        ask: impl FnOnce() -> Result<Option<Vec<u8>>>,
    ) -> Result<Option<Vec<u8>>> {
        let answers = || self.ref_answers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let ref_state = self.state_of(reference);
        if let Some(answer) = answers().get(question).filter(|answer| answer.ref_state == ref_state) {
            return Ok(answer.output.clone());
        }
        let output = ask()?;
        // The ref may have moved while git ran, and may move back.
        if self.state_of(reference) == ref_state {
            let mut answers = answers();
            if answers.len() >= MOST_ANSWERS {
                answers.clear();
            }
            answers.insert(question.to_owned(), Answer { ref_state, output: output.clone() });
        }
        Ok(output)
    }

    /// Bytes that change whenever `reference` moves, be it loose, packed or in a reftable.
    pub(crate) fn state_of(&self, reference: &str) -> Vec<u8> {
        let folder = if reference == "HEAD" { &self.own_dir } else { &self.common_dir };
        let mut state = Vec::new();
        let mut file = folder.join(reference);
        for _ in 0..MOST_SYMBOLIC_REFS {
            let content = fs::read(&file).unwrap_or_default();
            state.extend(&content);
            let Some(next) = content.trim().strip_prefix(b"ref: ") else { break };
            file = self.common_dir.join(next.to_path_lossy());
        }
        for folder in [&self.own_dir, &self.common_dir] {
            state.extend(fs::read(folder.join("reftable/tables.list")).unwrap_or_default());
        }
        state.extend(version_of(&self.common_dir.join("packed-refs")));
        state
    }
}

/// It is false for `main~1`, `main@{1}` and `../HEAD`, each of which would name something else.
pub(crate) fn is_ref_name(name: &str) -> bool {
    !name.contains('\0') && git2::Reference::is_valid_name(name)
}

/// Bytes that change whenever the file is replaced or written to.
pub(crate) fn version_of(file: &Path) -> Vec<u8> {
    let version = file.metadata().ok().map(|it| (it.ino(), it.len(), it.mtime(), it.mtime_nsec()));
    format!("{version:?}").into_bytes()
}
