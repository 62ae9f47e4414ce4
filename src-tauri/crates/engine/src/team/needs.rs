//! "Needs you": all that waits for the person.

use muster_api::{Attention, GoalActivity, NeedsYou, Project, ProjectMember, TurnState};
use muster_domain::actor::PERSON;

use super::goals;
use crate::board::cards;
use crate::project::{lookup, roster};
use crate::{Caller, Engine, Result};

#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine, caller: &Caller) -> Result<NeedsYou> {
    caller.require_person("see what waits for the person")?;
    let mut all = NeedsYou::default();
    for Project { id: project, .. } in lookup::projects(engine, caller).await? {
        let tasks =
            cards::of_records(engine, caller, project, engine.store.unfinished_tasks(project).await?).await?;
        all.tasks.extend(tasks.into_iter().filter(|task| task.attention.is_some()));

        let questions = engine.store.open_questions(project).await?;
        all.questions.extend(questions.into_iter().filter(|question| question.to == PERSON));

        let members = roster::with_desks(engine, caller, project).await?;
        let team = roster::team_of(engine, project, &members).await?;
        let goals =
            engine.store.live_goals(Some(project)).await?.into_iter().map(|goal| goals::view(goal, &team));
        all.goals.extend(goals.filter(|goal| goal.activity.is_some_and(GoalActivity::needs_the_person)));

        let held_up =
            members.into_iter().filter(|it| it.run.needs_the_person() || it.run.state == TurnState::Failed);
        all.desks.extend(held_up.map(|member| ProjectMember { project, member }));
    }
    all.tasks.sort_by_key(|task| (task.attention != Some(Attention::Permission), task.updated_at));
    Ok(all)
}
