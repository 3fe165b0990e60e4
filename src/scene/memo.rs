//! Answers about a node that are kept until any value changes, so that a frame works each out once.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::Reader;
use crate::base::diagnostic::Fallible;
use crate::value::Store;

const MOST_ANSWERS: usize = 8;

pub(super) struct Memo<Question, Answer> {
    version: u64,
    answers: SmallVec<[(Question, Answer); 1]>,
}

impl<Question, Answer> Default for Memo<Question, Answer> {
    fn default() -> Self {
        Memo { version: 0, answers: SmallVec::new() }
    }
}

impl Reader<'_> {
    pub(super) fn remembered<Question: PartialEq, Answer: Clone>(
        &mut self,
        memo: &RefCell<Memo<Question, Answer>>,
        node: &Store,
        question: Question,
        work_out: impl FnOnce(&mut Self) -> Fallible<Answer>,
    ) -> Fallible<Answer> {
        let version = self.context.version_for(node.serial);
        if let known = memo.borrow()
            && known.version == version
            && let Some((_, answer)) = known.answers.iter().find(|(asked, _)| *asked == question)
        {
            return Ok(answer.clone());
        }
        let guesses = self.scene.parents.guesses();
        let answer = work_out(self)?;
        if self.scene.parents.guesses() == guesses {
            let mut memo = memo.borrow_mut();
            if memo.version != version || memo.answers.len() == MOST_ANSWERS {
                *memo = Memo { version, answers: SmallVec::new() };
            }
            memo.answers.push((question, answer.clone()));
        }
        Ok(answer)
    }
}
