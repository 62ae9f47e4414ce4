//! Answers that are kept for as long as each pass asks for them again.

use std::collections::HashMap;
use std::hash::Hash;

pub(super) struct Memo<Question, Answer> {
    used: HashMap<Question, Answer>,
    earlier: HashMap<Question, Answer>,
}

impl<Question, Answer> Default for Memo<Question, Answer> {
    fn default() -> Self {
        Self { used: HashMap::new(), earlier: HashMap::new() }
    }
}

impl<Question: Hash + Eq, Answer: Clone> Memo<Question, Answer> {
    pub fn get_or<E>(
        &mut self,
        question: Question,
        find: impl FnOnce() -> Result<Answer, E>,
    ) -> Result<Answer, E> {
        if let Some(answer) = self.used.get(&question) {
            return Ok(answer.clone());
        }
        let answer = self.earlier.remove(&question).map_or_else(find, Ok)?;
        self.used.insert(question, answer.clone());
        Ok(answer)
    }

    /// Call it at the end of a pass.
    pub fn forget_unused(&mut self) {
        self.earlier = std::mem::take(&mut self.used);
    }
}
