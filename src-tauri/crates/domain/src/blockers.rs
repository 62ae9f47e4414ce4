//! Tasks that wait for each other.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::{Refusal, TaskNumber};

/// A task, and one of its blockers.
pub type Link = (TaskNumber, TaskNumber);

/// All that `tasks` wait for, directly or through others.
pub fn awaited_by(tasks: Vec<TaskNumber>, links: &[Link]) -> HashSet<TaskNumber> {
    reachable(tasks, links.iter().copied())
}

/// All that wait for `task`, directly or through others.
pub fn waiting_for(task: TaskNumber, links: &[Link]) -> HashSet<TaskNumber> {
    reachable(vec![task], links.iter().map(|&(task, blocker)| (blocker, task)))
}

fn reachable(mut starts: Vec<TaskNumber>, edges: impl Iterator<Item = Link>) -> HashSet<TaskNumber> {
    let mut onward = HashMap::<_, Vec<_>>::new();
    for (from, to) in edges {
        onward.entry(from).or_default().push(to);
    }
    let mut reached = HashSet::new();
    while let Some(from) = starts.pop() {
        for to in onward.remove(&from).unwrap_or_default() {
            reached.insert(to);
            starts.push(to);
        }
    }
    reached
}

/// Refuses if `task` waits for itself, and names the shortest circle.
pub fn require_no_circle(task: TaskNumber, links: &[Link]) -> Result<(), Refusal> {
    let mut reached_from = HashMap::new();
    let mut queue = VecDeque::from([task]);
    while let Some(waiting) = queue.pop_front() {
        for &(_, blocker) in links.iter().filter(|(from, _)| *from == waiting) {
            if blocker == task {
                let back = std::iter::successors(Some(waiting), |later| reached_from.get(later).copied());
                let mut circle = Vec::from_iter(back);
                circle.reverse();
                circle.push(task);
                return Err(Refusal::Circle(circle));
            }
            reached_from.entry(blocker).or_insert_with(|| {
                queue.push_back(blocker);
                waiting
            });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(links: &[(u32, u32)]) -> Result<(), String> {
        let links =
            Vec::from_iter(links.iter().map(|&(task, blocker)| (TaskNumber(task), TaskNumber(blocker))));
        require_no_circle(TaskNumber(1), &links).map_err(|refusal| refusal.to_string())
    }

    #[test]
    fn the_shortest_circle_is_named() {
        assert_eq!(check(&[(1, 2), (1, 3), (2, 4), (3, 4)]), Ok(()));
        assert_eq!(check(&[(1, 1)]).unwrap_err(), "the task would wait for itself: #1 → #1");
        assert_eq!(
            check(&[(1, 2), (1, 4), (2, 3), (3, 4), (4, 5), (5, 1)]).unwrap_err(),
            "the task would wait for itself: #1 → #4 → #5 → #1"
        );
    }
}
