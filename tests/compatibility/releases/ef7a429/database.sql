PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
INSERT INTO _sqlx_migrations VALUES(1,'board','2026-12-29 17:07:02',1,X'43fd96d05e91fe60f97831ec06f2a254d11a1117688bf25d06893c37fc327f1034ce489813990f858043f556e7dfdacc',7539293);
INSERT INTO _sqlx_migrations VALUES(2,'gates','2026-12-29 17:07:02',1,X'c04bc460a74735235e9f6443a77ba53aafe182efe01e1c94c6a4c610dad2ae31893e74345ad32b4415888caab135f62b',2972526);
INSERT INTO _sqlx_migrations VALUES(3,'agents','2026-12-29 17:07:02',1,X'4679614a9bad402cfd9c1862893d9e11bea858f9ddf0d9bb79938912c7be98621db6d3d3b00365f0142c1102c786c40c',8116218);
INSERT INTO _sqlx_migrations VALUES(4,'teams','2026-12-29 17:07:02',1,X'b25e141759d51f9ee7fe9da3f476c81ebe99b437647bbb75b77c76c9c6b0a89fc9a2b496cfa7fe9db12d65d4b9bf1437',11938475);
INSERT INTO _sqlx_migrations VALUES(5,'workflows','2026-12-29 17:07:02',1,X'1a3094def8d8740449f061d257296314ee0a368729144474a713685918f23be91f6648cb0df92857d9b4a171303f3c51',6475174);
INSERT INTO _sqlx_migrations VALUES(6,'board','2026-12-29 17:07:02',1,X'3e693109ec3b43b1b59c63bcf97216af8d45b429ad567b7ce2ae1575c794a3372d35b075ef945994d3f7688a29bcc851',3953591);
CREATE TABLE projects (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    name    TEXT NOT NULL,
    path    TEXT NOT NULL UNIQUE,
    target  TEXT NOT NULL,
    demo    INTEGER NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0, -- it is not listed, and adding it again brings it back
    trusted TEXT -- a digest of the commands in muster.toml that the person has trusted
) STRICT;
INSERT INTO projects VALUES(1,'repo','{{root}}/repo','main',0,0,'ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366');
CREATE TABLE agents (
    name    TEXT PRIMARY KEY COLLATE NOCASE,
    command TEXT NOT NULL, -- JSON
    sandbox INTEGER NOT NULL
, writable TEXT NOT NULL DEFAULT '[]') STRICT;
INSERT INTO agents VALUES('scripted','["{{node}}","{{tests}}/cli/puppet-process.mjs","{{root}}/scripted.sock"]',1,'[]');
CREATE TABLE members (
    project INTEGER NOT NULL REFERENCES projects,
    name    TEXT NOT NULL COLLATE NOCASE,
    agent   TEXT NOT NULL,
    model   TEXT,
    role    TEXT NOT NULL,
    rubric  TEXT, effort TEXT, permissions TEXT NOT NULL DEFAULT 'edits', instructions TEXT, max_tasks INTEGER NOT NULL DEFAULT 1, reviews INTEGER NOT NULL DEFAULT 0, desk TEXT NOT NULL DEFAULT '{}',
    UNIQUE (project, name)
) STRICT;
INSERT INTO members VALUES(1,'lead','scripted',NULL,'lead',NULL,NULL,'edits',NULL,1,0,'{"standing":{"state":"idle","problem":null,"resume_at":null,"pauses":0},"conversation":{"agent":"scripted","session":"session-1"},"turns":1}');
INSERT INTO members VALUES(1,'dev-1','scripted',NULL,'developer',NULL,NULL,'edits',NULL,1,0,'{}');
INSERT INTO members VALUES(1,'dev-2','scripted',NULL,'developer',NULL,NULL,'ask','Be brief.',1,0,'{}');
INSERT INTO members VALUES(1,'reviewer','scripted',NULL,'reviewer','Be strict',NULL,'edits',NULL,1,1,'{}');
CREATE TABLE tasks (
    key           INTEGER PRIMARY KEY,
    project       INTEGER NOT NULL REFERENCES projects,
    number        INTEGER NOT NULL,
    uuid          TEXT NOT NULL UNIQUE,
    title         TEXT NOT NULL,
    description   TEXT NOT NULL,
    target        TEXT NOT NULL,
    state         TEXT NOT NULL, -- JSON; the one home of status and review state
    assignment    TEXT NOT NULL, -- JSON
    workspace     TEXT NOT NULL, -- JSON
    revision      INTEGER,
    counts        TEXT NOT NULL, -- JSON; derived from the diff, and kept so that the board needs no git
    sent_back     INTEGER NOT NULL,
    run_state     TEXT NOT NULL,
    run_problem   TEXT NOT NULL, -- JSON
    merge_problem TEXT NOT NULL, -- JSON
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL, gates TEXT NOT NULL DEFAULT '{}', due INTEGER NOT NULL DEFAULT 0, usage TEXT NOT NULL DEFAULT '{"turns": 0, "unpricedTurns": 0}', teamwork TEXT NOT NULL DEFAULT '{}', goal INTEGER REFERENCES goals, labels TEXT NOT NULL DEFAULT '[]', position REAL,
    UNIQUE (project, number)
) STRICT;
INSERT INTO tasks VALUES(1,1,1,'2b88596f-d710-4f04-8648-4073fbf17f68','Add a licence','','main','{"progress":"completed","deleted":false,"review":"approved","ending":{"merged":"874bf2e82bfc2107696fd6736e1119c193557314"},"reviewers":[],"approvals":["user"],"approved":{"base":"52f7d2079ac1d44fa9372f3ddb665b70ec811933","tree":"09a35dbb2899fadaa17855f508a9cac0d4116167"},"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":null,"worktree":null,"withheld":[],"salvaged":null,"ports":{}}',1,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'idle','null','null',1798564023006,1798564023842,'{"setup":null,"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"09a35dbb2899fadaa17855f508a9cac0d4116167","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":["874bf2e82bfc2107696fd6736e1119c193557314"],"last_id":2}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(2,1,2,'a2c5cb3f-fa8e-4bb1-ac9d-76391d7b7456','Try a rewrite','','main','{"progress":"completed","deleted":false,"review":"none","ending":"closed","reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":null,"worktree":null,"withheld":[],"salvaged":null,"ports":{}}',1,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'idle','null','null',1798564024025,1798564024485,'{"setup":null,"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"495a17ea0c36b454973bd89e65d532ed880fad5e","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":1}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(3,1,3,'efb93047-4273-4274-8246-d7508edf9f9e','Keep notes','','main','{"progress":"completed","deleted":true,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":null,"worktree":null,"withheld":[],"salvaged":null,"ports":{}}',1,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'idle','null','null',1798564024653,1798564025077,'{"setup":null,"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"aa7bcd361f56c3ff4f4cde8bf07a10f669b31208","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":1}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(4,1,4,'ff91ad49-37f9-4749-a2c4-c7899313ba66','Count further','','main','{"progress":"in_progress","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":null,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":"muster/4-count-further","worktree":{"path":"{{root}}/data/worktrees/1-repo/4-count-further","git_dir":"{{root}}/repo/.git/worktrees/4-count-further"},"withheld":[],"salvaged":null,"ports":{"web":28052}}',1,'{"files":2,"additions":2,"deletions":0,"total":2,"pending":2,"accepted":0,"rejected":0,"unread":2}',0,'idle','null','null',1798564025228,1798564025500,'{"setup":{"state":"passed","problem":null},"checks":null,"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":0}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(5,1,5,'d68132b0-17d0-4850-a6a8-a7a82a101955','Write the manual','With *examples*.','main','{"progress":"pending","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":null,"reported":false,"updated":false}','{"owner":null,"agent":"scripted","model":null,"effort":null,"permissions":"all","plan":null,"resume_at":null,"limited_turns":0,"manual":false,"conversation":null}','{"branch":null,"worktree":null,"withheld":[],"salvaged":null,"ports":{}}',NULL,'{"files":0,"additions":0,"deletions":0,"total":0,"pending":0,"accepted":0,"rejected":0,"unread":0}',0,'idle','null','null',1798564025557,1798564025615,'{"setup":null,"checks":null,"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":0}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'["docs"]',NULL);
INSERT INTO tasks VALUES(6,1,6,'8bf2afb6-01ce-4819-804f-98993e8100de','Greet in Greek','','main','{"progress":"completed","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":"muster/6-greet-in-greek","worktree":{"path":"{{root}}/data/worktrees/1-repo/6-greet-in-greek","git_dir":"{{root}}/repo/.git/worktrees/6-greet-in-greek"},"withheld":[],"salvaged":null,"ports":{"web":24970}}',1,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'idle','null','null',1798564025653,1798564026002,'{"setup":{"state":"passed","problem":null},"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"50e76559568bec28ece36a1d56e9476799ae7569","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":1}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(7,1,7,'d363e0fd-cbb0-4ab7-aa4f-390eb9073839','Spell out numbers','','main','{"progress":"completed","deleted":false,"review":"review","ending":null,"reviewers":["user"],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":"muster/7-spell-out-numbers","worktree":{"path":"{{root}}/data/worktrees/1-repo/7-spell-out-numbers","git_dir":"{{root}}/repo/.git/worktrees/7-spell-out-numbers"},"withheld":[],"salvaged":null,"ports":{"web":25278}}',1,'{"files":1,"additions":3,"deletions":3,"total":3,"pending":1,"accepted":1,"rejected":1,"unread":1}',0,'idle','null','null',1798564026041,1798564026842,'{"setup":{"state":"passed","problem":null},"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"02b7a9b2f067cc083fcd2737179fac4bd7a73784","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":1}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(8,1,8,'8d249d37-e2e0-4961-a81e-7510af266c5b','Add two files','','main','{"progress":"in_progress","deleted":false,"review":"needsFix","ending":null,"reviewers":["user"],"approvals":[],"approved":null,"waits_for_person":null,"submitted":2,"reported":false,"updated":false}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":"muster/8-add-two-files","worktree":{"path":"{{root}}/data/worktrees/1-repo/8-add-two-files","git_dir":"{{root}}/repo/.git/worktrees/8-add-two-files"},"withheld":[],"salvaged":null,"ports":{"web":29394}}',2,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":0,"accepted":1,"rejected":0,"unread":0}',1,'idle','null','null',1798564026995,1798564027494,'{"setup":{"state":"passed","problem":null},"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"3683e83a8bf44aa736dbb0b96476ce1d706de1fa","stale":true,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":1}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(9,1,9,'04db193b-e19d-4d11-987e-0badcbbc0d5f','Name the authors','','main','{"progress":"completed","deleted":false,"review":"approved","ending":null,"reviewers":["reviewer"],"approvals":["reviewer"],"approved":{"base":"874bf2e82bfc2107696fd6736e1119c193557314","tree":"29846ca333683d2b0fd674b93e6364d414842212"},"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":"muster/9-name-the-authors","worktree":{"path":"{{root}}/data/worktrees/1-repo/9-name-the-authors","git_dir":"{{root}}/repo/.git/worktrees/9-name-the-authors"},"withheld":[],"salvaged":null,"ports":{"web":26629}}',1,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'idle','null','null',1798564027521,1798564027928,'{"setup":{"state":"passed","problem":null},"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"29846ca333683d2b0fd674b93e6364d414842212","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":false,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":3}',0,'{"turns":1,"dollars":null,"unpricedTurns":1,"context":null}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(10,1,10,'bc888083-64be-4fe7-9746-64d0419f79e2','Speed it up','','main','{"progress":"in_progress","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":null,"reported":false,"updated":true}','{"owner":null,"agent":"scripted","model":null,"effort":null,"permissions":"ask","plan":null,"resume_at":null,"limited_turns":0,"manual":false,"conversation":{"agent":"scripted","session":"session-1"}}','{"branch":"muster/10-speed-it-up","worktree":{"path":"{{root}}/data/worktrees/1-repo/10-speed-it-up","git_dir":"{{root}}/repo/.git/worktrees/10-speed-it-up"},"withheld":[],"salvaged":null,"ports":{"web":29986}}',1,'{"files":1,"additions":1,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'unfinished','{"code":"unfinished","message":"the agent never connected to the board, so it could not complete the task. It said: I am half done.","hint":"Check that its settings allow MCP servers, or complete the task yourself."}','null',1798564027989,1798564028299,'{"setup":{"state":"passed","problem":null},"checks":null,"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":0}',0,'{"turns":1,"dollars":0.25,"unpricedTurns":0,"context":{"used":1000,"size":8000}}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(11,1,11,'9fefc125-ab14-4851-b347-728d1dfd21bd','Plan a cache','','main','{"progress":"in_progress","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":null,"reported":false,"updated":true}','{"owner":null,"agent":"scripted","model":null,"effort":null,"permissions":null,"plan":"proposed","resume_at":null,"limited_turns":0,"manual":false,"conversation":{"agent":"scripted","session":"session-1"}}','{"branch":"muster/11-plan-a-cache","worktree":{"path":"{{root}}/data/worktrees/1-repo/11-plan-a-cache","git_dir":"{{root}}/repo/.git/worktrees/11-plan-a-cache"},"withheld":[],"salvaged":null,"ports":{"web":29482}}',1,'{"files":0,"additions":0,"deletions":0,"total":0,"pending":0,"accepted":0,"rejected":0,"unread":0}',0,'idle','null','null',1798564028392,1798564028644,'{"setup":{"state":"passed","problem":null},"checks":null,"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":0}',0,'{"turns":1,"dollars":null,"unpricedTurns":1,"context":null}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(12,1,12,'109f9e2a-52e9-47a4-af5a-10f2a4e7b4c5','Add two numbers','','main','{"progress":"completed","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true}','{"owner":null,"agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":true,"conversation":null}','{"branch":"muster/12-add-two-numbers","worktree":{"path":"{{root}}/data/worktrees/1-repo/12-add-two-numbers","git_dir":"{{root}}/repo/.git/worktrees/12-add-two-numbers"},"withheld":[],"salvaged":null,"ports":{"web":24728}}',1,'{"files":1,"additions":3,"deletions":0,"total":1,"pending":1,"accepted":0,"rejected":0,"unread":1}',0,'idle','null','null',1798564028732,1798564029280,'{"setup":{"state":"passed","problem":null},"checks":{"id":1,"result":{"state":"passed","revision":1,"tree":"8c7d0be782c6b5c933145bc13488696fba6b3f12","stale":false,"problem":null},"afresh":true,"for_owner":false,"is_reported":true,"failed_jobs":[]},"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":{"id":1,"workflow":"code-production","outcome":"blocked","reason":"The critic step''s verdict is BLOCK.","rounds":1,"stage":"critic","asks":true,"open":1,"found":{"critical":1,"high":0,"medium":0,"low":0},"tree":"8c7d0be782c6b5c933145bc13488696fba6b3f12","revision":1,"stale":false},"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":1}',0,'{"turns":1,"dollars":null,"unpricedTurns":1,"context":null}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',NULL,'[]',NULL);
INSERT INTO tasks VALUES(13,1,13,'03df96d5-ac4b-4b39-ab1e-68ae2491927f','Subtract','','main','{"progress":"pending","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":null,"reported":false,"updated":false}','{"owner":"dev-1","agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":false,"conversation":null}','{"branch":null,"worktree":null,"withheld":[],"salvaged":null,"ports":{}}',NULL,'{"files":0,"additions":0,"deletions":0,"total":0,"pending":0,"accepted":0,"rejected":0,"unread":0}',0,'idle','null','null',1798564029406,1798564029406,'{"setup":null,"checks":null,"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":0}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',1,'[]',NULL);
INSERT INTO tasks VALUES(14,1,14,'a3e58065-66e2-47da-ab5a-2574cf08b4e2','Document it','','main','{"progress":"pending","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":null,"reported":false,"updated":false}','{"owner":"dev-2","agent":null,"model":null,"effort":null,"permissions":null,"plan":null,"resume_at":null,"limited_turns":0,"manual":false,"conversation":null}','{"branch":null,"worktree":null,"withheld":[],"salvaged":null,"ports":{}}',NULL,'{"files":0,"additions":0,"deletions":0,"total":0,"pending":0,"accepted":0,"rejected":0,"unread":0}',0,'idle','null','null',1798564029435,1798564029435,'{"setup":null,"checks":null,"fix_attempts":0,"owners_runs":0,"conflicted":[],"audit":{"failures":0,"warnings":0},"workflow":null,"owes_workflows":false,"merging":null,"last_refusal":null,"pull_request":null,"landed":[],"last_id":0}',0,'{"turns": 0, "unpricedTurns": 0}','{"starts_itself":false,"is_unannounced":false,"reopens":false,"clarification":null,"reviews":[],"was_nudged":false,"lead_wakes":0,"review_rounds":0,"automatic_runs":0}',1,'[]',NULL);
CREATE TABLE blockers (
    task    INTEGER NOT NULL REFERENCES tasks,
    blocker INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, blocker)
) STRICT;
INSERT INTO blockers VALUES(5,4);
INSERT INTO blockers VALUES(14,13);
CREATE TABLE revisions (
    task       INTEGER NOT NULL REFERENCES tasks,
    number     INTEGER NOT NULL,
    base       TEXT NOT NULL,
    tree       TEXT NOT NULL,
    head       TEXT NOT NULL,
    author     TEXT NOT NULL,
    turn       INTEGER,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;
INSERT INTO revisions VALUES(1,0,'52f7d2079ac1d44fa9372f3ddb665b70ec811933','bb02ee3922333b57160a18264ecf2ef22b09a877','52f7d2079ac1d44fa9372f3ddb665b70ec811933','muster',NULL,1798564023069);
INSERT INTO revisions VALUES(1,1,'52f7d2079ac1d44fa9372f3ddb665b70ec811933','09a35dbb2899fadaa17855f508a9cac0d4116167','52f7d2079ac1d44fa9372f3ddb665b70ec811933','user',NULL,1798564023231);
INSERT INTO revisions VALUES(2,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564024072);
INSERT INTO revisions VALUES(2,1,'874bf2e82bfc2107696fd6736e1119c193557314','495a17ea0c36b454973bd89e65d532ed880fad5e','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564024249);
INSERT INTO revisions VALUES(3,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564024708);
INSERT INTO revisions VALUES(3,1,'874bf2e82bfc2107696fd6736e1119c193557314','aa7bcd361f56c3ff4f4cde8bf07a10f669b31208','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564024861);
INSERT INTO revisions VALUES(4,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564025286);
INSERT INTO revisions VALUES(4,1,'874bf2e82bfc2107696fd6736e1119c193557314','e26bca4bbfb19303df0916ecad53189d5f3839ec','6ced52da9d3c15720e0dd6ca149228ad15952fcb','user',NULL,1798564025486);
INSERT INTO revisions VALUES(6,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564025696);
INSERT INTO revisions VALUES(6,1,'874bf2e82bfc2107696fd6736e1119c193557314','50e76559568bec28ece36a1d56e9476799ae7569','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564025863);
INSERT INTO revisions VALUES(7,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564026098);
INSERT INTO revisions VALUES(7,1,'874bf2e82bfc2107696fd6736e1119c193557314','02b7a9b2f067cc083fcd2737179fac4bd7a73784','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564026289);
INSERT INTO revisions VALUES(8,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564027070);
INSERT INTO revisions VALUES(8,1,'874bf2e82bfc2107696fd6736e1119c193557314','3683e83a8bf44aa736dbb0b96476ce1d706de1fa','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564027172);
INSERT INTO revisions VALUES(8,2,'874bf2e82bfc2107696fd6736e1119c193557314','1bebbe36c5298e26df89875ae502c962d6fc5b14','89db9e1b879a3a98e03e0e42e743c16985fc2f2d','user',NULL,1798564027488);
INSERT INTO revisions VALUES(9,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564027557);
INSERT INTO revisions VALUES(9,1,'874bf2e82bfc2107696fd6736e1119c193557314','29846ca333683d2b0fd674b93e6364d414842212','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564027650);
INSERT INTO revisions VALUES(10,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564028025);
INSERT INTO revisions VALUES(10,1,'874bf2e82bfc2107696fd6736e1119c193557314','b2053c7178e0ef0d8559302efb5cb35f82c12d30','874bf2e82bfc2107696fd6736e1119c193557314','scripted',1,1798564028284);
INSERT INTO revisions VALUES(11,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564028424);
INSERT INTO revisions VALUES(11,1,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','scripted',1,1798564028636);
INSERT INTO revisions VALUES(12,0,'874bf2e82bfc2107696fd6736e1119c193557314','09a35dbb2899fadaa17855f508a9cac0d4116167','874bf2e82bfc2107696fd6736e1119c193557314','muster',NULL,1798564028764);
INSERT INTO revisions VALUES(12,1,'874bf2e82bfc2107696fd6736e1119c193557314','8c7d0be782c6b5c933145bc13488696fba6b3f12','874bf2e82bfc2107696fd6736e1119c193557314','user',NULL,1798564028855);
CREATE TABLE readers (
    task     INTEGER NOT NULL REFERENCES tasks,
    actor    TEXT NOT NULL,
    revision INTEGER NOT NULL,
    hunks    TEXT NOT NULL DEFAULT '[]', -- JSON
    PRIMARY KEY (task, actor)
) STRICT;
INSERT INTO readers VALUES(4,'user',1,'["1bfa440a8cc98351","b1067c797b0571a8"]');
INSERT INTO readers VALUES(7,'user',1,'["9ba87336f47916f8","64919966bfc10937","eda02a29d5021e0c"]');
INSERT INTO readers VALUES(8,'user',2,'["7c5d9a9e58a3c26f"]');
INSERT INTO readers VALUES(9,'reviewer',1,'["9c01098359b48643"]');
INSERT INTO readers VALUES(1,'user',1,'["1c5f07c1c252fb95"]');
INSERT INTO readers VALUES(6,'user',1,'["33d499deadeefd48"]');
INSERT INTO readers VALUES(9,'user',1,'["9c01098359b48643"]');
INSERT INTO readers VALUES(10,'user',1,'["7c67f7a7b2b8cb37"]');
CREATE TABLE steps (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    task   INTEGER NOT NULL REFERENCES tasks,
    actor  TEXT NOT NULL,
    label  TEXT NOT NULL,
    effect TEXT NOT NULL, -- JSON
    undone INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO steps VALUES(1,1,'user','approving','{"kind":"verdict","from":1,"to":1,"before":{"progress":"completed","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true},"after":{"progress":"completed","deleted":false,"review":"approved","ending":null,"reviewers":[],"approvals":["user"],"approved":{"base":"52f7d2079ac1d44fa9372f3ddb665b70ec811933","tree":"09a35dbb2899fadaa17855f508a9cac0d4116167"},"waits_for_person":null,"submitted":1,"reported":false,"updated":true}}',0);
INSERT INTO steps VALUES(2,7,'user','accepting 1 hunk','{"kind":"decision"}',0);
INSERT INTO steps VALUES(3,7,'user','rejecting 1 hunk','{"kind":"decision"}',0);
INSERT INTO steps VALUES(4,8,'user','accepting 1 hunk','{"kind":"decision"}',0);
INSERT INTO steps VALUES(5,8,'user','rejecting 1 hunk','{"kind":"decision"}',0);
INSERT INTO steps VALUES(6,8,'user','requesting changes','{"kind":"verdict","from":1,"to":2,"before":{"progress":"completed","deleted":false,"review":"none","ending":null,"reviewers":[],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true},"after":{"progress":"in_progress","deleted":false,"review":"needsFix","ending":null,"reviewers":["user"],"approvals":[],"approved":null,"waits_for_person":null,"submitted":2,"reported":false,"updated":false}}',0);
INSERT INTO steps VALUES(7,9,'reviewer','approving','{"kind":"verdict","from":1,"to":1,"before":{"progress":"completed","deleted":false,"review":"review","ending":null,"reviewers":["reviewer"],"approvals":[],"approved":null,"waits_for_person":null,"submitted":1,"reported":false,"updated":true},"after":{"progress":"completed","deleted":false,"review":"approved","ending":null,"reviewers":["reviewer"],"approvals":["reviewer"],"approved":{"base":"874bf2e82bfc2107696fd6736e1119c193557314","tree":"29846ca333683d2b0fd674b93e6364d414842212"},"waits_for_person":null,"submitted":1,"reported":false,"updated":true}}',0);
CREATE TABLE marks (
    id   INTEGER PRIMARY KEY,
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    mark TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO marks VALUES(1,2,'{"actor":"user","edit":{"kind":"lines","path":"a.txt","blob":"ac9837cd58bc91b0837922be433d758edb362434","range":{"start":2,"end":3},"added":"three\n"},"revision":1,"base":"874bf2e82bfc2107696fd6736e1119c193557314","decision":"accepted","reason":null,"lines":null,"taken_out":false}');
INSERT INTO marks VALUES(2,3,'{"actor":"user","edit":{"kind":"lines","path":"a.txt","blob":"ac9837cd58bc91b0837922be433d758edb362434","range":{"start":14,"end":15},"added":"fifteen\n"},"revision":1,"base":"874bf2e82bfc2107696fd6736e1119c193557314","decision":"rejected","reason":"Leave this one","lines":null,"taken_out":false}');
INSERT INTO marks VALUES(3,4,'{"actor":"user","edit":{"kind":"content","path":"kept.txt","old":null,"new":{"object":"bd93009536360a2d96f2b097ac88b28f1fc8cdb4","mode":"file"}},"revision":1,"base":"874bf2e82bfc2107696fd6736e1119c193557314","decision":"accepted","reason":null,"lines":null,"taken_out":false}');
INSERT INTO marks VALUES(4,5,'{"actor":"user","edit":{"kind":"content","path":"unwanted.txt","old":null,"new":{"object":"65ba965c39f21f02b35b687357850505fd5ae98b","mode":"file"}},"revision":1,"base":"874bf2e82bfc2107696fd6736e1119c193557314","decision":"rejected","reason":"One is enough","lines":null,"taken_out":false}');
INSERT INTO marks VALUES(5,6,'{"actor":"user","edit":{"kind":"content","path":"unwanted.txt","old":null,"new":{"object":"65ba965c39f21f02b35b687357850505fd5ae98b","mode":"file"}},"revision":1,"base":"874bf2e82bfc2107696fd6736e1119c193557314","decision":"rejected","reason":"One is enough","lines":null,"taken_out":true}');
CREATE TABLE comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL REFERENCES tasks,
    kind       TEXT NOT NULL,
    author     TEXT NOT NULL,
    text       TEXT NOT NULL,
    reply_to   INTEGER REFERENCES comments,
    anchor     TEXT NOT NULL, -- JSON
    revision   INTEGER,
    resolved   INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
INSERT INTO comments VALUES(1,7,'comment','user','Why a hyphen?',NULL,'{"path":"a.txt","side":"new","root":"02b7a9b2f067cc083fcd2737179fac4bd7a73784","lines":{"range":{"start":26,"end":27},"code":"twenty-seven\n"}}',1,0,1798564026716);
INSERT INTO comments VALUES(2,7,'comment','user','It is usual.',1,'null',1,0,1798564026765);
INSERT INTO comments VALUES(3,7,'comment','user','Is it all?',NULL,'null',1,1,1798564026807);
INSERT INTO comments VALUES(4,8,'changesRequested','user','Nearly',NULL,'null',1,0,1798564027494);
INSERT INTO comments VALUES(5,9,'approved','reviewer','It reads well.',NULL,'null',1,0,1798564027928);
INSERT INTO comments VALUES(6,11,'plan','scripted','Add one file.',NULL,'null',0,0,1798564028568);
CREATE TABLE drafts (
    task INTEGER NOT NULL REFERENCES tasks,
    key  TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (task, key)
) STRICT;
INSERT INTO drafts VALUES(7,'task','Half a thought');
CREATE TABLE prompts (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    step INTEGER REFERENCES steps ON DELETE CASCADE,
    text TEXT NOT NULL,
    turn INTEGER -- the turn that delivered it
, verbatim INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO prompts VALUES(1,8,6,replace('## Changes requested by the person\n\nNearly\n\n### Rejected hunks\n\nThese are already taken out of your worktree. Don''t put them back.\n\n`unwanted.txt` (New file). Reason: One is enough\n\n```diff\n+unwanted\n```\n\nChange only what is asked here: whatever else you touch has to be read again. In your result, say what you did about each point.','\n',char(10)),NULL,0);
CREATE TABLE turns (
    task       INTEGER NOT NULL REFERENCES tasks,
    number     INTEGER NOT NULL,
    log_offset INTEGER NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;
INSERT INTO turns VALUES(10,1,0);
INSERT INTO turns VALUES(11,1,0);
CREATE TABLE intents (
    task   INTEGER PRIMARY KEY REFERENCES tasks,
    intent TEXT NOT NULL -- JSON
) STRICT;
CREATE TABLE events (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER REFERENCES projects,
    task    INTEGER, -- its number
    actor   TEXT NOT NULL,
    at      INTEGER NOT NULL,
    what    TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO events VALUES(1,NULL,NULL,'user',1798564022705,'{"kind":"agentsChanged"}');
INSERT INTO events VALUES(2,1,NULL,'user',1798564022777,'{"kind":"projectAdded"}');
INSERT INTO events VALUES(3,1,NULL,'user',1798564022837,'{"kind":"settingsChanged"}');
INSERT INTO events VALUES(4,1,NULL,'user',1798564022877,'{"kind":"membersChanged"}');
INSERT INTO events VALUES(5,1,NULL,'user',1798564022926,'{"kind":"membersChanged"}');
INSERT INTO events VALUES(6,1,NULL,'user',1798564022962,'{"kind":"membersChanged"}');
INSERT INTO events VALUES(7,1,1,'user',1798564023009,'{"kind":"created"}');
INSERT INTO events VALUES(8,1,1,'user',1798564023110,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(9,1,1,'user',1798564023307,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(10,1,1,'user',1798564023322,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(11,1,1,'muster',1798564023518,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(12,1,1,'user',1798564023592,'{"kind":"approved","revision":1,"last":true,"takenOut":0,"unread":1}');
INSERT INTO events VALUES(13,1,1,'user',1798564023683,'{"kind":"mergeQueued","overridden":null}');
INSERT INTO events VALUES(14,1,1,'user',1798564023843,'{"kind":"merged","commit":"874bf2e82bfc2107696fd6736e1119c193557314","target":"main"}');
INSERT INTO events VALUES(15,1,2,'user',1798564024026,'{"kind":"created"}');
INSERT INTO events VALUES(16,1,2,'user',1798564024110,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(17,1,2,'user',1798564024270,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(18,1,2,'user',1798564024285,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(19,1,2,'muster',1798564024407,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(20,1,2,'user',1798564024485,'{"kind":"closed"}');
INSERT INTO events VALUES(21,1,3,'user',1798564024653,'{"kind":"created"}');
INSERT INTO events VALUES(22,1,3,'user',1798564024743,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(23,1,3,'user',1798564024874,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(24,1,3,'user',1798564024890,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(25,1,3,'muster',1798564024995,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(26,1,3,'user',1798564025077,'{"kind":"deleted"}');
INSERT INTO events VALUES(27,1,4,'user',1798564025229,'{"kind":"created"}');
INSERT INTO events VALUES(28,1,4,'user',1798564025322,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(29,1,4,'user',1798564025501,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(30,1,5,'user',1798564025565,'{"kind":"created"}');
INSERT INTO events VALUES(31,1,5,'user',1798564025615,'{"kind":"attached","name":"outline.txt"}');
INSERT INTO events VALUES(32,1,6,'user',1798564025654,'{"kind":"created"}');
INSERT INTO events VALUES(33,1,6,'user',1798564025737,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(34,1,6,'user',1798564025876,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(35,1,6,'user',1798564025888,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(36,1,6,'muster',1798564026002,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(37,1,7,'user',1798564026042,'{"kind":"created"}');
INSERT INTO events VALUES(38,1,7,'user',1798564026137,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(39,1,7,'user',1798564026307,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(40,1,7,'user',1798564026322,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(41,1,7,'muster',1798564026446,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(42,1,7,'user',1798564026514,'{"kind":"reviewRequested","reviewers":["user"]}');
INSERT INTO events VALUES(43,1,7,'user',1798564026610,'{"kind":"decided","decision":"accepted","hunks":1,"files":["a.txt"],"reason":null}');
INSERT INTO events VALUES(44,1,7,'user',1798564026690,'{"kind":"decided","decision":"rejected","hunks":1,"files":["a.txt"],"reason":"Leave this one"}');
INSERT INTO events VALUES(45,1,7,'user',1798564026728,'{"kind":"commented","comment":1}');
INSERT INTO events VALUES(46,1,7,'user',1798564026766,'{"kind":"commented","comment":2}');
INSERT INTO events VALUES(47,1,7,'user',1798564026808,'{"kind":"commented","comment":3}');
INSERT INTO events VALUES(48,1,7,'user',1798564026842,'{"kind":"threadResolved","comment":3,"resolved":true}');
INSERT INTO events VALUES(49,1,8,'user',1798564026996,'{"kind":"created"}');
INSERT INTO events VALUES(50,1,8,'user',1798564027087,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(51,1,8,'user',1798564027182,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(52,1,8,'user',1798564027185,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(53,1,8,'muster',1798564027267,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(54,1,8,'user',1798564027355,'{"kind":"decided","decision":"accepted","hunks":1,"files":["kept.txt"],"reason":null}');
INSERT INTO events VALUES(55,1,8,'user',1798564027432,'{"kind":"decided","decision":"rejected","hunks":1,"files":["unwanted.txt"],"reason":"One is enough"}');
INSERT INTO events VALUES(56,1,8,'user',1798564027494,'{"kind":"revisionTaken","revision":2}');
INSERT INTO events VALUES(57,1,8,'user',1798564027494,'{"kind":"changesRequested","revision":1,"takenOut":1}');
INSERT INTO events VALUES(58,1,8,'user',1798564027494,'{"kind":"commented","comment":4}');
INSERT INTO events VALUES(59,1,9,'user',1798564027522,'{"kind":"created"}');
INSERT INTO events VALUES(60,1,9,'user',1798564027571,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(61,1,9,'user',1798564027657,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(62,1,9,'user',1798564027658,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(63,1,9,'muster',1798564027749,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(64,1,9,'user',1798564027799,'{"kind":"reviewRequested","reviewers":["reviewer"]}');
INSERT INTO events VALUES(65,1,9,'reviewer',1798564027844,'{"kind":"reviewStarted"}');
INSERT INTO events VALUES(66,1,9,'reviewer',1798564027928,'{"kind":"approved","revision":1,"last":true,"takenOut":0,"unread":1}');
INSERT INTO events VALUES(67,1,9,'reviewer',1798564027928,'{"kind":"commented","comment":5}');
INSERT INTO events VALUES(68,1,10,'user',1798564027989,'{"kind":"created"}');
INSERT INTO events VALUES(69,1,10,'user',1798564028040,'{"kind":"started","agent":"scripted"}');
INSERT INTO events VALUES(70,1,10,'scripted',1798564028105,'{"kind":"turnStarted","turn":1}');
INSERT INTO events VALUES(71,1,NULL,'user',1798564028219,'{"kind":"rulesChanged"}');
INSERT INTO events VALUES(72,1,10,'user',1798564028222,'{"kind":"permissionAnswered","title":"cargo test","allowed":true}');
INSERT INTO events VALUES(73,1,10,'scripted',1798564028296,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(74,1,10,'scripted',1798564028299,'{"kind":"turnEnded","turn":1}');
INSERT INTO events VALUES(75,1,11,'user',1798564028393,'{"kind":"created"}');
INSERT INTO events VALUES(76,1,11,'user',1798564028438,'{"kind":"started","agent":"scripted"}');
INSERT INTO events VALUES(77,1,11,'scripted',1798564028504,'{"kind":"turnStarted","turn":1}');
INSERT INTO events VALUES(78,1,11,'scripted',1798564028569,'{"kind":"commented","comment":6}');
INSERT INTO events VALUES(79,1,11,'scripted',1798564028642,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(80,1,11,'scripted',1798564028644,'{"kind":"turnEnded","turn":1}');
INSERT INTO events VALUES(81,1,12,'user',1798564028732,'{"kind":"created"}');
INSERT INTO events VALUES(82,1,12,'user',1798564028778,'{"kind":"started","agent":null}');
INSERT INTO events VALUES(83,1,12,'user',1798564028863,'{"kind":"revisionTaken","revision":1}');
INSERT INTO events VALUES(84,1,12,'user',1798564028865,'{"kind":"completed","revision":1}');
INSERT INTO events VALUES(85,1,12,'muster',1798564028954,'{"kind":"checksEnded","revision":1,"failure":null}');
INSERT INTO events VALUES(86,1,12,'user',1798564029010,'{"kind":"workflowStarted","run":1,"workflow":"code-production"}');
INSERT INTO events VALUES(87,1,12,'muster',1798564029280,'{"kind":"workflowEnded","run":1,"workflow":"code-production","outcome":"blocked","reason":"The critic step''s verdict is BLOCK."}');
INSERT INTO events VALUES(88,1,NULL,'user',1798564029312,'{"kind":"messagesChanged"}');
INSERT INTO events VALUES(89,1,NULL,'user',1798564029312,'{"kind":"goalsChanged"}');
INSERT INTO events VALUES(90,1,13,'lead',1798564029407,'{"kind":"created"}');
INSERT INTO events VALUES(91,1,14,'lead',1798564029436,'{"kind":"created"}');
INSERT INTO events VALUES(92,1,NULL,'lead',1798564029452,'{"kind":"messagesChanged"}');
INSERT INTO events VALUES(93,1,NULL,'lead',1798564029505,'{"kind":"goalsChanged"}');
CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL REFERENCES tasks,
    kind       TEXT NOT NULL,
    place      TEXT NOT NULL,
    name       TEXT NOT NULL,
    command    TEXT NOT NULL,
    commands   TEXT NOT NULL, -- a digest of all the project's commands, since setup bears on a check's result
    state      TEXT NOT NULL,
    detail     TEXT,
    tree       TEXT,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER
) STRICT;
INSERT INTO jobs VALUES(1,1,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564023131,1798564023172);
INSERT INTO jobs VALUES(2,1,'setup','checks','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'09a35dbb2899fadaa17855f508a9cac0d4116167',1798564023389,1798564023440);
INSERT INTO jobs VALUES(3,1,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'09a35dbb2899fadaa17855f508a9cac0d4116167',1798564023457,1798564023501);
INSERT INTO jobs VALUES(4,1,'check','merge','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed','already passed on these files','09a35dbb2899fadaa17855f508a9cac0d4116167',1798564023758,1798564023758);
INSERT INTO jobs VALUES(5,1,'teardown','worktree','teardown','echo Gone','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564023865,1798564023920);
INSERT INTO jobs VALUES(6,2,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564024125,1798564024185);
INSERT INTO jobs VALUES(7,2,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'495a17ea0c36b454973bd89e65d532ed880fad5e',1798564024350,1798564024396);
INSERT INTO jobs VALUES(8,2,'teardown','worktree','teardown','echo Gone','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564024509,1798564024555);
INSERT INTO jobs VALUES(9,3,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564024757,1798564024797);
INSERT INTO jobs VALUES(10,3,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'aa7bcd361f56c3ff4f4cde8bf07a10f669b31208',1798564024936,1798564024990);
INSERT INTO jobs VALUES(11,3,'teardown','worktree','teardown','echo Gone','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564025107,1798564025148);
INSERT INTO jobs VALUES(12,4,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564025349,1798564025393);
INSERT INTO jobs VALUES(13,6,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564025765,1798564025802);
INSERT INTO jobs VALUES(14,6,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'50e76559568bec28ece36a1d56e9476799ae7569',1798564025942,1798564025992);
INSERT INTO jobs VALUES(15,7,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564026157,1798564026212);
INSERT INTO jobs VALUES(16,7,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'02b7a9b2f067cc083fcd2737179fac4bd7a73784',1798564026369,1798564026440);
INSERT INTO jobs VALUES(17,8,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564027098,1798564027122);
INSERT INTO jobs VALUES(18,8,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'3683e83a8bf44aa736dbb0b96476ce1d706de1fa',1798564027225,1798564027261);
INSERT INTO jobs VALUES(19,9,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564027583,1798564027606);
INSERT INTO jobs VALUES(20,9,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'29846ca333683d2b0fd674b93e6364d414842212',1798564027715,1798564027745);
INSERT INTO jobs VALUES(21,10,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564028052,1798564028071);
INSERT INTO jobs VALUES(22,11,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564028451,1798564028472);
INSERT INTO jobs VALUES(23,12,'setup','worktree','setup','echo Ready','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,NULL,1798564028789,1798564028813);
INSERT INTO jobs VALUES(24,12,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed',NULL,'8c7d0be782c6b5c933145bc13488696fba6b3f12',1798564028916,1798564028950);
INSERT INTO jobs VALUES(25,12,'check','checks','test','for file in tests/*.sh; do sh $file || exit 1; done; echo All passed','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','passed','already passed on these files','8c7d0be782c6b5c933145bc13488696fba6b3f12',1798564029063,1798564029063);
INSERT INTO jobs VALUES(26,12,'repro','checks','repro','sh tests/add.sh','ff6af7520cec40ee194962fd1de9898b845f1487cb2a197ad439728760dd5366','failed','exit code 1','988dad1d6747a03744aa95cf13b73cb971cb3beb',1798564029238,1798564029263);
CREATE TABLE waivers (
    task    INTEGER NOT NULL REFERENCES tasks,
    finding TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (task, finding)
) STRICT;
CREATE TABLE spending (
    id      INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    task    INTEGER REFERENCES tasks,
    member  TEXT NOT NULL,
    day     TEXT NOT NULL, -- YYYY-MM-DD, local
    session TEXT,
    total   REAL, -- the conversation's cost so far, as the agent reported it
    dollars REAL, -- this turn's part of that
    context TEXT -- JSON
, run INTEGER REFERENCES runs) STRICT;
INSERT INTO spending VALUES(1,1,9,'reviewer','2026-12-29',NULL,NULL,NULL,NULL,NULL);
INSERT INTO spending VALUES(2,1,10,'scripted','2026-12-29','session-1',0.25,0.25,'{"used":1000,"size":8000}',NULL);
INSERT INTO spending VALUES(3,1,11,'scripted','2026-12-29',NULL,NULL,NULL,NULL,NULL);
INSERT INTO spending VALUES(4,1,12,'code-production/critic','2026-12-29',NULL,NULL,NULL,NULL,1);
INSERT INTO spending VALUES(5,1,NULL,'lead','2026-12-29',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE rules (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    member  TEXT NOT NULL COLLATE NOCASE,
    rule    TEXT NOT NULL,
    UNIQUE (project, member, rule)
) STRICT;
INSERT INTO rules VALUES(1,1,'scripted','Run cargo test');
CREATE TABLE attachments (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task    INTEGER NOT NULL REFERENCES tasks,
    name    TEXT NOT NULL,
    size    INTEGER NOT NULL,
    comment INTEGER REFERENCES comments,
    turn    INTEGER -- the turn that delivered it
) STRICT;
INSERT INTO attachments VALUES(1,5,'outline.txt',11,NULL,NULL);
CREATE TABLE slash_commands (
    task     INTEGER PRIMARY KEY REFERENCES tasks,
    commands TEXT NOT NULL -- JSON
) STRICT;
CREATE TABLE goals (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    INTEGER NOT NULL REFERENCES projects,
    text       TEXT NOT NULL,
    state      TEXT NOT NULL,
    plan_only  INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
INSERT INTO goals VALUES(1,1,'Subtract, and document it','proposed',1,1798564029312);
CREATE TABLE messages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    INTEGER NOT NULL REFERENCES projects,
    sender     TEXT NOT NULL COLLATE NOCASE,
    recipient  TEXT NOT NULL COLLATE NOCASE,
    text       TEXT NOT NULL,
    task       INTEGER, -- its number
    goal       INTEGER REFERENCES goals,
    reply_to   INTEGER REFERENCES messages,
    question   INTEGER NOT NULL, -- and not yet answered
    -- What the recipient's desk has to do about it: nothing, read it in its next turn, or take a turn for it.
    delivery   TEXT NOT NULL,
    turn       INTEGER, -- the desk's turn that read it
    created_at INTEGER NOT NULL
) STRICT;
INSERT INTO messages VALUES(1,1,'user','lead','Subtract, and document it',NULL,1,NULL,0,'wake',1,1798564029312);
INSERT INTO messages VALUES(2,1,'lead','user','Two tasks. Is that enough?',NULL,1,NULL,1,'none',NULL,1798564029451);
CREATE TABLE related (
    task  INTEGER NOT NULL REFERENCES tasks,
    other INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, other)
) STRICT;
CREATE TABLE task_keys (
    project INTEGER NOT NULL REFERENCES projects,
    name    TEXT NOT NULL,
    task    INTEGER NOT NULL REFERENCES tasks,
    request TEXT NOT NULL, -- a digest of what was asked for
    PRIMARY KEY (project, name)
) STRICT;
INSERT INTO task_keys VALUES(1,'manual',5,'8815f472bed3e861858f7fce4e7348a83095fca717e46ce22e9ae5d38b652faf');
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL REFERENCES tasks,
    folder     TEXT NOT NULL UNIQUE, -- within the data folder's `runs`
    started_by TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    glance     TEXT NOT NULL, -- JSON, as are the rest
    brief      TEXT NOT NULL,
    casting    TEXT NOT NULL,
    progress   TEXT NOT NULL
) STRICT;
INSERT INTO runs VALUES(1,12,'2026/12/29/run-01','user',1798564029009,1798564029280,'{"id":1,"workflow":"code-production","outcome":"blocked","reason":"The critic step''s verdict is BLOCK.","rounds":1,"stage":"critic","asks":true,"open":1,"found":{"critical":1,"high":0,"medium":0,"low":0},"tree":"8c7d0be782c6b5c933145bc13488696fba6b3f12","revision":1,"stale":false}','{"config":{"required":[],"step_seconds":1800,"run_dollars":null,"run_turns":null,"concurrency":null,"design_critic":false,"perspectives":[],"max_iterations":8,"confidence_threshold":0.7,"fix_impact_limit":"medium","roles":{}},"request":"Add two numbers","is_built":true,"is_hotfix":true,"whole_project":false,"memory":25322295296}','{"critic":{"agent":"scripted","model":null,"effort":null,"permissions":"edits"},"design":{"agent":"scripted","model":null,"effort":null,"permissions":"edits"},"implement":{"agent":"scripted","model":null,"effort":null,"permissions":"edits"},"research":{"agent":"scripted","model":null,"effort":null,"permissions":"edits"},"security":{"agent":"scripted","model":null,"effort":null,"permissions":"edits"}}','{"rounds":1,"steps":[{"key":"003-checks","round":1,"name":"checks","role":null,"state":"done","summary":"### test (already passed on these files)\n\n```sh\nfor file in tests/*.sh; do sh $file || exit 1; done; echo All passed\n```\n\n```\nAll passed\n```","perspectives":[],"failures":[]},{"key":"004-critic","round":1,"name":"critic","role":"critic","state":"failed","summary":"I have looked.","perspectives":[],"failures":["Its verdict is BLOCK."]}],"findings":[{"id":1,"severity":"critical","category":"correctness","file":"add.sh","line":3,"issue":"It subtracts where it should add","why":"Every sum is wrong.","fix":"Use a plus.","confidence":0.9,"impact":"low","repro":{"file":"tests/add.sh","test":"[ \"$(sh add.sh 2 3)\" = 5 ] || { echo \"2 and 3 gave $(sh add.sh 2 3)\"; exit 1; }\n","command":"sh tests/add.sh"},"evidence":"reproduced","state":"open","note":null,"reporters":["critic"],"originals":[],"round":1,"tree":"8c7d0be782c6b5c933145bc13488696fba6b3f12","reproOutput":"### repro (exit code 1)\n\n```sh\nsh tests/add.sh\n```\n\n```\n2 and 3 gave -1\n```","fixes":0,"filedAs":null}],"documents":[],"notes":[],"path":"hotfix","question":{"key":"008-question","text":"The critic step''s verdict is BLOCK.","choices":["retry","redesign","override","abandon"],"findings":[1]},"ending":{"outcome":"blocked","reason":"The critic step''s verdict is BLOCK.","tree":null,"revision":null,"recommendsMerge":false}}');
CREATE TABLE run_answers (
    run    INTEGER NOT NULL REFERENCES runs,
    key    TEXT NOT NULL,
    answer TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, key)
) STRICT;
INSERT INTO run_answers VALUES(1,'001-survey','{"work":{"revision":1,"content":{"base":"874bf2e82bfc2107696fd6736e1119c193557314","tree":"8c7d0be782c6b5c933145bc13488696fba6b3f12"},"files":[{"path":"add.sh","renamed_from":null,"version":"100644 b0ecd0e9437e046ed532ff98fd15dccad6727dad","ranges":[{"start":0,"end":3}],"added":3,"changed":3,"has_code":true,"is_delicate":false}],"audit_failures":[]}}');
INSERT INTO run_answers VALUES(1,'002-survey','{"work":{"revision":1,"content":{"base":"874bf2e82bfc2107696fd6736e1119c193557314","tree":"8c7d0be782c6b5c933145bc13488696fba6b3f12"},"files":[{"path":"add.sh","renamed_from":null,"version":"100644 b0ecd0e9437e046ed532ff98fd15dccad6727dad","ranges":[{"start":0,"end":3}],"added":3,"changed":3,"has_code":true,"is_delicate":false}],"audit_failures":[]}}');
INSERT INTO run_answers VALUES(1,'003-checks','{"checked":{"passed":"### test (already passed on these files)\n\n```sh\nfor file in tests/*.sh; do sh $file || exit 1; done; echo All passed\n```\n\n```\nAll passed\n```"}}');
INSERT INTO run_answers VALUES(1,'004-critic','{"reported":{"report":{"summary":"I have looked.","document":null,"findings":[{"severity":"critical","category":"correctness","file":"add.sh","line":3,"issue":"It subtracts where it should add","why":"Every sum is wrong.","fix":"Use a plus.","confidence":0.9,"impact":"low","repro":{"file":"tests/add.sh","test":"[ \"$(sh add.sh 2 3)\" = 5 ] || { echo \"2 and 3 gave $(sh add.sh 2 3)\"; exit 1; }\n","command":"sh tests/add.sh"}}],"perspectives":[],"outcomes":[],"brokenFiles":[],"misunderstood":null},"meddled":false}}');
INSERT INTO run_answers VALUES(1,'005-locate','{"located":[true]}');
INSERT INTO run_answers VALUES(1,'006-repro','{"tried":{"failed":"### repro (exit code 1)\n\n```sh\nsh tests/add.sh\n```\n\n```\n2 and 3 gave -1\n```"}}');
INSERT INTO run_answers VALUES(1,'007-dismissed','{"dismissed":[]}');
CREATE TABLE finding_marks (
    run       INTEGER NOT NULL REFERENCES runs,
    finding   INTEGER NOT NULL,
    claim     TEXT NOT NULL, -- JSON
    dismissal TEXT, -- the reason, which may be empty
    filed_as  INTEGER, -- a task's number
    PRIMARY KEY (run, finding)
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('events',93);
INSERT INTO sqlite_sequence VALUES('projects',2);
INSERT INTO sqlite_sequence VALUES('jobs',26);
INSERT INTO sqlite_sequence VALUES('steps',7);
INSERT INTO sqlite_sequence VALUES('attachments',1);
INSERT INTO sqlite_sequence VALUES('comments',6);
INSERT INTO sqlite_sequence VALUES('prompts',1);
INSERT INTO sqlite_sequence VALUES('rules',1);
INSERT INTO sqlite_sequence VALUES('runs',1);
INSERT INTO sqlite_sequence VALUES('goals',1);
INSERT INTO sqlite_sequence VALUES('messages',2);
CREATE INDEX tasks_by_run_state ON tasks (run_state);
CREATE INDEX blockers_by_blocker ON blockers (blocker);
CREATE INDEX steps_by_task ON steps (task);
CREATE INDEX marks_by_step ON marks (step);
CREATE INDEX comments_by_task ON comments (task);
CREATE INDEX prompts_by_task ON prompts (task);
CREATE INDEX events_by_task ON events (project, task);
CREATE INDEX tasks_due ON tasks (key) WHERE due;
CREATE INDEX jobs_by_task ON jobs (task);
CREATE INDEX jobs_by_tree ON jobs (tree);
CREATE INDEX spending_by_day ON spending (project, day);
CREATE INDEX spending_by_task ON spending (task);
CREATE INDEX spending_by_session ON spending (session);
CREATE INDEX attachments_by_task ON attachments (task);
CREATE INDEX goals_by_state ON goals (state);
CREATE INDEX tasks_by_goal ON tasks (goal) WHERE goal IS NOT NULL;
CREATE INDEX messages_by_project ON messages (project);
CREATE INDEX messages_by_recipient ON messages (project, recipient, turn);
CREATE INDEX messages_by_goal ON messages (goal) WHERE goal IS NOT NULL;
CREATE INDEX open_questions ON messages (project) WHERE question;
CREATE INDEX runs_by_task ON runs (task);
CREATE INDEX spending_by_run ON spending (run) WHERE run IS NOT NULL;
COMMIT;
