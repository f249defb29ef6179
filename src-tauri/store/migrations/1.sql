-- Columns that end in _at hold Unix milliseconds. Those that end in _awake hold a reading of the awake
-- clock, which stands still while the machine sleeps or Drover is closed. `key` is a name as it is matched.
-- Projects, runtimes, agents, tasks and runs are never deleted, only marked, so that spend keeps its labels.

CREATE TABLE clock (awake INTEGER NOT NULL) STRICT;
INSERT INTO clock VALUES (0);

CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    path TEXT NOT NULL,
    in_repository INTEGER NOT NULL,
    repo_config TEXT NOT NULL,
    repo_config_at INTEGER NOT NULL,
    removed INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX projects_by_key ON projects (key) WHERE NOT removed;

CREATE TABLE runtimes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    program TEXT NOT NULL,
    args TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    path TEXT,
    offline_awake INTEGER,
    probing INTEGER NOT NULL,
    health TEXT NOT NULL,
    checked_at INTEGER
) STRICT;
CREATE UNIQUE INDEX runtimes_by_key ON runtimes (key);

CREATE TABLE agents (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    runtime INTEGER NOT NULL REFERENCES runtimes,
    model TEXT,
    env TEXT NOT NULL,
    args TEXT NOT NULL,
    slots INTEGER,
    fallback INTEGER REFERENCES agents,
    archived INTEGER NOT NULL,
    instructions TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE UNIQUE INDEX agents_by_key ON agents (key) WHERE NOT archived;

CREATE TABLE teams (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    seats TEXT NOT NULL,
    removed INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX teams_by_key ON teams (key) WHERE NOT removed;

CREATE TABLE skills (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL,
    source TEXT NOT NULL,
    agents TEXT NOT NULL
) STRICT;

-- account is a hash of the variables that choose it.
CREATE TABLE providers (
    id INTEGER PRIMARY KEY,
    runtime INTEGER NOT NULL REFERENCES runtimes,
    account INTEGER NOT NULL,
    hold TEXT NOT NULL,
    tries INTEGER NOT NULL,
    windows TEXT NOT NULL,
    UNIQUE (runtime, account)
) STRICT;

-- secret is a hash. next_at was worked out at planned_at. Failures count from the firing after counted_after.
CREATE TABLE automations (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    project INTEGER REFERENCES projects,
    assignee INTEGER REFERENCES agents,
    team INTEGER REFERENCES teams,
    mode TEXT NOT NULL,
    model TEXT,
    priority TEXT NOT NULL,
    settings TEXT NOT NULL,
    cron TEXT,
    zone TEXT,
    next_at INTEGER,
    planned_at INTEGER NOT NULL,
    hook TEXT,
    secret TEXT,
    watch TEXT,
    listening TEXT NOT NULL,
    paused TEXT,
    troubled_at INTEGER NOT NULL,
    counted_after INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    prompt TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE UNIQUE INDEX automations_by_key ON automations (key) WHERE NOT removed;

CREATE TABLE firings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    automation INTEGER NOT NULL REFERENCES automations,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    slot INTEGER,
    idempotency_key TEXT,
    task INTEGER UNIQUE REFERENCES tasks,
    result TEXT NOT NULL,
    skipped TEXT,
    message TEXT NOT NULL,
    UNIQUE (automation, slot),
    UNIQUE (automation, idempotency_key)
) STRICT;
CREATE INDEX firings_by_automation ON firings (automation);
CREATE INDEX firings_by_result ON firings (automation, result);

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    automation INTEGER REFERENCES automations,
    title TEXT NOT NULL,
    search TEXT NOT NULL,
    revision INTEGER NOT NULL,
    project INTEGER REFERENCES projects,
    folder_number INTEGER NOT NULL,
    assignee INTEGER REFERENCES agents,
    team INTEGER REFERENCES teams,
    parent INTEGER REFERENCES tasks,
    root INTEGER REFERENCES tasks,
    thread_after INTEGER NOT NULL,
    tally TEXT NOT NULL,
    status TEXT NOT NULL,
    priority TEXT NOT NULL,
    model TEXT,
    hold TEXT,
    step_errors INTEGER NOT NULL,
    last_run INTEGER REFERENCES runs,
    pull_request TEXT,
    activity TEXT NOT NULL,
    archived INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    state TEXT GENERATED ALWAYS AS (activity ->> 'state')
) STRICT;
CREATE INDEX tasks_by_project ON tasks (project, status);
-- These two hold all that lists are filtered by, so that neither a page nor a count reads other tasks' rows.
CREATE INDEX tasks_listed ON tasks (kind, archived, id, status, project, assignee, team, search, deleted) WHERE NOT deleted;
CREATE INDEX tasks_by_status ON tasks (kind, archived, status, project, assignee, team, search, deleted) WHERE NOT deleted;
CREATE INDEX tasks_open ON tasks (project) WHERE status NOT IN ('done', 'cancelled');
CREATE INDEX tasks_in_review ON tasks (updated_at) WHERE status = 'in_review';
CREATE INDEX tasks_by_state ON tasks (state);
CREATE INDEX tasks_by_root ON tasks (root) WHERE root IS NOT NULL;

-- Apart from tasks, which are rewritten often.
CREATE TABLE bodies (task INTEGER PRIMARY KEY REFERENCES tasks, text TEXT NOT NULL) STRICT;
CREATE TABLE plans (task INTEGER PRIMARY KEY REFERENCES tasks, items TEXT NOT NULL) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE,
    task INTEGER NOT NULL REFERENCES tasks,
    agent INTEGER NOT NULL REFERENCES agents,
    runtime INTEGER NOT NULL REFERENCES runtimes,
    trigger TEXT NOT NULL,
    state TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    stands_in_for INTEGER REFERENCES agents,
    audit INTEGER NOT NULL,
    read_only INTEGER NOT NULL,
    look TEXT NOT NULL,
    said TEXT NOT NULL,
    follows INTEGER REFERENCES runs,
    fresh INTEGER NOT NULL,
    start_at INTEGER,
    start_cause TEXT,
    ticket INTEGER,
    folder TEXT,
    site INTEGER REFERENCES folders,
    stage TEXT NOT NULL,
    files_changed INTEGER,
    session TEXT,
    resumed INTEGER NOT NULL,
    answered INTEGER NOT NULL,
    told_revision INTEGER NOT NULL,
    told_post INTEGER NOT NULL,
    ending TEXT,
    events INTEGER NOT NULL,
    event_bytes INTEGER NOT NULL,
    tool_in_flight INTEGER NOT NULL,
    usage_partial INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    heartbeat_at INTEGER,
    finished_at INTEGER,
    queued_awake INTEGER NOT NULL,
    started_awake INTEGER NOT NULL,
    heartbeat_awake INTEGER NOT NULL,
    useful_awake INTEGER NOT NULL,
    gated_awake INTEGER,
    judging TEXT NOT NULL,
    working_ms INTEGER NOT NULL
) STRICT;
-- With what a list shows of each task's runs.
CREATE INDEX runs_by_task ON runs (task, id, started_at, heartbeat_at, usage_partial, working_ms);
CREATE INDEX runs_by_start ON runs (started_at);
CREATE INDEX runs_unfinished ON runs (task) WHERE finished_at IS NULL;
CREATE INDEX runs_failed ON runs (ending ->> '$.failed.reason', finished_at, runtime, state) WHERE state = 'failed';

-- What a run was doing from each moment on, until the next or its end.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    at INTEGER NOT NULL,
    cause TEXT NOT NULL
) STRICT;
CREATE INDEX marks_by_run ON marks (run);

-- Where tasks work. A task's newest is its current one.
CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    path TEXT NOT NULL,
    in_repository INTEGER NOT NULL,
    branch TEXT,
    base TEXT,
    merged TEXT,
    discarded INTEGER NOT NULL,
    tip TEXT,
    note TEXT
) STRICT;
CREATE INDEX folders_by_task ON folders (task);

CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    task INTEGER NOT NULL REFERENCES tasks,
    folder INTEGER NOT NULL REFERENCES folders,
    run INTEGER REFERENCES runs,
    moment TEXT NOT NULL,
    at INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    restored TEXT,
    pinned INTEGER NOT NULL,
    skipped TEXT NOT NULL,
    changed TEXT NOT NULL
) STRICT;
CREATE INDEX checkpoints_by_task ON checkpoints (task);
CREATE INDEX checkpoints_by_run ON checkpoints (run);

-- Only those that are not done yet.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER REFERENCES tasks,
    run INTEGER REFERENCES runs,
    folder INTEGER REFERENCES folders,
    due_at INTEGER NOT NULL,
    started INTEGER NOT NULL,
    asked INTEGER NOT NULL,
    takeover INTEGER NOT NULL,
    holds TEXT NOT NULL,
    job TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_by_due ON jobs (due_at);
CREATE INDEX jobs_by_task ON jobs (task);

-- The session that an agent's next run on a task resumes.
CREATE TABLE sessions (
    task INTEGER NOT NULL REFERENCES tasks,
    agent INTEGER NOT NULL REFERENCES agents,
    run INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (task, agent)
) STRICT, WITHOUT ROWID;

CREATE TABLE posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    agent INTEGER REFERENCES agents,
    run INTEGER REFERENCES runs,
    kind TEXT,
    delivery TEXT,
    recipient INTEGER REFERENCES agents,
    timing TEXT,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX posts_by_task ON posts (task);

-- Of a task itself, of one of its posts, or of an automation.
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY,
    task INTEGER REFERENCES tasks,
    post INTEGER,
    automation INTEGER REFERENCES automations,
    file TEXT NOT NULL
) STRICT;
CREATE INDEX attachments_by_owner ON attachments (task, post, automation);

-- Only those that are still unanswered. The thread keeps their text.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    run INTEGER NOT NULL REFERENCES runs,
    kind TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX notices_by_task ON notices (task);

-- Only those that can still fire.
CREATE TABLE wakeups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    run INTEGER REFERENCES runs,
    condition TEXT NOT NULL,
    note TEXT NOT NULL,
    times_left INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    due_at INTEGER,
    held INTEGER NOT NULL,
    met TEXT,
    trying INTEGER NOT NULL,
    tries INTEGER NOT NULL,
    last_try TEXT
) STRICT;
CREATE INDEX wakeups_by_task ON wakeups (task);

CREATE TABLE evidence (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    run INTEGER NOT NULL REFERENCES runs,
    kind TEXT NOT NULL,
    passed INTEGER NOT NULL,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX evidence_by_task ON evidence (task);

-- When Drover's own work last ended in a project's folder. Later edits are someone else's.
CREATE TABLE releases (folder TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE gates (
    id INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE,
    task INTEGER NOT NULL REFERENCES tasks,
    run INTEGER NOT NULL REFERENCES runs,
    request TEXT,
    call TEXT,
    state TEXT NOT NULL,
    approved_by TEXT,
    execution TEXT,
    told INTEGER NOT NULL,
    risk TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    opened_awake INTEGER NOT NULL,
    decided_at INTEGER,
    why TEXT NOT NULL,
    always TEXT NOT NULL,
    note TEXT,
    action TEXT NOT NULL
) STRICT;
CREATE INDEX gates_by_task ON gates (task);
CREATE INDEX gates_waiting ON gates (task) WHERE state IN ('open', 'parked');
CREATE INDEX gates_in_use ON gates (task) WHERE execution IN ('granted', 'running');

CREATE TABLE gate_rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER REFERENCES projects,
    effect TEXT NOT NULL,
    pattern TEXT NOT NULL
) STRICT;

CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    state TEXT,
    reason TEXT,
    run TEXT,
    message TEXT NOT NULL
) STRICT;
CREATE INDEX history_by_task ON history (task);

-- id is the run's id << 32 | seq, so a transcript is one range of the table and needs no index.
CREATE TABLE events (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, entry TEXT NOT NULL) STRICT;

-- The runs of deleted tasks whose transcripts are still to be removed, a little at a time.
CREATE TABLE purges (run INTEGER PRIMARY KEY REFERENCES runs) STRICT;

CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    reported_usd REAL,
    cost_usd REAL,
    assumed_usd REAL NOT NULL
) STRICT;
-- Not unique: a CLI can name a model twice, once with a cost of its own and once without.
CREATE INDEX usage_by_run ON usage (run, model);
CREATE INDEX usage_by_model ON usage (model);

-- What the runs that started on a past day add up to. It is only a cache, and has no gap up to its last day: a
-- change to a run drops that day and the later ones. key is a model, or an agent's or a project's id.
CREATE TABLE day_sums (
    grouping TEXT NOT NULL,
    start_at INTEGER NOT NULL,
    end_at INTEGER NOT NULL,
    key ANY NOT NULL,
    input REAL NOT NULL,
    output REAL NOT NULL,
    cache_read REAL NOT NULL,
    cache_write REAL NOT NULL,
    cost REAL,
    unpriced REAL NOT NULL,
    partial REAL NOT NULL,
    runs REAL NOT NULL,
    working_ms REAL NOT NULL,
    PRIMARY KEY (grouping, start_at, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX day_sums_by_end ON day_sums (end_at);

-- Usage is only added or removed as its run is saved.
CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN
    DELETE FROM day_sums WHERE end_at > new.started_at;
END;
CREATE TRIGGER usage_repriced AFTER UPDATE ON usage BEGIN
    DELETE FROM day_sums WHERE end_at > (SELECT started_at FROM runs WHERE id = new.run);
END;

-- Spend by the quarter of an hour in which it was reported, as a run can go on past midnight. In every time
-- zone a day is made of whole quarters.
CREATE TABLE quarters (start_at INTEGER PRIMARY KEY, usd REAL NOT NULL, assumed INTEGER NOT NULL) STRICT;

CREATE TABLE prices (model TEXT PRIMARY KEY, rates TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- owner is the project's or the task's id, and 0 for a global setting.
CREATE TABLE settings (
    source TEXT NOT NULL,
    owner INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (source, owner, key)
) STRICT, WITHOUT ROWID;
