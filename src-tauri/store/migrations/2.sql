-- A hash of the brief that the run's session has. It is null where that is not known.
ALTER TABLE runs ADD COLUMN told_brief INTEGER;

-- These sums left out the guess for a model with no price. They are only a cache.
DELETE FROM day_sums;

ALTER TABLE providers ADD COLUMN model_holds TEXT NOT NULL DEFAULT '[]';

-- The environment of the terminal in which a task or an automation was added.
CREATE TABLE variables (
    task INTEGER UNIQUE REFERENCES tasks,
    automation INTEGER UNIQUE REFERENCES automations,
    variables TEXT NOT NULL,
    -- Set while the task is closed.
    expires_at INTEGER,
    CHECK ((task IS NULL) != (automation IS NULL))
) STRICT;
CREATE INDEX variables_expiring ON variables (expires_at) WHERE expires_at IS NOT NULL;

-- The wake-up's expiry is a time limit that its agent gave, at which the agent is woken.
ALTER TABLE wakeups ADD COLUMN has_time_limit INTEGER NOT NULL DEFAULT 0;

-- The run for this waiting message has failed or been stopped, so the message calls for no other.
ALTER TABLE posts ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;
CREATE INDEX posts_waiting ON posts (task) WHERE delivery = 'waiting';

-- A task's facts. `hold` held the user's intent, an alert or a cap, one at a time. Caps are now worked out.
ALTER TABLE tasks ADD COLUMN intent TEXT NOT NULL DEFAULT 'go' CHECK (intent IN ('go', 'paused', 'stopped', 'taken_over'));
ALTER TABLE tasks ADD COLUMN alerts TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN owed TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN progress TEXT NOT NULL DEFAULT 'incomplete' CHECK (progress IN ('incomplete', 'undecided', 'complete'));
ALTER TABLE tasks ADD COLUMN chosen_status TEXT;
ALTER TABLE tasks ADD COLUMN failed_run INTEGER REFERENCES runs;
-- What the reconciler works out, besides status and activity. actions is null until it first has.
ALTER TABLE tasks ADD COLUMN actions TEXT;
ALTER TABLE tasks ADD COLUMN check_failed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN blocker TEXT;
ALTER TABLE tasks ADD COLUMN capped_until INTEGER;
ALTER TABLE tasks ADD COLUMN recheck_awake INTEGER;

CREATE TEMP VIEW busy_tasks AS
    SELECT task FROM runs WHERE finished_at IS NULL UNION SELECT task FROM wakeups
    UNION SELECT task FROM notices WHERE kind != 'notice' UNION SELECT task FROM gates WHERE state IN ('open', 'parked');

UPDATE tasks SET
    intent = CASE
        WHEN hold IN ('paused', 'stopped', 'taken_over') THEN hold
        -- Its cap has been raised, and it was left waiting for Resume. An upgrade must not set it spending.
        WHEN activity ->> 'message' LIKE '%which now leaves room to go on.' THEN 'paused'
        -- Nor must one that had no agent, has been given one since, and was left waiting likewise.
        WHEN hold = 'no_participants' AND EXISTS (
            SELECT 1 FROM agents WHERE NOT agents.archived AND (agents.id = tasks.assignee OR agents.id IN (
                SELECT seat.value ->> 'agent' FROM teams, json_each(teams.seats) AS seat WHERE teams.id = tasks.team))
        ) THEN 'paused'
        WHEN hold = 'no_participants' AND id IN (SELECT task FROM runs WHERE finished_at IS NULL) THEN 'paused'
        ELSE 'go' END,
    alerts = iif(
        hold IN ('approved_action_failed', 'approved_action_unknown', 'step_errors', 'crash_loop', 'wakeup_expired'),
        json_array(hold), '[]'),
    owed = iif(hold = 'no_participants',
        '[{"run":{"trigger":"loop","origin":"drover","agent":null,"audit":false,"follows":null,"fresh":false,'
            || '"repeats_request":false,"delay":null,"edit_check":"due"}}]', '[]'),
    progress = CASE
        WHEN NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = last_run AND runs.state = 'completed') THEN 'incomplete'
        WHEN status = 'in_progress' AND id IN busy_tasks THEN 'undecided'
        WHEN status = 'in_progress' OR hold IN ('taken_over', 'wakeup_expired', 'no_participants') THEN 'incomplete'
        WHEN hold = 'stopped' AND status = 'todo' THEN 'incomplete'
        ELSE 'complete' END,
    chosen_status = iif(status = 'in_progress' AND id IN busy_tasks, NULL, status),
    check_failed = state = 'completed' AND activity ->> 'advice' IS NOT NULL,
    blocker = CASE
        WHEN hold IS NOT NULL THEN iif(hold = 'paused', 'user', hold)
        WHEN state IN ('gated', 'awaiting_user') THEN 'question' END;

-- These messages were not going to start a run before, so they do not now.
UPDATE posts SET set_aside = 1
WHERE delivery = 'waiting' AND task NOT IN (SELECT task FROM runs WHERE finished_at IS NULL);

ALTER TABLE runs RENAME COLUMN site TO folder_id;
ALTER TABLE runs RENAME COLUMN look TO edit_check;
ALTER TABLE runs RENAME COLUMN said TO signals;
-- It is given the messages of the run that it follows again, even in the same session.
ALTER TABLE runs ADD COLUMN repeats_request INTEGER NOT NULL DEFAULT 0;
-- Of a pending run: what keeps it from starting, and its task's priority from 0 (low) to 3 (urgent).
ALTER TABLE runs ADD COLUMN blocker TEXT;
ALTER TABLE runs ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;

UPDATE runs SET
    stage = iif(stage = '{"saving":null}', '{"saving":"completed"}', stage),
    edit_check = iif(edit_check = '"looking"', '"due"', edit_check),
    repeats_request = trigger = 'rerun',
    ticket = iif(folder IS NOT NULL, ticket, NULL);
UPDATE runs SET (blocker, priority) = (
    SELECT iif(hold = 'paused', 'user', hold),
           CASE tasks.priority WHEN 'low' THEN 0 WHEN 'normal' THEN 1 WHEN 'high' THEN 2 ELSE 3 END
    FROM tasks WHERE tasks.id = task
) WHERE state IN ('deferred', 'queued', 'waiting_local_directory');

DROP VIEW busy_tasks;
ALTER TABLE tasks DROP COLUMN hold;

UPDATE jobs SET job = json_remove(json_set(job, '$.work_folder', job -> '$.site'), '$.site')
WHERE job -> '$.site' IS NOT NULL;

-- An automation's agent or team, as one value.
ALTER TABLE automations ADD COLUMN assigned TEXT NOT NULL DEFAULT '"nobody"';
UPDATE automations SET assigned = iif(team IS NULL, json_object('agent', assignee), json_object('team', team))
WHERE coalesce(team, assignee) IS NOT NULL;
ALTER TABLE automations DROP COLUMN assignee;
ALTER TABLE automations DROP COLUMN team;
ALTER TABLE automations RENAME COLUMN assigned TO assignee;

-- The scheduler reads only the front of the queue and what is due.
CREATE INDEX runs_by_state ON runs (state, blocker, start_at) WHERE finished_at IS NULL;
CREATE INDEX runs_queued ON runs (agent, read_only, priority DESC, id) WHERE state = 'queued' AND blocker IS NULL AND ticket IS NULL;
CREATE INDEX runs_in_line ON runs (state, folder, ticket) WHERE ticket IS NOT NULL;
CREATE INDEX runs_by_ticket ON runs (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX tasks_blocked ON tasks (blocker) WHERE blocker IS NOT NULL;
CREATE INDEX tasks_capped ON tasks (capped_until) WHERE capped_until IS NOT NULL;
CREATE INDEX tasks_to_recheck ON tasks (recheck_awake) WHERE recheck_awake IS NOT NULL;

ALTER TABLE tasks ADD CONSTRAINT one_assignee CHECK (assignee IS NULL OR team IS NULL);
ALTER TABLE tasks ADD CONSTRAINT sub_task_has_root CHECK ((parent IS NULL) = (root IS NULL));
ALTER TABLE runs ADD CONSTRAINT one_kind CHECK (NOT (audit AND read_only));
ALTER TABLE runs ADD CONSTRAINT one_phase CHECK (CASE
    WHEN state IN ('deferred', 'queued', 'waiting_local_directory') THEN started_at IS NULL AND finished_at IS NULL AND ending IS NULL
    WHEN state IN ('dispatched', 'running') THEN started_at IS NOT NULL AND finished_at IS NULL
    WHEN state = 'completed' THEN started_at IS NOT NULL AND finished_at IS NOT NULL AND ending IS NULL
    WHEN state IN ('failed', 'cancelled') THEN finished_at IS NOT NULL AND ending IS NOT NULL
    ELSE 0 END);
ALTER TABLE runs ADD CONSTRAINT started_has_folder CHECK (started_at IS NULL OR (folder IS NOT NULL AND folder_id IS NOT NULL));
ALTER TABLE runs ADD CONSTRAINT deferred_has_time CHECK (state != 'deferred' OR (start_at IS NOT NULL AND start_cause IS NOT NULL));
ALTER TABLE runs ADD CONSTRAINT ticket_is_for_a_folder CHECK (ticket IS NULL OR (folder IS NOT NULL AND started_at IS NULL));
ALTER TABLE gates ADD CONSTRAINT approved_has_approver CHECK ((state = 'approved') = (approved_by IS NOT NULL AND execution IS NOT NULL));
ALTER TABLE gates ADD CONSTRAINT waiting_is_undecided CHECK ((state IN ('open', 'parked')) = (decided_at IS NULL));
ALTER TABLE jobs ADD CONSTRAINT job_of_run_has_folder CHECK ((run IS NULL AND NOT takeover) OR (task IS NOT NULL AND folder IS NOT NULL));

-- What the last probe of the sandbox found.
CREATE TABLE sandbox (problem TEXT, probed_awake INTEGER NOT NULL) STRICT;
INSERT INTO sandbox VALUES (NULL, 0);

ALTER TABLE runs ADD COLUMN sandboxed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN owes_check INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN walls TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN low_disk TEXT;
CREATE INDEX tasks_on_low_disks ON tasks (id) WHERE low_disk IS NOT NULL;

-- The action of a gate that is still waiting will be tried in a run that has the sandbox.
ALTER TABLE gates ADD COLUMN outside_sandbox INTEGER NOT NULL DEFAULT 0;
UPDATE gates SET outside_sandbox = risk NOT IN ('strict', 'cli_rule') WHERE state IN ('open', 'parked');

-- Each runtime's latest trial. Its agent is for trials alone, and is in no list.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    runtime INTEGER NOT NULL UNIQUE REFERENCES runtimes,
    agent INTEGER NOT NULL REFERENCES agents,
    trial TEXT NOT NULL
) STRICT;

-- Evidence names the files that it is about. What came before a later change or a restore is outdated.
ALTER TABLE evidence ADD COLUMN tree TEXT;
ALTER TABLE evidence ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
UPDATE evidence SET outdated = 1 WHERE EXISTS (
    SELECT 1 FROM checkpoints WHERE checkpoints.task = evidence.task AND checkpoints.at > evidence.at
        AND (restored IS NOT NULL OR changed != '[]'));

ALTER TABLE folders ADD COLUMN committed TEXT;
ALTER TABLE folders ADD COLUMN failed_merge TEXT;

-- Batches, their items, and tasks that come after others.
ALTER TABLE tasks ADD COLUMN role TEXT NOT NULL DEFAULT '"single"';
ALTER TABLE tasks ADD COLUMN landing TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tasks ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]';
-- The reconciler works it out before anything depends on it.
ALTER TABLE tasks ADD COLUMN prospect TEXT NOT NULL DEFAULT 'stuck';
ALTER TABLE tasks ADD CONSTRAINT item_has_batch CHECK (role != '"item"' OR (root IS NOT NULL AND parent = root));
UPDATE tasks SET landing = '{"reached":"target"}' WHERE id IN (SELECT task FROM folders WHERE merged IS NOT NULL);
UPDATE tasks SET prospect = CASE
    WHEN landing != '{}' AND status = 'done' THEN 'landed'
    WHEN status = 'done' AND id NOT IN (SELECT task FROM folders WHERE kind = 'worktree') THEN 'landed'
    WHEN status IN ('done', 'cancelled') OR archived OR deleted THEN 'dropped'
    WHEN state = 'error' OR check_failed THEN 'failed'
    WHEN state = 'completed' AND id IN (SELECT task FROM folders WHERE kind = 'in_place') THEN 'in_place'
    ELSE 'stuck' END;
CREATE INDEX tasks_by_prospect ON tasks (root, prospect, blocker) WHERE root IS NOT NULL;

CREATE TABLE dependencies (
    task INTEGER NOT NULL REFERENCES tasks,
    after INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, after),
    CHECK (task != after)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependencies_by_after ON dependencies (after);

-- When the user last looked at Needs you.
CREATE TABLE last_seen (at INTEGER) STRICT;
INSERT INTO last_seen VALUES (NULL);

ALTER TABLE agents ADD COLUMN effort TEXT;
ALTER TABLE automations ADD COLUMN effort TEXT;
ALTER TABLE tasks ADD COLUMN effort TEXT;
ALTER TABLE tasks ADD COLUMN planning INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN try_of INTEGER REFERENCES tasks;
CREATE INDEX tasks_by_try ON tasks (try_of) WHERE try_of IS NOT NULL;

-- The version of each file that the user has viewed, and the work that they last reviewed.
CREATE TABLE viewed_files (
    task INTEGER NOT NULL REFERENCES tasks,
    path TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (task, path)
) STRICT, WITHOUT ROWID;
CREATE TABLE reviews (task INTEGER PRIMARY KEY REFERENCES tasks, at INTEGER NOT NULL, comparison TEXT NOT NULL) STRICT;

-- The search index. `words` lists each word of a text once, in the form in which it is matched. The rowid is the id of
-- the task, of the post, or of the first event of a passage. Deleted words must not linger, hence secure-delete.
CREATE VIRTUAL TABLE task_words USING fts5(words, tokenize = ascii, detail = none, columnsize = 0, prefix = 3);
CREATE VIRTUAL TABLE post_words USING fts5(words, tokenize = ascii, detail = none, columnsize = 0, prefix = 3);
CREATE VIRTUAL TABLE transcript_words USING fts5(
    words, last_seq UNINDEXED, tokenize = ascii, detail = none, columnsize = 0, prefix = 3);
CREATE VIRTUAL TABLE transcript_vocabulary USING fts5vocab(transcript_words, instance);
INSERT INTO task_words (task_words, rank) VALUES ('secure-delete', 1);
INSERT INTO post_words (post_words, rank) VALUES ('secure-delete', 1);
INSERT INTO transcript_words (transcript_words, rank) VALUES ('secure-delete', 1);

-- The tasks, posts and runs with text that the index lacks. The engine works through them when it has nothing else to do.
CREATE TABLE unindexed (source TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (source, id)) STRICT, WITHOUT ROWID;
INSERT INTO unindexed SELECT 'task', id FROM tasks WHERE NOT deleted;
INSERT INTO unindexed SELECT 'post', id FROM posts;
INSERT INTO unindexed SELECT 'run', id FROM runs WHERE events > 0 AND task NOT IN (SELECT id FROM tasks WHERE deleted);
CREATE TRIGGER title_changed AFTER UPDATE OF title ON tasks WHEN new.title != old.title AND NOT new.deleted BEGIN
    INSERT OR IGNORE INTO unindexed VALUES ('task', new.id);
END;
CREATE TRIGGER body_written AFTER INSERT ON bodies BEGIN
    INSERT OR IGNORE INTO unindexed VALUES ('task', new.task);
END;
CREATE TRIGGER post_added AFTER INSERT ON posts BEGIN
    INSERT OR IGNORE INTO unindexed VALUES ('post', new.id);
END;
CREATE TRIGGER transcript_grew AFTER UPDATE OF events ON runs WHEN new.events > old.events BEGIN
    INSERT OR IGNORE INTO unindexed VALUES ('run', new.id);
END;

-- Whether Drover has found the runtime among the known ACP agents.
ALTER TABLE runtimes ADD COLUMN origin TEXT NOT NULL DEFAULT '"own"';

-- GitHub. A pull request that format 1 has opened is not followed until it is pushed to again.
ALTER TABLE tasks ADD COLUMN issue TEXT;
ALTER TABLE tasks ADD COLUMN following TEXT;
CREATE INDEX tasks_by_issue ON tasks (issue) WHERE issue IS NOT NULL;
CREATE INDEX tasks_following ON tasks (CAST(round(unixepoch(following ->> '$.polling.next_at', 'subsec') * 1000) AS INTEGER))
WHERE following ->> '$.news.state' = 'open' AND status NOT IN ('done', 'cancelled') AND NOT archived AND NOT deleted;
ALTER TABLE automations ADD COLUMN label TEXT;

-- It has a row while the last run of notify_command has failed.
CREATE TABLE notify_failure (at INTEGER NOT NULL, problem TEXT NOT NULL) STRICT;
