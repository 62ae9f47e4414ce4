//! Drives a team through seeded random events, and holds it to one rule after each: whatever is unfinished is being worked
//! on, or waits for something named that is, or is in "Needs you". Then the person takes only the steps that "Needs you"
//! offers, which must bring every goal to its end.

use fastrand::Rng;
use rayon::prelude::*;

use super::events::{Disturbance, Luck, Work};
use super::world::*;
use super::*;
use crate::actor::Actor;
use crate::lifecycle::Status;
use crate::task::tests::{POLICY, approve, newest};
use crate::task::{MergeChoices, Policy, Remedy, Situation, TurnState};

const RUNS: u64 = 10_000;
const EVENTS: usize = 50;
/// Far more than the longest way from any state to the end.
const MOST_STEPS: usize = 400;

/// One entry of "Needs you".
#[derive(Clone, Copy, Debug, PartialEq)]
enum Need {
    Task(usize, Remedy),
    Question(usize),
    Goal(usize, GoalActivity),
    LeadsDesk,
}

/// What an onlooker sees of the world at one moment.
struct View<'w> {
    world: &'w World,
    work: Vec<Work>,
    needs: Vec<Need>,
}

impl<'w> View<'w> {
    fn of(world: &'w World) -> Self {
        let team = world.team();
        let mut needs = Vec::new();
        if world.lead.as_ref().is_some_and(|lead| lead.state == TurnState::Failed) {
            needs.push(Need::LeadsDesk);
        }
        needs.extend(
            (0..world.questions.len())
                .filter(|index| world.questions[*index].to == PERSON)
                .map(Need::Question),
        );
        for (index, goal) in world.goals.iter().enumerate() {
            let activity = goal.activity(&world.around_goal(&team, index));
            needs.extend(activity.filter(|it| it.needs_the_person()).map(|it| Need::Goal(index, it)));
        }
        let remedy = |(index, around): (usize, &Situation)| {
            Some(Need::Task(index, world.tasks[index].remedy(around)?))
        };
        needs.extend(world.around_tasks(&team).iter().enumerate().filter_map(remedy));
        Self { world, work: world.due_work(), needs }
    }

    /// The first goal or task that breaks the rule. What the person has stopped, or never asked for, counts only if
    /// something else waits for it.
    fn stalled(&self) -> Option<String> {
        let is_meant_to_move = |task: &usize| {
            let task = &self.world.tasks[*task];
            task.state.is_open()
                && (task.waits_to_start() || (task.state.status() != Status::Pending && !task.is_stopped()))
        };
        let goal = (0..self.world.goals.len()).find(|goal| !self.goal_moves(*goal));
        let task = (0..self.world.tasks.len()).filter(is_meant_to_move).find(|task| !self.task_moves(*task));
        goal.map(|goal| format!("goal {goal}")).or(task.map(|task| format!("task {task}")))
    }

    fn goal_moves(&self, index: usize) -> bool {
        let (world, goal) = (self.world, &self.world.goals[index]);
        let has_mail = world.mail.iter().any(|summons| summons.goal == Some(goal.id));
        let is_in_needs = |need: &Need| match *need {
            Need::Goal(of, _) => of == index,
            Need::Question(at) => {
                world.questions[at].goal == Some(goal.id) && world.questions[at].from == LEAD
            }
            Need::LeadsDesk => has_mail,
            Need::Task(..) => false,
        };
        let is_worked_on = self.work.contains(&Work::FollowGoal(index)) || (has_mail && self.lead_works());
        let tasks = world.tasks_of(index);
        match goal.state {
            GoalState::Planning | GoalState::Proposed => is_worked_on || self.needs.iter().any(is_in_needs),
            GoalState::Started => {
                is_worked_on || (!tasks.is_empty() && tasks.iter().all(|task| self.task_moves(*task)))
            }
            GoalState::Stopped => true,
            GoalState::Done => tasks.is_empty(),
        }
    }

    fn task_moves(&self, index: usize) -> bool {
        let (world, task) = (self.world, &self.world.tasks[index]);
        let is_in_needs = |need: &Need| match *need {
            Need::Task(of, _) => of == index,
            Need::Question(at) => world.questions[at].task == Some(task.number),
            Need::Goal(..) | Need::LeadsDesk => false,
        };
        let blockers = world.open_blockers(index);
        self.work.iter().any(|work| matches!(work, Work::OnTask(of, _) if *of == index))
            || self.needs.iter().any(is_in_needs)
            || (self.lead_works() && world.mail.iter().any(|summons| summons.task == Some(task.number)))
            || (!blockers.is_empty() && blockers.iter().all(|blocker| self.task_moves(blocker.0 as usize)))
    }

    fn lead_works(&self) -> bool {
        self.work.contains(&Work::LeadBegins) || self.work.contains(&Work::LeadEnds)
    }
}

/// Does what the entry offers, and nothing else.
fn take_step(world: &mut World, need: Need) -> Result<(), Refusal> {
    match need {
        Need::LeadsDesk if world.is_over_budget => world.raise_budget(),
        Need::LeadsDesk => world.lead = Some(TurnState::Queued.into()),
        Need::Question(index) => world.settle_question(index, true),
        Need::Goal(_, GoalActivity::NoLead) => world.lead = Some(Default::default()),
        Need::Goal(goal, _) => world.start_goal(goal)?,
        Need::Task(task, Remedy::Start) => world.start_task(task, Actor::Person)?,
        Need::Task(task, Remedy::ChooseOwner) => {
            if world.developers.is_empty() {
                world.developers.push(DEVELOPERS[0]);
            }
            world.give_owner(task, world.developers[0])?;
        }
        Need::Task(_, Remedy::RaiseBudget) => world.raise_budget(),
        Need::Task(task, remedy) => world.change(task, Actor::Person, |task, policy| match remedy {
            Remedy::AnswerRun | Remedy::ResumeRun => task.require_idle().map(|()| resume_run(task)),
            Remedy::RunWorkflow => task.permit_workflow().map(|()| begin_run(task)),
            Remedy::Review => approve(task, policy),
            Remedy::Merge => task.queue_merge(newest(task).content, MergeChoices::default(), policy, 0),
            _ => unreachable!("the simulation has no {remedy:?}"),
        })?,
    }
    Ok(())
}

/// Returns the entries of "Needs you" that the person acted on.
fn simulate(seed: u64) -> Result<Vec<Need>, String> {
    let mut rng = Rng::with_seed(seed);
    let requires_workflows = rng.bool();
    let policy = Policy {
        has_checks: rng.bool(),
        auto_request: rng.bool(),
        auto_merge: rng.bool(),
        requires_workflows,
        ..POLICY
    };
    let mut world = World::new(policy, requires_workflows && rng.bool(), [rng.bool(), rng.bool()]);
    let (mut history, mut steps_taken) = (Vec::<Box<dyn std::fmt::Debug>>::new(), Vec::new());

    for step in 0..EVENTS + MOST_STEPS {
        let view = View::of(&world);
        if let Some(what) = view.stalled() {
            return Err(format!("{what} has stalled after {history:?}"));
        }
        let View { work, needs, .. } = view;
        let is_random = step < EVENTS;
        let stopped_goal = world.goals.iter().position(|goal| goal.state == GoalState::Stopped);
        if is_random && (work.is_empty() && needs.is_empty() || rng.u8(..3) == 0) {
            let disturbance = rng.choice(Disturbance::ALL).unwrap();
            history.push(Box::new((disturbance, world.disturb(disturbance, &mut rng).is_ok())));
        } else if let Some(work) = rng.choice(work) {
            history.push(Box::new(work));
            world.perform(work, &mut Luck(is_random.then_some(&mut rng)));
        } else if let Some(need) = rng.choice(needs) {
            history.push(Box::new(need));
            take_step(&mut world, need).map_err(|refusal| format!("{refusal}, after {history:?}"))?;
            steps_taken.push(need);
        } else if let Some(goal) = stopped_goal {
            world.start_goal(goal).map_err(|refusal| format!("{refusal}, after {history:?}"))?;
        } else if world.goals.iter().all(|goal| goal.state == GoalState::Done) {
            return Ok(steps_taken);
        }
    }
    Err(format!("the goals never end: {:?}", &history[history.len() - 20..]))
}

#[test]
fn nothing_stalls_in_silence_and_the_offered_steps_end_every_goal() {
    let runs =
        (0..RUNS).into_par_iter().map(|seed| simulate(seed).map_err(|error| format!("seed {seed}: {error}")));
    let (passes, failures): (Vec<_>, Vec<_>) = runs.partition(Result::is_ok);
    if let Some(shortest) = failures.iter().filter_map(|it| it.as_ref().err()).min_by_key(|error| error.len())
    {
        panic!("{} runs fail. The shortest is {shortest}", failures.len());
    }
    let steps_taken = Vec::from_iter(passes.into_iter().flatten().flatten());

    let was_taken =
        |is_it: &dyn Fn(&Need) -> bool| steps_taken.iter().filter(|need| is_it(need)).count() >= 100;
    for remedy in [
        Remedy::Start,
        Remedy::ChooseOwner,
        Remedy::RaiseBudget,
        Remedy::AnswerRun,
        Remedy::ResumeRun,
        Remedy::RunWorkflow,
    ] {
        assert!(
            was_taken(&|need| matches!(need, Need::Task(_, it) if *it == remedy)),
            "{remedy:?} is hardly tried"
        );
    }
    for activity in
        [GoalActivity::LeadStopped, GoalActivity::NoLead, GoalActivity::NoTasks, GoalActivity::PlanWaits]
    {
        assert!(
            was_taken(&|need| matches!(need, Need::Goal(_, it) if *it == activity)),
            "{activity:?} is hardly tried"
        );
    }
}
