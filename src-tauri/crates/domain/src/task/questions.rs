//! The person's questions about the diff. The owner answers each in a turn that changes nothing.

use super::Task;
use crate::{CommentId, Refusal};

impl Task {
    pub fn permit_asking(&self) -> Result<(), Refusal> {
        self.require_person("ask about a hunk")?;
        self.state.require_open()
    }

    pub fn ask_owner(&mut self, question: CommentId) {
        self.record.teamwork.unanswered.push(question);
    }

    /// Says whether an answer was still wanted.
    pub fn settle_question(&mut self, question: CommentId) -> bool {
        self.record.teamwork.unanswered.extract_if(.., |it| *it == question).count() > 0
    }

    /// The comments stay, and get no answer. Says whether there were any.
    pub fn withdraw_questions(&mut self) -> bool {
        !std::mem::take(&mut self.record.teamwork.unanswered).is_empty()
    }
}
