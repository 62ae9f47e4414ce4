//! Keeps `ui/src/api/types.ts` equal to these types. `UPDATE_TYPES=1` rewrites it.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use crate::*;

struct Declarations {
    config: Config,
    seen: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_named = T::output_path().is_some();
        if is_named && self.seen.insert(TypeId::of::<T>()) {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.by_name.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_ui_has_todays_types() {
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, seen: HashSet::new(), by_name: BTreeMap::new() };
    macro_rules! visit {
        ($($root:ty),*) => { $(declarations.visit::<$root>();)* };
    }
    visit!(Failure, EngineInfo, Connection, Project, NewProject, Agent, NewAgent, Model, Member, NewMember);
    visit!(Task, TaskDetail, NewTask, TaskEdit, TaskCommand, Revision, DiffQuery, Diff, Decide, HunkOrigin);
    visit!(Offer, Doctor, MemberEdit, PermissionRule, UsageReport);
    visit!(NewTeam, DeskCommand, NewGoal, GoalCommand, NewMessage, MessageQuery, NeedsYou, PromptFile);
    visit!(WorkflowInfo, NewRun, WorkflowRun, RunSummary, RunCommand, PlacedFinding, SearchHit);
    visit!(NewComment, Resolve, Draft, Push, LogQuery, LogPage);
    visit!(
        Audit,
        Waive,
        Job,
        JobOutput,
        NewSuccessor,
        Remote,
        Settings,
        SaveSettings,
        Trust,
        DiskUse,
        Reclaimable
    );

    let body = declarations.by_name.into_values().collect::<Vec<_>>().join("\n");
    let body: String = body.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let expected = format!("// Generated from src-tauri/crates/api. Do not edit.\n\n{body}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/api/types.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    let actual = std::fs::read_to_string(&path).unwrap();
    assert!(actual == expected, "types.ts is stale: run `UPDATE_TYPES=1 cargo test --workspace todays`");
}
