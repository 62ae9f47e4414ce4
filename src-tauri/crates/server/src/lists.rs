//! The answers that hold a list. Each wraps it in an object, so that fields can be added later.

use muster_api::{
    Agent, AgentErrand, Attempt, BudgetView, Draft, Event, ForgeItem, Goal, Job, Member, Message,
    OpenConflict, PermissionRule, PlacedFinding, Project, PromptFile, Revision, RunSummary, Runner,
    SearchHit, SignInMethod, StandingRule, Task, TaskBrief, WorkflowInfo,
};
use schemars::JsonSchema;
use serde::Serialize;

macro_rules! lists {
    ($($name:ident { $field:ident: $item:ty })*) => {$(
        #[derive(Serialize, JsonSchema)]
        pub struct $name {
            $field: Vec<$item>,
        }

        impl From<Vec<$item>> for $name {
            fn from($field: Vec<$item>) -> Self {
                Self { $field }
            }
        }
    )*};
}

lists! {
    AgentList { agents: Agent }
    ErrandList { errands: AgentErrand }
    SignInMethodList { methods: SignInMethod }
    AttemptList { attempts: Attempt }
    BranchList { branches: String }
    BriefList { tasks: TaskBrief }
    BudgetList { budgets: BudgetView }
    ConflictList { conflicts: OpenConflict }
    DraftList { drafts: Draft }
    EventList { events: Event }
    FindingList { findings: PlacedFinding }
    GoalList { goals: Goal }
    HitList { hits: SearchHit }
    IssueList { issues: ForgeItem }
    JobList { jobs: Job }
    MemberList { members: Member }
    MessageList { messages: Message }
    ProjectList { projects: Project }
    PromptList { prompts: PromptFile }
    RequestList { requests: ForgeItem }
    RevisionList { revisions: Revision }
    RuleList { rules: PermissionRule }
    RunnerList { runners: Runner }
    RunList { runs: RunSummary }
    StandingRuleList { rules: StandingRule }
    TaskList { tasks: Task }
    WorkflowList { workflows: WorkflowInfo }
}
