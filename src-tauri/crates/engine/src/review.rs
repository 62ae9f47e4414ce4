//! Reading a task's diff, and what reviewers do about it.

mod comments;
mod decide;
mod diff;
mod marks;
mod origin;
mod places;
mod undo;
mod verdict;
mod view;

pub(crate) use self::decide::mark;

pub(crate) use self::places::Locator;
