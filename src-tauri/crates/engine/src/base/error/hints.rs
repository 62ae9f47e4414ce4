//! Each error's code, for programs, and its hint at the next step, for people.

use muster_api::JobKind;
use muster_domain::Explain;
use muster_domain::budget;
use muster_domain::overrides::Obstacle;

use crate::Error;

impl Error {
    fn code_and_hint<'a>(&'a self) -> (&'a str, String) {
        let of = |error: &'a dyn Explain| (error.code(), error.hint());
        let (code, hint) = match self {
            Self::Refused(error) => return of(error),
            Self::Git(error) => return of(error),
            Self::Store(error) => return of(error),
            Self::Agent(error) => return of(error),
            Self::Forge(error) => return of(error),
            Self::Recorded(problem) => (problem.code.as_str(), problem.hint.as_str()),
            Self::Stopping => ("engine_stopping", "What was queued goes on when the engine next starts."),
            Self::Panicked(_) => (
                "internal_error",
                "Try again. If it comes back, report it with the log from the data folder's `logs`.",
            ),
            Self::Io { .. } => ("io_failed", "Check that it can be written, and that its disk has room."),
            Self::NoHome => ("no_home", "Set MUSTER_HOME to a folder."),
            Self::EngineRunning(_) => (
                "engine_running",
                "Use that one, end it with `muster stop`, or set MUSTER_HOME to another folder.",
            ),
            Self::BadConfig { .. } => ("bad_config", "Mend the file, and try again."),
            Self::LeadOnly(_) | Self::OtherProject => {
                ("not_permitted", "Leave a comment on your task for the person.")
            }

            Self::UnknownProject(_) => ("unknown_project", "`muster project list` shows the projects."),
            Self::NotAProject(_) => ("unknown_project", "Run `muster project add` there first."),
            Self::PerhapsMoved { .. } => (
                "unknown_project",
                "If it has moved here, `muster project relocate NAME` brings its board. Otherwise run `muster project add`.",
            ),
            Self::ProjectBusy(_) => {
                ("project_busy", "Wait for its agents, checks and merges to end, or stop them.")
            }
            Self::HistoryGone(_) => {
                ("history_gone", "Restore the old repository, or copy the files into a new task.")
            }
            Self::UnknownTask(_) => ("unknown_task", "`muster task list` shows the tasks."),
            Self::UnknownMember(_) => ("unknown_member", "`muster member list` shows the members."),
            Self::UnknownRunner(_) => {
                ("unknown_runner", "`muster runner list` shows the runners. `local` is this machine.")
            }
            Self::UnknownAgent(_) => ("unknown_agent", "`muster agent list` shows the agents."),
            Self::UnknownHunk(_) => ("unknown_hunk", "Read the diff again: an edited hunk has a new id."),
            Self::DroppedChanges(_) => (
                "dropped_changes",
                "`muster diff` lists them. `muster hunk accept` agrees, and `muster hunk reject` puts one back.",
            ),
            Self::UnknownRevision(_) => ("unknown_revision", "`muster revision list` shows the revisions."),
            Self::UnknownComment(_) => ("unknown_comment", "`muster task show` lists the comments."),
            Self::UnknownFile(_) => ("unknown_file", "Give the path from the repository's root."),
            Self::UnknownPermission(_) => (
                "unknown_permission",
                "It was answered or withdrawn. `muster permission list` shows the rest.",
            ),
            Self::UnknownJob(_) => ("unknown_job", "`muster job list` shows a task's jobs."),
            Self::UnknownRun(_) => {
                ("unknown_run", "Add it under `[run]`. `muster config show` lists those that are there.")
            }
            Self::UnknownFinding(_) => {
                ("unknown_finding", "`muster audit` lists the findings with their ids.")
            }
            Self::NameTaken(_) => ("name_taken", "Choose another name."),
            Self::InUse { .. } => ("in_use", "Change or remove that first."),
            Self::NoAgent => {
                ("no_agent", "Start it with `--agent NAME`, or with `--manual` to do it yourself.")
            }

            Self::UnknownAttachment(_) => ("unknown_attachment", "`muster task show` lists them."),
            Self::UnknownStandingRule(_) => ("unknown_standing_rule", "`muster rule list` shows their ids."),
            Self::UnknownRule(_) => ("unknown_rule", "`muster permission rules` lists them."),
            Self::Unfinished(_) => ("unfinished", "Answer it with a follow-up, or start the task again."),
            Self::BoardUnreached(_) => {
                ("unfinished", "Check that its settings allow MCP servers, or complete the task yourself.")
            }
            Self::UnknownGoal(_) => ("unknown_goal", "`muster goal list` shows the goals."),
            Self::UnknownMessage(_) => ("unknown_message", "`muster message list` shows the messages."),
            Self::NoVerdict(_) => ("no_verdict", "Review it yourself, or request a review again."),
            Self::NoReport(_) | Self::StepTimedOut(_) => {
                ("no_report", "`muster workflow log` shows what it did.")
            }
            Self::UnknownWorkflow(_) => ("unknown_workflow", "`muster workflow list` shows the workflows."),
            Self::UnknownWorkflowRun(_) => ("unknown_run", "`muster workflow runs` shows the runs."),

            Self::WorkflowRequired(_) => (
                "workflow_required",
                "Run it with `muster workflow run`. For a fix of under 5 lines, `muster workflow waive` will do.",
            ),
            Self::NoLead => (
                "no_lead",
                "Add one with `muster member add lead --role lead --agent AGENT`, or `muster team trio --agent AGENT`.",
            ),

            Self::MessageLoop(_) => {
                ("message_loop", "The person has been told. Go on with your work, or end your turn.")
            }
            Self::KeyReused(_) => {
                ("key_reused", "That may be the task that you meant. If not, use a new key.")
            }

            Self::BudgetSpent(_) => {
                (budget::SPENT, "Raise it with `muster budget raise [TASK]`, and the work goes on.")
            }
            Self::NoSandbox(lack) => {
                let without =
                    "To let agents and commands run as you instead, run `muster sandbox optional` once.";
                let mend = lack.remedy.as_ref().map(|command| format!("Run `{command}`, and try again. "));
                return ("no_sandbox", format!("{}{without}", mend.unwrap_or_default()));
            }
            Self::CantInstall { .. } => (
                "cant_install",
                "Nothing was changed. It needs a connection, and npm or uv if it comes as a package. Behind a proxy, set npm's `cafile`.",
            ),
            Self::NoRegistry(_) => {
                ("registry_unavailable", "Check your connection. MUSTER_AGENT_REGISTRY can name a mirror.")
            }
            Self::ErrandUnderWay(_) => {
                ("errand_under_way", "Wait for it, or stop it with `muster agent cancel NAME`.")
            }
            Self::ErrandStopped => ("errand_stopped", "Nothing was changed. Begin again when you like."),
            Self::InstallDoesntRun { .. } => (
                "cant_install",
                "Mend the cause and install it again. It may need a newer Node.js, or a fix to its own settings. If it names a folder or a key, open that with `--writable` or `--env`.",
            ),
            Self::NoDiff => ("no_diff", "Start it first."),

            Self::Unread | Self::Unseen(_) => ("unread", "Read the diff first, or name the hunks."),
            Self::Clash(_) => ("edit_clash", "Nothing was saved. Compare the two versions, and save again."),
            Self::StaleRevision { .. } => ("stale_revision", "Read the diff again, then give your verdict."),

            Self::UncapturedWork(_) => (
                "uncaptured_work",
                "Commit it in the submodule, or go on with `--force`, which leaves it in Muster's trash folder.",
            ),
            Self::NestedRepository(_) => (
                "nested_repository",
                "Bring its files into the diff with `muster task include ID PATH`. To merge without them, move the \
                 folder away, or approve with `--force`.",
            ),
            Self::NoStep(_) => ("nothing_to_undo", "Only your own decisions and verdicts can be taken back."),
            Self::Overlap(_) => {
                ("undo_overlap", "Make the change by hand, or restore the revision from before those edits.")
            }
            Self::LockfileDiffers(_) => (
                "lockfile_differs",
                "Nothing was changed. Reject the manifest's hunk and request changes, and then read the new lockfile.",
            ),
            Self::LowersConflict { .. } => (
                "merge_conflict",
                "Merge one of them and update the other, or build one on the other with `muster task edit --on`.",
            ),
            Self::MergeConflict { .. } => (
                "merge_conflict",
                "Nothing was changed. `muster task update` sends it back with the conflicts in its worktree.",
            ),
            Self::TargetMoving(_) => ("git_busy", "Nothing was changed. Merge again."),

            Self::Untrusted => {
                ("untrusted", "Read them, and trust them in Settings or with `muster project trust`.")
            }
            Self::StaleSettings => ("stale_settings", "Read the settings again, and repeat the change."),
            Self::OtherConfig(_) => {
                ("invalid_input", "Switch to that branch or merge it into yours, and save again.")
            }
            Self::StaleSuggestion => ("stale_settings", "Read them again, and then try them."),
            Self::NothingToCheck => {
                ("no_checks", "Add some in Settings, or try `muster project check --suggested`.")
            }
            Self::NoChecks => ("no_checks", "Add some in Settings, or under `[checks]` in muster.toml."),
            Self::NoEvidenceCommand => (
                "no_test_command",
                "Name a check `test` or set `evidence.command`, and leave `evidence.enabled` on.",
            ),
            Self::EvidenceLacking(_) => (
                "evidence_lacking",
                "`muster evidence` shows why, and `--ask` asks for tests. Or merge with `--override REASON`.",
            ),
            Self::SettingUp => ("setting_up", "Try again when the setup command has ended."),
            Self::JobsFailed(jobs) => match jobs[0].kind {
                JobKind::Hook => (
                    "hook_failed",
                    "Fix the cause or request changes, then merge again. `muster job log` shows the hook's output, and `--override REASON` passes over it.",
                ),
                JobKind::Check => (
                    "checks_failed",
                    "Fix the cause, or request changes so that the agent does. `muster job log` shows the output, and `--override REASON` merges anyway.",
                ),
                _ => ("setup_failed", "`muster job log` shows its output. Mend the cause, and try again."),
            },
            Self::JobStopped(_) => ("job_stopped", "Ask for it again to run it from the start."),
            Self::HookChangedFiles { .. } => {
                ("hook_changed_files", "Read what it changed, then approve and merge again.")
            }
            Self::AuditFailed(all)
                if all.iter().any(|it| Obstacle::of_finding(it.rule, &it.id).is_none()) =>
            {
                (
                    "audit_failed",
                    "Reject those hunks, or waive each finding (`muster audit`). No override lets a secret through.",
                )
            }
            Self::AuditFailed(_) => (
                "audit_failed",
                "Reject those hunks, waive the findings (`muster audit`), or merge with `--override REASON`.",
            ),
            Self::RulesBroken(_) => (
                "rules_broken",
                "Change those lines, and complete the task again. If one has to stay, ask the person to waive it, with `message_send`.",
            ),
            Self::ConflictMarkers(_) => (
                "conflict_markers",
                "Edit the markers away, or take a side in Changes or with `muster conflict resolve`. No override lets a marker through.",
            ),
            Self::OpenConflicts(_) => (
                "open_conflicts",
                "Resolve each in Changes, or with `muster conflict resolve` (an agent: `conflict_resolve`).",
            ),
            Self::NoRemote(_) => ("no_remote", "Add one with `git remote add origin URL`."),
            Self::Diverged { .. } => ("diverged", "Run `git pull --rebase` in your checkout, then push."),
            Self::MergedWithoutRevision(_) => (
                "merged_without_revision",
                "The task stays open with what is left. Review that and merge it, which opens a new pull request.",
            ),
            Self::ReplayNeeded { .. } => (
                "replay_needed",
                "`muster remote sync --replay` puts them on top of those commits, if the checks pass. Then push.",
            ),
            Self::NotReplayed(_) => (
                "not_replayed",
                "Run `git pull --rebase` in your checkout, and `muster project check`. The next Sync updates the cards.",
            ),
            Self::MergedUnapproved(_) => (
                "merged_unapproved",
                "Read what it has put on the target with git. Then close the task, or update it to see what is left.",
            ),
            Self::CantOpen { .. } => (
                "cant_open",
                "Set MUSTER_EDITOR or MUSTER_TERMINAL to a command, and restart Muster with `muster stop`.",
            ),
        };
        (code, hint.to_owned())
    }
}

impl Explain for Error {
    fn code(&self) -> &str {
        self.code_and_hint().0
    }

    fn hint(&self) -> String {
        self.code_and_hint().1
    }
}
