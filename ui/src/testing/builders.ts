// Ordinary replies from the engine. A test names only the fields that it is about.

import type * as Api from "../api/generated";

type Builder<T> = (fields?: Partial<T>) => T;

function builder<T>(usual: T): Builder<T> {
  return (fields) => ({ ...structuredClone(usual), ...fields });
}

export const TIME: Api.Time = "2026-03-01T12:00:00Z";
const NO_SPEND: Api.Spend = { cost_usd: 0, cost_at_least: false, cost_guessed: false };
const NO_TOKENS: Api.Tokens = { input: 0, output: 0, cache_read: 0, cache_write: 0 };

export const anActivity: Builder<Api.Activity> = builder<Api.Activity>({
  state: "idle",
  reason: "not_started",
  message: "Not started.",
  advice: null,
  action: null,
  since: TIME,
  resume_at: null,
  stale: false,
  stalled: false,
});

export const aTask: Builder<Api.Task> = builder<Api.Task>({
  id: "T-1",
  kind: "task",
  automation: null,
  title: "Fix the login",
  project: "shop",
  assignee: "claude",
  by_team: false,
  until_done: false,
  read_only: false,
  planning: false,
  taken_over: false,
  pull_request: null,
  pull_request_status: null,
  issue: null,
  practice: false,
  parent: null,
  batch: null,
  is_item: false,
  after: [],
  prospect: "moving",
  warnings: [],
  status: "todo",
  priority: "normal",
  model: null,
  effort: null,
  step: null,
  iteration: 0,
  heartbeat_at: null,
  activity: anActivity(),
  actions: [],
  check_failed: false,
  evidence_outdated: false,
  warning: null,
  archived: false,
  created_at: TIME,
  updated_at: TIME,
  ...NO_SPEND,
});

export const someTotals: Builder<Api.Totals> = builder<Api.Totals>({
  tokens: NO_TOKENS,
  runs: 0,
  working_ms: 0,
  ...NO_SPEND,
});

export const aTaskDetail: Builder<Api.TaskDetail> = builder<Api.TaskDetail>({
  ...aTask(),
  body: "",
  attachments: [],
  steerable: false,
  folder: null,
  totals: someTotals(),
  plan: [],
  caps: [],
  evidence: [],
  sub_tasks: [],
  dependants: [],
  wakeups: [],
  proposal: null,
  alternatives: [],
});

export const aRun: Builder<Api.Run> = builder<Api.Run>({
  id: "T-1.1",
  task: "T-1",
  agent: "claude",
  runtime: "claude",
  trigger: "assignment",
  state: "completed",
  stopping: false,
  gated: false,
  paused: false,
  actions: [],
  attempt: 1,
  follows: null,
  stands_in_for: null,
  audit: false,
  failure_reason: null,
  error: null,
  failure_title: null,
  advice: null,
  cancelled_by: null,
  held_by: null,
  workdir: null,
  sandbox: null,
  files_changed: null,
  session: null,
  tokens: NO_TOKENS,
  models: [],
  events: 0,
  created_at: TIME,
  start_at: null,
  started_at: TIME,
  finished_at: TIME,
  working_ms: 0,
  ...NO_SPEND,
});

export const aPost: Builder<Api.Post> = builder<Api.Post>({
  id: 1,
  at: TIME,
  author: "user",
  agent: null,
  kind: null,
  text: "Hello",
  run: null,
  delivery: null,
  timing: null,
  attachments: [],
  archived: false,
});

export const aProject: Builder<Api.Project> = builder<Api.Project>({
  name: "shop",
  path: "/home/ada/shop",
  open_tasks: 0,
  in_repository: true,
  workspace: "in_place",
  unattended_workspace: "worktree",
  repo_config: [],
  trust_unanswered: false,
});

export const anAgent: Builder<Api.Agent> = builder<Api.Agent>({
  name: "claude",
  runtime: "claude",
  model: null,
  effort: null,
  instructions: "",
  env: [],
  args: [],
  skills: [],
  max_concurrent_runs: null,
  fallback: null,
  archived: false,
  is_default: true,
});

export const aRuntime: Builder<Api.Runtime> = builder<Api.Runtime>({
  name: "claude",
  title: "Claude Code",
  kind: "claude",
  proof: null,
  enabled: true,
  online: true,
  path: "/usr/bin/claude",
  path_override: null,
  args: [],
  probing: false,
  install_command: null,
  sign_in_command: null,
  checked_at: TIME,
  version: "2.0.0",
  sign_in: "signed_in",
  billing: "api_key",
  billing_source: null,
  problem: null,
});

export const aGate: Builder<Api.Gate> = builder<Api.Gate>({
  id: "G-1",
  task: "T-1",
  task_title: "Fix the login",
  run: "T-1.1",
  agent: "claude",
  project: "shop",
  folder: "/home/ada/shop",
  kind: "command",
  action: "git push",
  detail: null,
  risk: "push",
  why: "It pushes to a remote.",
  outside_sandbox: false,
  always: [],
  state: "open",
  approved_by: null,
  execution: null,
  note: null,
  opened_at: TIME,
  decided_at: null,
});

export const aSetting: Builder<Api.Setting> = builder<Api.Setting>({
  key: "check_command",
  value: "",
  value_in_loop: "",
  inherited: "",
  default: "",
  source: "default",
  meaning: "What it does.",
  choices: [],
  global_only: false,
});

export const anAttachment: Builder<Api.Attachment> = builder<Api.Attachment>({
  name: "notes.txt",
  path: "/data/attachments/notes.txt",
  bytes: 1200,
  image: null,
});

export const anInboxItem: Builder<Api.InboxItem> = builder<Api.InboxItem>({
  key: "review:T-1",
  kind: "review",
  since: TIME,
  message: "Ready for review.",
  task: aTask(),
  gate: null,
  notice: null,
  project: null,
  automation: null,
});

export const aStatus: Builder<Api.Status> = builder<Api.Status>({
  engine: { alive: true, pid: 100, data_folder: "/data" },
  tasks: [],
  runs_working: 0,
  runs_queued: 0,
  runs_gated: 0,
  spend_today: NO_SPEND,
  providers: [],
});

export const anAutomation: Builder<Api.Automation> = builder<Api.Automation>({
  name: "Nightly",
  prompt: "Run the tests",
  assignee: "claude",
  project: "shop",
  mode: "create_task",
  model: null,
  effort: null,
  priority: "normal",
  settings: {},
  attachments: [],
  schedule: null,
  webhook: null,
  watch: null,
  label: null,
  paused: null,
  next_at: null,
  listening: [],
  problem: null,
  last: null,
});

export const anIssue: Builder<Api.Issue> = builder<Api.Issue>({
  url: "https://github.com/acme/shop/issues/41",
  title: "The total is missing",
  body: "Resolve the GitHub issue.",
  project: "shop",
  task: null,
});

export const aPullRequestStatus: Builder<Api.PullRequestStatus> = builder<Api.PullRequestStatus>({
  state: "open",
  draft: false,
  head: "abcdef012",
  base: "main",
  checks: [],
  reviews: [],
  conflicts: false,
  followed: true,
  can_follow: true,
  keep_green: false,
  rounds: 0,
  rounds_max: 3,
  seen_at: TIME,
  next_look_at: TIME,
  problem: null,
});

export const aModel: Builder<Api.Model> = builder<Api.Model>({
  id: "sonnet",
  name: "Sonnet",
  description: "",
  is_default: false,
  efforts: [],
});

export const aHit: Builder<Api.Hit> = builder<Api.Hit>({
  task: "T-1",
  title: "Fix the login",
  kind: "task",
  status: "todo",
  archived: false,
  place: { kind: "title" },
  excerpt: { before: "Fix the ", found: "login", after: "" },
});
