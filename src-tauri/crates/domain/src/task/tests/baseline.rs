use super::*;

fn on_target(check: &str, job: u32, commit: u32) -> InheritedFailure {
    InheritedFailure { check: check.to_owned(), job, commit: object(commit), target_job: 100 + job }
}

/// Ends the task's run of checks with these failures.
fn fail(task: &mut Task, failed_jobs: &[u32], inherited: &[InheritedFailure]) {
    let id = task.checks.run.as_ref().unwrap().id;
    let problem = Some(problem("checks_failed"));
    assert!(task.checks_finished(id, JobState::Failed, problem, failed_jobs.to_vec(), inherited.to_vec()));
}

#[test]
fn only_a_failure_of_its_own_wakes_the_owner_or_costs_an_attempt() {
    for (failed_jobs, own) in [(vec![1], None), (vec![1, 2], Some(vec![2]))] {
        let mut task = completed(&WITH_CHECKS);
        fail(&mut task, &failed_jobs, &[on_target("test", 1, 0)]);
        let reported = task.take_checks_to_report(&WITH_CHECKS);
        assert_eq!(task.checks.fix_attempts, u32::from(own.is_some()));
        assert_eq!(reported.map(|run| run.own_failed_jobs()), own);
    }
}

#[test]
fn an_owner_that_asked_for_the_checks_is_not_left_waiting() {
    let mut task = running();
    task.act_as(agent("dev"));
    task.request_checks(&revision(1), &WITH_CHECKS).unwrap();
    task.turn_ended("dev", 1, unfinished());
    fail(&mut task, &[1], &[on_target("test", 1, 0)]);
    assert!(task.take_checks_to_report(&WITH_CHECKS).is_some());
}

#[test]
fn an_inherited_failure_is_no_pass_and_needs_the_person() {
    let mut task = completed(&WITH_CHECKS);
    fail(&mut task, &[1], &[on_target("test", 1, 0)]);
    let unfixed = Situation { target_needs_a_fix: true, ..Situation::default() };
    assert_eq!(task.activity(&unfixed), Some(Activity::ChecksFailed));
    assert_eq!(task.remedy(&unfixed), Some(Remedy::FixTarget));
    assert_eq!(task.remedy(&Situation::default()), Some(Remedy::Review));
}

#[test]
fn an_inherited_failure_is_forgotten_with_the_result_that_it_explains() {
    let mut task = completed(&WITH_CHECKS);
    fail(&mut task, &[1], &[on_target("test", 1, 0)]);
    assert_eq!(task.inherited_failures().len(), 1);
    edit(&mut task, 2);
    assert_eq!(task.inherited_failures(), []);

    let mut task = queued();
    task.merge_refused(problem("checks_failed"));
    task.set_inherited_by_merge(vec![on_target("test", 1, 0)]);
    task.show_merge_problem(problem("checks_failed"));
    assert_eq!(task.inherited_failures().len(), 1);
    task.merge_refused(problem("hook_failed"));
    assert_eq!(task.inherited_failures(), []);
}

#[test]
fn a_fix_is_offered_only_for_what_fails_on_the_tip() {
    for (commit, message, command) in [
        (7, "it went wrong; test fails on main too", "task fix-target 1"),
        (0, "it went wrong; test failed on main before this task too", "task update 1"),
    ] {
        let mut problem = problem("checks_failed");
        InheritedFailure::explain(&[on_target("test", 1, commit)], &mut problem, &pending(), &object(7));
        assert_eq!(problem.message, message);
        assert!(problem.hint.contains(command), "{}", problem.hint);
    }
}
