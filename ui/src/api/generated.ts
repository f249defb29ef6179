// Generated from src-tauri/protocol by `make types`. Do not edit.

/**
 * Has the agent build the plan that it has proposed, in the same session.
 */
export type AcceptPlan = { task: TaskId,
/**
 * The plan as the user has amended it. Left out, it is the proposal.
 */
plan?: string, };

export type ActionKind = "command" | "edit" | "read" | "fetch" | "tool" | "request";

/**
 * Why a task is or is not moving.
 */
export type Activity = { state: ActivityState, reason: Reason, message: string, advice: string | null, action: NextAction | null, since: Time, resume_at: Time | null,
/**
 * It is recorded as active, but no engine is alive.
 */
stale: boolean,
/**
 * Its run has shown no sign of life for a long time.
 */
stalled: boolean, };

export type ActivityState = "idle" | "running" | "rate_limited" | "waiting" | "paused" | "gated" | "awaiting_user" | "completed" | "error";

export type AddAgent = { name: string, runtime: string,
/**
 * Empty is the CLI's default.
 */
model?: string,
/**
 * Empty is the CLI's default.
 */
effort?: string, instructions?: string,
/**
 * Variables to set, and with null, to remove.
 */
env?: { [key in string]: string | null }, args?: Array<string>,
/**
 * 0 is no limit of its own.
 */
max_concurrent_runs?: number,
/**
 * Empty is none.
 */
fallback?: string,
/**
 * Skills to attach, and with false, to detach.
 */
skills?: { [key in string]: boolean }, };

export type AddAutomation = { name: string, prompt?: string, assignee?: Assignee, place?: Place, mode?: AutomationMode,
/**
 * Empty is the agent's.
 */
model?: string, effort?: string, priority?: Priority,
/**
 * Replaces all of them.
 */
settings?: { [key in SettingKey]?: string },
/**
 * Replaces all of them.
 */
attachments?: Array<Attachment>,
/**
 * Five fields. Empty is no schedule.
 */
cron?: string,
/**
 * An IANA name. A first schedule needs one.
 */
zone?: string,
/**
 * True also replaces the secret of a webhook that is already on.
 */
webhook?: boolean,
/**
 * Empty is no file trigger.
 */
watch?: string,
/**
 * Empty is no label trigger.
 */
label?: string, };

/**
 * Makes the batch and its items, or nothing. The check runs on the base before any item starts.
 */
export type AddBatch = {
/**
 * Its body is the list's introduction. Its assignee, model, settings and start time are for every item.
 */
batch: AddTask, items: Array<BacklogItem>, };

/**
 * Makes an agent for each runtime that is online and has none.
 */
export type AddDefaultAgents = Record<symbol, never>;

export type AddGateRule = { effect: RuleEffect, pattern: string, project?: string, };

export type AddProject = {
/**
 * Absolute, or starting with `~`.
 */
path: string, name?: string, };

/**
 * Registers a command that speaks the Agent Client Protocol.
 */
export type AddRuntime = { name: string, command: Array<string>, };

/**
 * Answered once the source has been read. Adding one again updates it.
 */
export type AddSkill = {
/**
 * A folder or a git URL.
 */
source: string,
/**
 * A branch, tag or commit.
 */
reference?: string, subfolder?: string,
/**
 * Those to attach it to.
 */
agents: Array<string>, };

/**
 * An assigned task starts by itself, unless it is in the backlog.
 */
export type AddTask = {
/**
 * Left out, it is taken from the start of the body.
 */
title?: string, body?: string, place?: Place, assignee?: Assignee, status?: TaskStatus, priority?: Priority, model?: string, effort?: string, start_at?: Time,
/**
 * The address of the issue that it is for. If an open task has that already, the reply is that task.
 */
issue?: string,
/**
 * It starts once these have landed.
 */
after?: Array<TaskId>, settings?: { [key in SettingKey]?: string }, attachments?: Array<Attachment>, };

export type AddTeam = { name: string, members: Array<Member>, };

export type AddWakeup = { task: TaskId, condition: Condition, note?: string,
/**
 * Left out, it fires once.
 */
times?: number, };

/**
 * When a folder that is in no project becomes one.
 */
export type Adopt = "always" | "in_repository" | "never";

export type Agent = { name: string, runtime: string, model: string | null,
/**
 * How hard its model reasons, in its CLI's own word.
 */
effort: string | null, instructions: string,
/**
 * The names of its environment variables. Their values are never listed.
 */
env: Array<string>, args: Array<string>, skills: Array<string>, max_concurrent_runs: number | null,
/**
 * Takes its work while its provider is held.
 */
fallback: string | null, archived: boolean,
/**
 * It takes the tasks that name no agent.
 */
is_default: boolean, };

/**
 * The answer goes to the task's next run, as a message.
 */
export type AnswerNotice = { notice: number, text: string, };

/**
 * Lets the action run once.
 */
export type ApproveGate = { gate: string,
/**
 * Goes to the agent as a message.
 */
note?: string,
/**
 * Also adds the gate's `always` rules to its project.
 */
always: boolean, };

export type Approver = "user" | "rule" | "auto_mode";

export type Assignee = { "kind": "default" } | { "kind": "agent", name: string, } | { "kind": "nobody" };

export type AttachSkill = { skill: string, agents: Array<string>,
/**
 * False detaches it.
 */
attached: boolean, };

/**
 * A copy that a client has made in the data folder, as a file can be larger than a request.
 */
export type Attachment = { name: string, path: string, bytes: number,
/**
 * Its media type, if it is an image that models take.
 */
image: string | null, };

export type Author = "user" | "agent" | "drover";

export type Automation = { name: string, prompt: string,
/**
 * An agent or a team.
 */
assignee: string, project: string | null, mode: AutomationMode, model: string | null, effort: string | null, priority: Priority, settings: { [key in SettingKey]?: string }, attachments: Array<Attachment>, schedule: Schedule | null,
/**
 * The URL to POST to.
 */
webhook: string | null,
/**
 * A glob within the project.
 */
watch: string | null,
/**
 * A label on the issues of the project's repository.
 */
label: string | null, paused: PausedBy | null, next_at: Time | null,
/**
 * Which of its webhook, its file trigger and its label are at work.
 */
listening: Array<FiringSource>,
/**
 * Why one of them is not.
 */
problem: string | null,
/**
 * The latest firing that was not skipped.
 */
last: Firing | null, };

export type AutomationMode = "create_task" | "run_only";

export type Backlog = { title: string | null,
/**
 * What the list says before its first item. Every item's agent is told it.
 */
introduction: string, items: Array<BacklogItem>,
/**
 * How many items were ticked, and so are left out.
 */
skipped: number, };

export type BacklogItem = { title: string, body: string,
/**
 * The items that must land first, by their places in the list, from 0.
 */
after: Array<number>,
/**
 * The address of the issue that it is for.
 */
issue?: string,
/**
 * Its number in the list that was read, in which ticked items count too. It is only for showing.
 */
number?: number, };

export type BatchPreview = {
/**
 * For all of its items together. Null if it is off.
 */
max_spend_usd: number | null, max_item_spend_usd: number | null,
/**
 * As the settings have them.
 */
check_command: string | null, setup_command: string | null,
/**
 * What the project's files suggest, where no setting says anything. They apply only if they are set.
 */
found_check: string | null, found_setup: string | null, };

/**
 * How a batch's items stand.
 */
export type BatchProgress = { items: number, moving: number,
/**
 * Those that need the user, or that wait for one that does.
 */
stuck: number, landed: number,
/**
 * Those of `landed` that a merge of the batch would bring.
 */
unmerged: number, dropped: number, };

/**
 * A night, from the records. Each item is in one of the lists.
 */
export type BatchReport = { needs_you: Array<ItemReport>,
/**
 * The riskiest first.
 */
landed: Array<ItemReport>,
/**
 * Those that were dropped, that wait for another item, or that are still at work.
 */
not_landed: Array<ItemReport>,
/**
 * The ends of its timeline.
 */
from: Time, to: Time, };

export type Billing = "unknown" | "api_key" | "subscription";

export type Canceller = "user" | "task_closed" | "task_archived" | "task_deleted" | "task_reassigned" | "task_moved_to_backlog" | "agent_archived" | "left_team" | "superseded" | "redirected" | "taken_over" | "cap" | "counting" | "gate_parked" | "approved_action_failed" | "low_disk" | "sandbox_wall";

/**
 * How much of a cap is used, in the unit of its setting.
 */
export type CapUse = { key: SettingKey, used: number, limit: number,
/**
 * For people, such as "$20.10 of $25.00".
 */
words: string,
/**
 * Says how tokens with no price were counted, if there are any.
 */
note: string | null,
/**
 * It is at 80% or more.
 */
near: boolean, };

/**
 * Why a task has its activity, where the cause is not a failed run.
 */
export type Cause = "not_started" | "stopped" | "closed" | "queued" | "starting" | "working" | "checking" | "auditing" | "stopping" | "usage_limit" | "scheduled" | "directory_busy" | "runtime_offline" | "retry_backoff" | "provider_unreachable" | "declined" | "user" | "taken_over" | "spend_cap" | "item_spend_cap" | "token_cap" | "daily_spend_cap" | "runtime_cap" | "iteration_cap" | "no_progress" | "talk_cap" | "audit_cap" | "wait_cap" | "no_participants" | "silent_turns" | "gave_up" | "mention_chain" | "sandbox_unavailable" | "sandbox_wall" | "low_disk" | "disk_cap" | "approval_needed" | "parked" | "question" | "plan_ready" | "wakeup_expired" | "finished" | "verified" | "approved_action_failed" | "approved_action_unknown" | "step_errors" | "crash_loop" | "predecessor" | "predecessor_stuck" | "predecessor_dropped" | "checking_base" | "red_base" | "no_base" | "landing" | "strong_warning" | "not_landed" | "items_left" | "pull_request_open" | "pull_request_sync" | "push_ready" | "pull_request_stuck" | "pull_request_closed";

/**
 * Says what to read again. Changes carry no data, so a slow listener can have them merged.
 */
export type Change = { "kind": "task", task: TaskId, } | { "kind": "transcript", run: RunId, } | { "kind": "projects" } | { "kind": "automations" } | { "kind": "agents" } | { "kind": "runtimes" } | { "kind": "settings" } | { "kind": "everything" };

export type ChangedFile = { path: string, status: FileStatus,
/**
 * Where a renamed file was.
 */
old_path: string | null,
/**
 * Git's mode on each side that is stored: 100644, 100755 for an executable, 120000 for a link.
 */
old_mode: string | null, new_mode: string | null, added: number, removed: number, binary: boolean,
/**
 * Stands for its content after the change.
 */
version: string,
/**
 * The user has marked this version as viewed.
 */
viewed: boolean,
/**
 * A lock file, or one that a tool writes.
 */
generated: boolean, };

export type Changes = {
/**
 * Sorted by path.
 */
files: Array<ChangedFile>,
/**
 * Files that have changed, but are no part of the work.
 */
left_out: Array<LeftPath>,
/**
 * Null if there is nothing to compare.
 */
comparison: Comparison | null,
/**
 * Some of the work is missing from the list, as its checkpoints were pruned or never taken.
 */
partial: boolean,
/**
 * Null until a run has started.
 */
folder: Folder | null,
/**
 * What can be done with the task's work once no run is unfinished.
 */
actions: Array<ReviewAction>,
/**
 * The commit message that is used if none is given.
 */
message: string,
/**
 * Set for the whole task, once the user has reviewed the work in its present folder.
 */
last_review: LastReview | null, };

/**
 * Says something in the latest open chat with this agent in this place, or in a new one.
 */
export type Chat = { assignee: Assignee, place: Place, text: string, new: boolean,
/**
 * Read-only chats are continued only with this, and others only without.
 */
read_only?: boolean, attachments?: Array<Attachment>, };

export type CheckState = "pending" | "passed" | "failed";

/**
 * Runs the check again on a task whose work is complete, and then a loop's audit.
 */
export type CheckTask = { task: TaskId, };

export type Checkpoint = { id: string, task: TaskId,
/**
 * Set on `before` and `after`, but for those around a takeover.
 */
run: RunId | null, moment: Moment, at: Time, folder: string,
/**
 * On `after`: how many files its run changed.
 */
files_changed: number | null,
/**
 * On `restore`: the checkpoint that was restored.
 */
restored: string | null,
/**
 * The files and folders that it does not hold and that no build remakes.
 */
skipped: Array<LeftPath>, };

/**
 * Removes closed tasks' folders without the usual wait, tries the kept ones again, and prunes.
 */
export type CleanUp = Record<symbol, never>;

export type Command = { "type": "AddProject" } & AddProject | { "type": "MoveProject" } & MoveProject | { "type": "RemoveProject" } & RemoveProject | { "type": "AddRuntime" } & AddRuntime | { "type": "EditRuntime" } & EditRuntime | { "type": "RemoveRuntime" } & RemoveRuntime | { "type": "ProbeRuntimes" } & ProbeRuntimes | { "type": "TryRuntime" } & TryRuntime | { "type": "AddAgent" } & AddAgent | { "type": "EditAgent" } & EditAgent | { "type": "AddDefaultAgents" } & AddDefaultAgents | { "type": "AddTeam" } & AddTeam | { "type": "EditTeam" } & EditTeam | { "type": "RemoveTeam" } & RemoveTeam | { "type": "AddSkill" } & AddSkill | { "type": "AttachSkill" } & AttachSkill | { "type": "RemoveSkill" } & RemoveSkill | { "type": "LiftHold" } & LiftHold | { "type": "AddTask" } & AddTask | { "type": "AddBatch" } & AddBatch | { "type": "PlanBatch" } & PlanBatch | { "type": "EditTask" } & EditTask | { "type": "DeleteTask" } & DeleteTask | { "type": "DuplicateTask" } & DuplicateTask | { "type": "TryTask" } & TryTask | { "type": "StartTask" } & StartTask | { "type": "AcceptPlan" } & AcceptPlan | { "type": "SendMessage" } & SendMessage | { "type": "Chat" } & Chat | { "type": "KeepAsTask" } & KeepAsTask | { "type": "StartTour" } & StartTour | { "type": "StopTask" } & StopTask | { "type": "StopRun" } & StopRun | { "type": "StopAll" } & StopAll | { "type": "PauseTask" } & PauseTask | { "type": "ResumeTask" } & ResumeTask | { "type": "PauseAll" } & PauseAll | { "type": "RaiseCap" } & RaiseCap | { "type": "WaiveGuard" } & WaiveGuard | { "type": "RunWithoutSandbox" } & RunWithoutSandbox | { "type": "OpenInSandbox" } & OpenInSandbox | { "type": "NewThread" } & NewThread | { "type": "Rerun" } & Rerun | { "type": "AddWakeup" } & AddWakeup | { "type": "RemoveWakeup" } & RemoveWakeup | { "type": "AddAutomation" } & AddAutomation | { "type": "EditAutomation" } & EditAutomation | { "type": "RemoveAutomation" } & RemoveAutomation | { "type": "RunAutomation" } & RunAutomation | { "type": "ApproveGate" } & ApproveGate | { "type": "DenyGate" } & DenyGate | { "type": "AddGateRule" } & AddGateRule | { "type": "RemoveGateRule" } & RemoveGateRule | { "type": "AnswerNotice" } & AnswerNotice | { "type": "DismissNotice" } & DismissNotice | { "type": "MarkSeen" } & MarkSeen | { "type": "RestoreCheckpoint" } & RestoreCheckpoint | { "type": "CheckTask" } & CheckTask | { "type": "CommitTask" } & CommitTask | { "type": "MergeTask" } & MergeTask | { "type": "HandOverConflict" } & HandOverConflict | { "type": "DiscardTask" } & DiscardTask | { "type": "SendComments" } & SendComments | { "type": "MarkViewed" } & MarkViewed | { "type": "MarkReviewed" } & MarkReviewed | { "type": "CleanUp" } & CleanUp | { "type": "TakeOver" } & TakeOver | { "type": "OpenPullRequest" } & OpenPullRequest | { "type": "FollowPullRequest" } & FollowPullRequest | { "type": "TestNotifyCommand" } & TestNotifyCommand | { "type": "SetSetting" } & SetSetting | { "type": "SetPrice" } & SetPrice | { "type": "Shutdown" } & Shutdown;

/**
 * Tells the window which reply each request has.
 */
export type CommandReplies = { AddProject: Project, MoveProject: Project, RemoveProject: Project, AddRuntime: Runtime, EditRuntime: Runtime, RemoveRuntime: Runtime, ProbeRuntimes: Array<Runtime>, TryRuntime: Trial, AddAgent: Agent, EditAgent: Agent, AddDefaultAgents: Array<Agent>, AddTeam: Team, EditTeam: Team, RemoveTeam: Team, AddSkill: Skill, AttachSkill: Skill, RemoveSkill: Skill, LiftHold: Array<Provider>, AddTask: Task, AddBatch: Task, PlanBatch: Task, EditTask: Task, DeleteTask: Task, DuplicateTask: Task, TryTask: Task, StartTask: Task, AcceptPlan: Task, SendMessage: Post, Chat: Task, KeepAsTask: Task, StartTour: Task, StopTask: Task, StopRun: Run, StopAll: Array<Task>, PauseTask: Task, ResumeTask: Task, PauseAll: Array<Task>, RaiseCap: Task, WaiveGuard: Task, RunWithoutSandbox: Task, OpenInSandbox: Task, NewThread: Task, Rerun: Run, AddWakeup: Wakeup, RemoveWakeup: Wakeup, AddAutomation: SavedAutomation, EditAutomation: SavedAutomation, RemoveAutomation: Automation, RunAutomation: Firing, ApproveGate: Gate, DenyGate: Gate, AddGateRule: GateRule, RemoveGateRule: GateRule, AnswerNotice: Post, DismissNotice: Notice, MarkSeen: null, RestoreCheckpoint: Restored, CheckTask: Task, CommitTask: CommitOutcome, MergeTask: MergeOutcome, HandOverConflict: Array<string>, DiscardTask: Discarded, SendComments: Post, MarkViewed: null, MarkReviewed: null, CleanUp: null, TakeOver: Interactive, OpenPullRequest: PullRequest, FollowPullRequest: Task, TestNotifyCommand: null, SetSetting: Setting, SetPrice: Price, Shutdown: null, };

export type CommitOutcome = {
/**
 * None if the paths held nothing to commit.
 */
commit: string | null,
/**
 * What the commit holds.
 */
files: Array<string>,
/**
 * Those of them that also hold edits of the user's, which could not be told apart from the task's.
 */
mixed: Array<string>,
/**
 * Files that have changed, and stay uncommitted.
 */
not_committed: Array<LeftPath>,
/**
 * Paths that belong to a submodule or a nested repository.
 */
left_out: Array<string>, };

/**
 * Commits what a task changed in place.
 */
export type CommitTask = { task: TaskId, message?: string, };

/**
 * The two states that a list of changes compares. Pass it back as it is.
 */
export type Comparison = { folder: number,
/**
 * It compares states in the repository: what a merge would bring, or what has landed on a batch's branch.
 */
unmerged: boolean, from: string, to: string, };

export type Condition = { "kind": "at", at: Time, } | { "kind": "every", every_ms: number, } | { "kind": "status", task: TaskId, status: TaskStatus, } | { "kind": "sub_tasks" } | { "kind": "command", command: string, };

/**
 * By status. One that no task has is left out.
 */
export type CountTasks = { project?: string,
/**
 * An agent or a team.
 */
assignee?: string, statuses?: Array<TaskStatus>,
/**
 * Left out, it is `task`.
 */
kind?: TaskKind,
/**
 * Words that the title or id must hold.
 */
search?: string,
/**
 * The archived tasks in place of the others.
 */
archived?: boolean, };

/**
 * Removes its text, thread and transcripts. Its spend stays in the usage totals.
 */
export type DeleteTask = { task: TaskId, };

export type Delivery = "waiting" | "sending" | "delivered";

export type DenyGate = { gate: string,
/**
 * For the agent.
 */
note?: string, };

export type Dependency = { "kind": "agent", name: string, } | { "kind": "team", name: string, } | { "kind": "runtime", name: string, };

export type DependentTask = { id: TaskId, title: string, };

export type Dependents = {
/**
 * The open tasks that are assigned to it, or to an agent that runs on it.
 */
tasks: Array<DependentTask>, automations: Array<string>,
/**
 * The teams in which it, or an agent that runs on it, has a seat.
 */
teams: Array<string>,
/**
 * The agents that fall back on it, or that run on it.
 */
agents: Array<string>,
/**
 * The names that could take its place.
 */
replacements: Array<string>, };

export type DiffLine = { kind: LineKind, old_number: number | null, new_number: number | null,
/**
 * Without its line feed. A carriage return is kept.
 */
text: string,
/**
 * The file ends here without a line feed.
 */
no_newline: boolean, };

/**
 * Checkpoints and removes the task's worktree or scratch folder, and cancels the task. An item that has landed is
 * taken off its batch's branch.
 */
export type DiscardTask = { task: TaskId,
/**
 * Also takes out the items that have landed after it and depend on it. If there are any, it is refused without.
 */
with_dependants?: boolean, };

export type Discarded = { outcome: Removal,
/**
 * The checkpoint that brings the folder back. Null if the folder had been deleted by hand.
 */
undo: string | null, };

export type DiskUse = { checkpoints_bytes: number,
/**
 * From `max_checkpoint_gb`.
 */
checkpoints_bytes_max: number | null, worktrees_bytes: number, scratch_bytes: number,
/**
 * With its log. Most of it is transcripts.
 */
database_bytes: number,
/**
 * The copies of the database that were made before upgrades.
 */
backups_bytes: number,
/**
 * The folders of closed tasks that Drover would not remove.
 */
kept: Array<Folder>, };

/**
 * Leaves a notice unanswered.
 */
export type DismissNotice = { notice: number, };

export type DraftPullRequest = { task: TaskId, };

/**
 * Puts a copy in the backlog, with the task's text, attachments, agent and settings, and none of its work.
 */
export type DuplicateTask = { task: TaskId, };

export type EditAgent = { agent: string, name?: string, runtime?: string,
/**
 * Archiving cancels its runs. Their work waits until it is restored or replaced.
 */
archived?: boolean,
/**
 * When archiving: the agent that takes its open tasks, its automations, its seats and its place as a fallback.
 */
replacement?: string,
/**
 * Empty is the CLI's default.
 */
model?: string,
/**
 * Empty is the CLI's default.
 */
effort?: string, instructions?: string,
/**
 * Variables to set, and with null, to remove.
 */
env?: { [key in string]: string | null }, args?: Array<string>,
/**
 * 0 is no limit of its own.
 */
max_concurrent_runs?: number,
/**
 * Empty is none.
 */
fallback?: string,
/**
 * Skills to attach, and with false, to detach.
 */
skills?: { [key in string]: boolean }, };

export type EditAutomation = { automation: string, name?: string, paused?: boolean, prompt?: string, assignee?: Assignee, place?: Place, mode?: AutomationMode,
/**
 * Empty is the agent's.
 */
model?: string, effort?: string, priority?: Priority,
/**
 * Replaces all of them.
 */
settings?: { [key in SettingKey]?: string },
/**
 * Replaces all of them.
 */
attachments?: Array<Attachment>,
/**
 * Five fields. Empty is no schedule.
 */
cron?: string,
/**
 * An IANA name. A first schedule needs one.
 */
zone?: string,
/**
 * True also replaces the secret of a webhook that is already on.
 */
webhook?: boolean,
/**
 * Empty is no file trigger.
 */
watch?: string,
/**
 * Empty is no label trigger.
 */
label?: string, };

export type EditRuntime = { runtime: string, enabled?: boolean,
/**
 * Empty goes back to the one on the PATH.
 */
path?: string, };

export type EditTask = { task: TaskId, title?: string, body?: string, assignee?: Assignee, status?: TaskStatus, priority?: Priority,
/**
 * Empty is the agent's.
 */
model?: string,
/**
 * Empty is the agent's.
 */
effort?: string, archived?: boolean,
/**
 * Replaces the tasks that it comes after.
 */
after?: Array<TaskId>, };

/**
 * What is left out stays as it is.
 */
export type EditTeam = { team: string, name?: string, members?: Array<Member>, };

export type EngineStatus = { alive: boolean, pid: number | null, data_folder: string, };

export type Event = {
/**
 * Counts from 1 without gaps.
 */
seq: number, at: Time,
/**
 * Its text was shortened for this reply. Ask without `clip` for the whole.
 */
clipped: boolean, } & ({ "kind": "prompt", text: string, } | { "kind": "text", text: string, continues: boolean, } | { "kind": "thinking", text: string, continues: boolean, } | { "kind": "tool_call", id: string, tool: ToolKind, name: string, summary: string, input: string, } | { "kind": "tool_result", id: string, output: string, is_error: boolean, } | { "kind": "permission", id: string, summary: string, allowed: boolean, } | { "kind": "notice", text: string, } | { "kind": "error", text: string, } | { "kind": "stderr", text: string, } | { "kind": "raw", text: string, });

export type Evidence = { kind: EvidenceKind, passed: boolean,
/**
 * The id of the files that it is about, unless nothing recorded them.
 */
tree: string | null,
/**
 * The task's files are no longer those.
 */
outdated: boolean, at: Time,
/**
 * The run that was checked, or the auditor's.
 */
run: RunId,
/**
 * The command, or the auditor's name.
 */
by: string,
/**
 * The end of the command's output, or the auditor's gaps.
 */
text: string, };

export type EvidenceKind = "check" | "audit";

/**
 * One line of the text around a word that was found.
 */
export type Excerpt = { before: string, found: string, after: string, };

/**
 * What became of an approved action.
 */
export type Execution = "granted" | "lapsed" | "running" | "succeeded" | "failed" | "unknown";

export type FailureCount = { reason: FailureReason, title: string, runs: number, };

export type FailureReason = "runtime_offline" | "runtime_recovery" | "timeout" | "agent_inactivity" | "agent_error.network" | "agent_error.overloaded" | "agent_error.usage_limit" | "agent_error.unreachable" | "queued_expired" | "environment_prepare_failed" | "skill_bundle_unavailable" | "agent_blocked" | "iteration_limit" | "guard_lost" | "agent_error.looping" | "api_invalid_request" | "agent_error.context_overflow" | "agent_error.auth" | "agent_error.quota" | "agent_error.config" | "agent_error.model" | "agent_error.missing_executable" | "agent_error.unsupported_version" | "agent_error.process" | "agent_error.bad_output" | "agent_error.unknown" | "cancelled";

export type FileContent = { "kind": "text", text: string, } | { "kind": "image", media_type: string, base64: string, bytes: number, } | { "kind": "binary", bytes: number, } | { "kind": "too_large", bytes: number, } | { "kind": "missing" };

export type FileDiff = { hunks: Array<Hunk>, binary: boolean,
/**
 * The diff goes on past `limits::DIFF_BYTES` or `limits::DIFF_LINES`.
 */
cut: boolean, };

/**
 * A `ChangedFile` will do.
 */
export type FileName = { path: string, old_path: string | null, };

export type FileStatus = "added" | "modified" | "deleted" | "renamed";

/**
 * A `ChangedFile` will do.
 */
export type FileVersion = { path: string, version: string, };

/**
 * As `GetTask` without the details, which for a batch grow with its items.
 */
export type FindTask = { task: TaskId, };

export type Firing = { id: number, at: Time, source: FiringSource,
/**
 * The scheduled time that it is for.
 */
slot: Time | null, task: TaskId | null, result: FiringResult, skipped: SkipReason | null, message: string,
/**
 * The start of the last thing that its agent posted.
 */
summary: string | null, spend: Spend | null, };

export type FiringResult = "active" | "completed" | "failed" | "stopped" | "skipped";

export type FiringSource = "schedule" | "webhook" | "files" | "label" | "manual";

/**
 * A folder that a task works in.
 */
export type Folder = { task: TaskId, kind: FolderKind, state: FolderState, path: string,
/**
 * A worktree's own branch, and the one it started from and merges into.
 */
branch: string | null, base: string | null,
/**
 * The commit that merged it, if nothing has been done in it since.
 */
merged: string | null,
/**
 * In place: the commit that took its work, if nothing has been done in it since.
 */
committed: string | null, discarded: boolean,
/**
 * Why it is `kept`.
 */
note: string | null, };

export type FolderKind = "in_place" | "worktree" | "scratch";

export type FolderState = "planned" | "bare" | "ready" | "kept" | "removed";

/**
 * Asks GitHub about a task's pull request now. The reply comes at once, and the task changes when GitHub has answered.
 */
export type FollowPullRequest = { task: TaskId, keep_green?: boolean, };

export type Gate = { id: string, task: TaskId, task_title: string, run: RunId, agent: string, project: string | null,
/**
 * Where the action would run.
 */
folder: string, kind: ActionKind,
/**
 * A command exactly as the agent gave it; for anything else, a line that names it.
 */
action: string,
/**
 * An edit's diff, or a tool's input.
 */
detail: string | null, risk: Risk, why: string,
/**
 * Approving it lets the action run outside the sandbox.
 */
outside_sandbox: boolean,
/**
 * The rules that "always allow" would add to the project. With none, it is not on offer.
 */
always: Array<string>, state: GateState, approved_by: Approver | null, execution: Execution | null,
/**
 * The user's note with a denial.
 */
note: string | null, opened_at: Time, decided_at: Time | null, };

export type GateRule = { id: number, effect: RuleEffect, pattern: string,
/**
 * With none, it holds in every project.
 */
project: string | null, };

export type GateState = "open" | "parked" | "approved" | "denied" | "withdrawn";

export type GetAutomation = { automation: string, };

/**
 * What the whole task changed, or one of its runs. While a run works, up to this moment.
 */
export type GetChanges = { task: TaskId, run?: string,
/**
 * For a worktree: what a merge would change on this branch.
 */
into?: string,
/**
 * The files' `added`, `removed` and `binary` are not needed. Finding them takes as long as a diff.
 */
skip_counts?: boolean,
/**
 * Only what has changed since the user's last review. With none, that is all of the work.
 */
since_review?: boolean, };

/**
 * Lists what uses something that is about to be archived or removed.
 */
export type GetDependents = { of: Dependency, };

/**
 * The files' diffs, in order. The reply ends early at a few MiB, but always holds the first.
 */
export type GetDiffs = { comparison: Comparison, files: Array<FileName>,
/**
 * The unchanged lines to show around each change. Left out, it is 3.
 */
context?: number, };

/**
 * It walks the folders, so it can take seconds.
 */
export type GetDiskUse = Record<symbol, never>;

/**
 * The whole of a changed file. For the old side of a renamed file, give its old path.
 */
export type GetFile = { comparison: Comparison, path: string, side: Side, };

export type GetGate = { gate: string, };

/**
 * Oldest first.
 */
export type GetHistory = { task: TaskId,
/**
 * Only events with a higher id.
 */
after?: number, };

/**
 * Everything that needs the user, by kind and then oldest first. Of the work that is ready for review,
 * the newest 200 tasks, newest first.
 */
export type GetInbox = Record<symbol, never>;

/**
 * What has happened since `MarkSeen`.
 */
export type GetNews = Record<symbol, never>;

/**
 * The agents that this message would go to.
 */
export type GetRecipients = { task: TaskId, text: string, };

export type GetReport = { task: TaskId, };

export type GetRun = { run: string, };

export type GetSandbox = Record<symbol, never>;

export type GetStatus = Record<symbol, never>;

export type GetTask = { task: TaskId, };

/**
 * Oldest first.
 */
export type GetThread = { task: TaskId, };

/**
 * Where a task's time and money went.
 */
export type GetTimeline = { task: TaskId, };

/**
 * A page of events in order. It ends early at a few MiB, so only an empty page marks the end.
 */
export type GetTranscript = { run: string,
/**
 * The page starts after this `seq`.
 */
after?: number,
/**
 * Without `after`, the page ends before this `seq`.
 */
before?: number, limit?: number,
/**
 * Shortens each text to this many bytes.
 */
clip?: number, };

export type GetUsage = { by: UsageGroup,
/**
 * Only runs that started in this many days, today included.
 */
days?: number, };

export type GetUsageOverTime = { by: UsageGroup,
/**
 * Only runs that started in this many days, today included.
 */
days?: number, };

export type Guard = "project_hooks" | "codex_sandbox" | "codex_auto_review" | "codex_hooks" | "codex_rules" | "gemini_hooks" | "gemini_sandbox";

/**
 * Brings the base into the worktree, and asks the agent to settle the conflicts, or to mend what has failed the last
 * merge's check. The reply is the paths in conflict. With neither to do, the agent is not asked.
 */
export type HandOverConflict = { task: TaskId,
/**
 * A branch in place of the worktree's base, which stays as it is.
 */
into?: string, };

/**
 * One line of a task's event history.
 */
export type HistoryEvent = { id: number, at: Time, kind: HistoryKind,
/**
 * The activity that began, for `activity` events.
 */
state: ActivityState | null, reason: Reason | null, run: RunId | null, message: string, };

export type HistoryKind = "activity" | "attempt" | "gate" | "files" | "progress" | "hold" | "turn" | "wakeup" | "session" | "status" | "sleep" | "step_error";

export type Hit = { task: TaskId, title: string, kind: TaskKind, status: TaskStatus, archived: boolean, place: HitPlace, excerpt: Excerpt, };

export type HitPlace = { "kind": "id" } | { "kind": "title" } | { "kind": "instruction" } | { "kind": "post", post: number, } | { "kind": "transcript", run: RunId, seq: number, };

export type Hunk = {
/**
 * The `@@` line.
 */
header: string, lines: Array<DiffLine>, };

export type InboxItem = {
/**
 * The same for as long as one cause lasts, and never that of another.
 */
key: string, kind: InboxKind, since: Time,
/**
 * Why it needs the user, in one line.
 */
message: string,
/**
 * Set on all but `trust`, `automation` and `notify_command`.
 */
task: Task | null, gate: Gate | null,
/**
 * Set on `question` and `notice`.
 */
notice: Notice | null,
/**
 * Set on `trust`.
 */
project: Project | null,
/**
 * Set on `automation`.
 */
automation: Automation | null, };

/**
 * In the order in which they are listed.
 */
export type InboxKind = "gate" | "question" | "plan" | "pull_request" | "batch" | "landing" | "wakeup_expired" | "notice" | "trust" | "sandbox" | "low_disk" | "cap" | "taken_over" | "error" | "automation" | "runtime_offline" | "notify_command" | "stalled" | "review";

/**
 * How to open an agent's session in its CLI's own interface.
 */
export type Interactive = { agent: string, program: string, args: Array<string>, env: { [key in string]: string }, folder: string, };

/**
 * What `AddTask` or a batch's item needs to take an issue on.
 */
export type Issue = {
/**
 * It goes in their `issue`.
 */
url: string, title: string,
/**
 * The instruction, which quotes the issue and its comments.
 */
body: string,
/**
 * The project that has its repository as a remote.
 */
project: string,
/**
 * The open task that has it already.
 */
task: TaskId | null, };

export type ItemReport = {
/**
 * It has the item's warnings and cost, and its activity says why it has not landed.
 */
task: Task,
/**
 * One line of what its agent said of the work.
 */
summary: string | null,
/**
 * One, unless it was asked for more after it had landed.
 */
commits: Array<LandedCommit>,
/**
 * The latest check and audit, without their text.
 */
evidence: Array<Evidence>,
/**
 * How often a conflict or a red check sent it back to its agent.
 */
hand_backs: number,
/**
 * The items that come after it, however indirectly, and that have not been dropped.
 */
dependants: Array<TaskId>,
/**
 * Its runs' work and waits, in order. The time before it first started is left out.
 */
spans: Array<Span>, };

/**
 * Puts a chat, or an automation's hidden task, on the board. It keeps its thread and sessions.
 */
export type KeepAsTask = { task: TaskId, };

/**
 * The commit that an item's work became on its batch's branch.
 */
export type LandedCommit = { commit: string, at: Time, files: number, added: number, removed: number, };

export type LastReview = { at: Time,
/**
 * The work has changed since.
 */
changed: boolean, };

export type LeftPath = { path: string, reason: LeftReason, };

/**
 * Why a path is left as it is.
 */
export type LeftReason = "ignored" | "ignored_then" | "oversize" | "bulk" | "unreadable" | "blocked" | "changed" | "unsaved_commits" | "ignored_at_start" | "set_up" | "check" | "nested" | "not_the_runs" | "behind" | "marked_unchanged";

/**
 * Lets runs try a held provider now.
 */
export type LiftHold = {
/**
 * An agent, for its provider, or else a runtime, for all its accounts.
 */
provider: string, };

export type LineComment = { path: string,
/**
 * Left out, it is about the whole file.
 */
line?: number,
/**
 * The line is a removed one, so its number is from the old file.
 */
removed?: boolean,
/**
 * The line's text.
 */
quote?: string, text: string, };

export type LineKind = "context" | "added" | "removed";

/**
 * Archived ones too.
 */
export type ListAgents = Record<symbol, never>;

export type ListAutomations = Record<symbol, never>;

/**
 * Oldest first.
 */
export type ListCheckpoints = { task: TaskId, };

/**
 * Newest first.
 */
export type ListFirings = { automation: string, limit?: number, };

export type ListGateRules = Record<symbol, never>;

/**
 * The gates that can be answered, oldest first.
 */
export type ListGates = { task?: TaskId, };

/**
 * The open issues with a label, oldest first. Those that have an open task are left out.
 */
export type ListIssues = {
/**
 * A project's name, or the path of a folder that may not be in a project yet.
 */
project: string, label: string, };

/**
 * Starts a CLI and asks it for its models. No prompt is sent, so it costs nothing, but it can take seconds.
 */
export type ListModels = {
/**
 * An agent, whose variables and arguments are used, or a runtime. Left out, it is the default agent.
 */
agent?: string, };

export type ListPrices = Record<symbol, never>;

export type ListProjects = Record<symbol, never>;

/**
 * Oldest first.
 */
export type ListRuns = { task: TaskId, };

export type ListRuntimes = Record<symbol, never>;

export type ListSettings = { scope: Scope, };

export type ListSkills = Record<symbol, never>;

/**
 * Newest first.
 */
export type ListTasks = { offset?: number, limit?: number, project?: string,
/**
 * An agent or a team.
 */
assignee?: string, statuses?: Array<TaskStatus>,
/**
 * Left out, it is `task`.
 */
kind?: TaskKind,
/**
 * Words that the title or id must hold.
 */
search?: string,
/**
 * The archived tasks in place of the others.
 */
archived?: boolean, };

export type ListTeams = Record<symbol, never>;

/**
 * The latest trial of each runtime that has had one.
 */
export type ListTrials = Record<symbol, never>;

/**
 * Oldest first.
 */
export type ListWakeups = { task?: TaskId, };

/**
 * Finds out whether files have been edited since the check or the audit of a task, or of any that is ready for
 * review. Other queries do not read the disk, and answer with what the last look found.
 */
export type LookAtWork = { task?: TaskId, };

/**
 * Records the work that the user has reviewed, which `GetChanges` can then leave out.
 */
export type MarkReviewed = { task: TaskId,
/**
 * From `GetChanges` for the whole task, with or without `since_review`.
 */
comparison: Comparison, };

/**
 * Records that the user has looked at Needs you.
 */
export type MarkSeen = Record<symbol, never>;

/**
 * Marks files as viewed, or takes their marks away. A mark holds only while its file stays at that version.
 */
export type MarkViewed = { task: TaskId, files: Array<FileVersion>, viewed: boolean, };

export type Matches = {
/**
 * The `seq` of each event in which a match ends, in order.
 */
events: Array<number>,
/**
 * There are more than it lists.
 */
more: boolean, };

export type Member = { agent: string,
/**
 * What it is there for. Every member is told. It may be empty.
 */
role: string, };

export type MergeOutcome = { "kind": "merged", commit: string, left_out: Array<LeftPath>, } | { "kind": "nothing_to_merge" } | { "kind": "conflict", paths: Array<string>, } | { "kind": "check_failed", command: string, output: string, };

export type MergeStyle = "squash" | "merge_commit" | "as_they_are";

/**
 * Merges a worktree's work. Unless that conflicts or fails the check, the task is then `done`. Each slow step is
 * added to the task's history as it begins. A batch stays open while an item is. For an item, it accepts the warnings
 * that it shows, and lands it on its batch's branch.
 */
export type MergeTask = { task: TaskId, message?: string,
/**
 * Left out, it is `squash`, and for a batch `as_they_are`.
 */
style?: MergeStyle,
/**
 * A branch in place of the worktree's base.
 */
into?: string,
/**
 * The comparison that the user has reviewed, from `GetChanges` with no `into`. The merge is refused if the work
 * has changed since.
 */
reviewed?: Comparison,
/**
 * Lands the work without the check.
 */
force?: boolean, skip_hooks?: boolean, };

export type Model = {
/**
 * What a task's or an agent's `model` takes.
 */
id: string, name: string, description: string,
/**
 * The CLI uses it if no model is named.
 */
is_default: boolean,
/**
 * The reasoning efforts that it takes, from least to most. Empty if it has none to choose from.
 */
efforts: Array<string>, };

/**
 * A usage limit that leaves the provider's other models free.
 */
export type ModelHold = {
/**
 * As the CLI names them: a model, a family such as `opus`, or a vendor such as `anthropic/`.
 */
models: string,
/**
 * The choice of model that met the limit, which may be an alias. Null is the CLI's default.
 */
chosen: string | null, hold: ProviderHold, };

export type ModelUsage = { model: string, tokens: Tokens, cost_usd: number | null, };

export type Moment = "before" | "after" | "restore" | "removal";

/**
 * Points a project at the folder that it has been moved to. Its tasks, worktrees and checkpoints follow.
 */
export type MoveProject = { project: string,
/**
 * Absolute, or starting with `~`.
 */
path: string, };

/**
 * Archives the thread, drops the task's sessions and resets its counters, but not its spend.
 */
export type NewThread = { task: TaskId, };

export type News = {
/**
 * Null if the user has never looked. The news then covers a day.
 */
since: Time | null,
/**
 * The open batches in which something has happened, newest first. Their items are not counted below.
 */
batches: Array<Task>, completed: number, failed: number, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

/**
 * The one thing that continues a task.
 */
export type NextAction = { "kind": "assign" } | { "kind": "start" } | { "kind": "resume" } | { "kind": "rerun", run: RunId, } | { "kind": "stop" } | { "kind": "raise_cap", key: SettingKey, suggested: string, } | { "kind": "waive_guard", guard: Guard, } | { "kind": "run_without_sandbox" } | { "kind": "open_in_sandbox", path: string, } | { "kind": "decide", gate: string, } | { "kind": "review" } | { "kind": "accept_warnings" } | { "kind": "accept_plan" } | { "kind": "push" } | { "kind": "reply" } | { "kind": "fix_runtime", runtime: string, };

export type Notice = { id: number, task: TaskId, agent: string, kind: NoticeKind, text: string, at: Time, };

export type NoticeKind = "notice" | "question" | "blocked";

/**
 * Opens what the task's check or set-up command needs, in its project from now on, and runs that command again.
 */
export type OpenInSandbox = { task: TaskId, };

/**
 * Commits what a worktree holds to its branch, pushes that, and opens a pull request with `gh`.
 */
export type OpenPullRequest = { task: TaskId,
/**
 * Left out, each is that of `DraftPullRequest`.
 */
title?: string, body?: string,
/**
 * A branch in place of the worktree's base.
 */
base?: string, draft?: boolean,
/**
 * Commits without the hooks. The push still runs its own.
 */
skip_hooks?: boolean,
/**
 * Lets Drover push its fixes without asking. Left out, it stays as it is, and for a new one it is false.
 */
keep_green?: boolean, };

/**
 * Pauses every task that would go on by itself.
 */
export type PauseAll = Record<symbol, never>;

/**
 * Lets the current run finish and starts no other.
 */
export type PauseTask = { task: TaskId, };

export type PausedBy = "user" | "failures";

export type Period = "hour" | "day" | "month";

export type Place = { "kind": "project", project: string, } | { "kind": "around", folder: string, adopt: Adopt, } | { "kind": "scratch" };

/**
 * Adds an Ask whose result is a list for `ReadBacklog`.
 */
export type PlanBatch = { goal: string,
/**
 * Says where, and by whom. Its title and body are not used.
 */
ask: AddTask, };

export type PlanItem = { text: string, done: boolean, };

export type Post = { id: number, at: Time, author: Author,
/**
 * The agent that wrote it.
 */
agent: string | null,
/**
 * Not set on the user's messages, nor on an agent's last message.
 */
kind: PostKind | null, text: string,
/**
 * The run that wrote it, or that carries the user's message.
 */
run: RunId | null,
/**
 * Set on the user's messages.
 */
delivery: Delivery | null,
/**
 * How a message that was sent during a run went, or is going.
 */
timing: Timing | null, attachments: Array<Attachment>,
/**
 * It is from before New thread, so no agent is told of it.
 */
archived: boolean, };

export type PostKind = "work" | "talk" | "claim" | "report";

/**
 * Says what a batch of this many items would run with. It makes nothing.
 */
export type PreviewBatch = {
/**
 * A project's name, or the path of a folder that may not be in a project yet.
 */
project: string, items: number, settings?: { [key in SettingKey]?: string }, };

export type PreviewRestore = { checkpoint: string, };

export type PreviewSchedule = { cron: string, zone: string,
/**
 * Left out, it is now.
 */
from?: Time, count: number, };

export type Price = { model: string,
/**
 * Null for a model that has been used and has no price.
 */
rates: Rates | null,
/**
 * The user set it.
 */
edited: boolean, };

export type Priority = "low" | "normal" | "high" | "urgent";

/**
 * Looks for every CLI again, reads its version and sign-in, and probes the sandbox.
 */
export type ProbeRuntimes = Record<symbol, never>;

/**
 * What went wrong and what to do about it. Clients match on `code`, never on the wording.
 */
export type Problem = { code: ProblemCode, message: string,
/**
 * It names no command or flag, so it suits the window too.
 */
advice: string,
/**
 * The command line that follows the advice.
 */
command?: string, };

export type ProblemCode = "invalid" | "not_found" | "ambiguous" | "already_exists" | "too_large" | "refused" | "hook_refused" | "work_changed" | "has_dependants" | "not_the_user" | "folder_unusable" | "runtime_offline" | "login_shell" | "runtime_broken" | "runtime_too_old" | "signed_out" | "sign_in_retired" | "no_sandbox" | "github" | "rate_limited" | "engine_running" | "engine_unavailable" | "version_mismatch" | "storage" | "stopped" | "timed_out" | "internal";

export type Project = { name: string,
/**
 * The folder's real path.
 */
path: string, open_tasks: number,
/**
 * It was in a git repository when it was added or last worked in.
 */
in_repository: boolean,
/**
 * Where a new task works, unless it chooses for itself.
 */
workspace: FolderKind,
/**
 * What to propose for a loop or an automation.
 */
unattended_workspace: FolderKind,
/**
 * The files in it that can give agent CLIs hooks or MCP servers.
 */
repo_config: Array<string>,
/**
 * It has such files, and the user has not yet said whether to trust them.
 */
trust_unanswered: boolean, };

/**
 * What shows that one of the known ACP agents works with Drover.
 */
export type Proof = "untested" | "tried" | "tested";

/**
 * Where a task's work stands, as its batch and the tasks that come after it see that.
 */
export type Prospect = "moving" | "stuck" | "failed" | "in_place" | "on_batch_branch" | "landed" | "dropped";

export type Provider = { runtime: string, title: string, agents: Array<string>, hold: ProviderHold | null, model_holds: Array<ModelHold>,
/**
 * As last reported, without those that have reset since.
 */
windows: Array<UsageWindow>, };

/**
 * No run starts on the provider meanwhile.
 */
export type ProviderHold = {
/**
 * `usage_limit` or `provider_unreachable`.
 */
cause: Cause, since: Time, until: Time,
/**
 * In the CLI's own words.
 */
words: string,
/**
 * The run that met it was kept off paid credits, so it does not hold a task that may use them.
 */
avoids_credits: boolean, };

export type PullRequest = { url: string, branch: string, base: string,
/**
 * What was pushed.
 */
commit: string,
/**
 * It was open already, and has only been pushed to.
 */
updated: boolean, };

export type PullRequestState = "open" | "merged" | "closed";

export type PullRequestStatus = {
/**
 * Drover still asks GitHub about it.
 */
followed: boolean,
/**
 * `FollowPullRequest` is allowed.
 */
can_follow: boolean, keep_green: boolean,
/**
 * How often its agent has been sent to fix it since the user last had a word.
 */
rounds: number, rounds_max: number,
/**
 * When GitHub last answered.
 */
seen_at: Time | null,
/**
 * Null while GitHub is being asked, and once it is no longer followed.
 */
next_look_at: Time | null,
/**
 * Why GitHub could not be asked last time.
 */
problem: Problem | null, state: PullRequestState, draft: boolean,
/**
 * Its last commit.
 */
head: string, base: string,
/**
 * Those of its last commit.
 */
checks: Array<RemoteCheck>,
/**
 * Each reviewer's latest.
 */
reviews: Array<RemoteReview>,
/**
 * It conflicts with its base.
 */
conflicts: boolean, };

export type PullRequestText = { title: string, body: string, };

export type Query = { "type": "GetStatus" } & GetStatus | { "type": "ListProjects" } & ListProjects | { "type": "ListRuntimes" } & ListRuntimes | { "type": "ListModels" } & ListModels | { "type": "ListTrials" } & ListTrials | { "type": "GetSandbox" } & GetSandbox | { "type": "ListAgents" } & ListAgents | { "type": "ListTeams" } & ListTeams | { "type": "GetDependents" } & GetDependents | { "type": "ListSkills" } & ListSkills | { "type": "ListTasks" } & ListTasks | { "type": "CountTasks" } & CountTasks | { "type": "FindTask" } & FindTask | { "type": "GetTask" } & GetTask | { "type": "GetThread" } & GetThread | { "type": "GetRecipients" } & GetRecipients | { "type": "GetHistory" } & GetHistory | { "type": "GetReport" } & GetReport | { "type": "ListRuns" } & ListRuns | { "type": "GetRun" } & GetRun | { "type": "GetTimeline" } & GetTimeline | { "type": "GetTranscript" } & GetTranscript | { "type": "SearchTranscript" } & SearchTranscript | { "type": "Search" } & Search | { "type": "ListWakeups" } & ListWakeups | { "type": "ListAutomations" } & ListAutomations | { "type": "GetAutomation" } & GetAutomation | { "type": "ListFirings" } & ListFirings | { "type": "PreviewSchedule" } & PreviewSchedule | { "type": "GetInbox" } & GetInbox | { "type": "GetNews" } & GetNews | { "type": "ReadBacklog" } & ReadBacklog | { "type": "PreviewBatch" } & PreviewBatch | { "type": "ListGates" } & ListGates | { "type": "GetGate" } & GetGate | { "type": "ListGateRules" } & ListGateRules | { "type": "ListCheckpoints" } & ListCheckpoints | { "type": "GetChanges" } & GetChanges | { "type": "LookAtWork" } & LookAtWork | { "type": "GetDiffs" } & GetDiffs | { "type": "GetFile" } & GetFile | { "type": "PreviewRestore" } & PreviewRestore | { "type": "GetDiskUse" } & GetDiskUse | { "type": "SuggestCheck" } & SuggestCheck | { "type": "DraftPullRequest" } & DraftPullRequest | { "type": "ReadIssue" } & ReadIssue | { "type": "ListIssues" } & ListIssues | { "type": "ListSettings" } & ListSettings | { "type": "GetUsage" } & GetUsage | { "type": "GetUsageOverTime" } & GetUsageOverTime | { "type": "ListPrices" } & ListPrices;

/**
 * Tells the window which reply each request has.
 */
export type QueryReplies = { GetStatus: Status, ListProjects: Array<Project>, ListRuntimes: Array<Runtime>, ListModels: Array<Model>, ListTrials: Array<Trial>, GetSandbox: SandboxStatus, ListAgents: Array<Agent>, ListTeams: Array<Team>, GetDependents: Dependents, ListSkills: Array<Skill>, ListTasks: Array<Task>, CountTasks: { [key in TaskStatus]?: number }, FindTask: Task, GetTask: TaskDetail, GetThread: Array<Post>, GetRecipients: Array<string>, GetHistory: Array<HistoryEvent>, GetReport: Report, ListRuns: Array<Run>, GetRun: Run, GetTimeline: Timeline, GetTranscript: Array<Event>, SearchTranscript: Matches, Search: SearchResults, ListWakeups: Array<Wakeup>, ListAutomations: Array<Automation>, GetAutomation: Automation, ListFirings: Array<Firing>, PreviewSchedule: SchedulePreview, GetInbox: Array<InboxItem>, GetNews: News, ReadBacklog: Backlog, PreviewBatch: BatchPreview, ListGates: Array<Gate>, GetGate: Gate, ListGateRules: Array<GateRule>, ListCheckpoints: Array<Checkpoint>, GetChanges: Changes, LookAtWork: null, GetDiffs: Array<FileDiff>, GetFile: FileContent, PreviewRestore: RestorePreview, GetDiskUse: DiskUse, SuggestCheck: string | null, DraftPullRequest: PullRequestText, ReadIssue: Issue | null, ListIssues: Array<Issue>, ListSettings: Array<Setting>, GetUsage: Usage, GetUsageOverTime: UsageOverTime, ListPrices: Array<Price>, };

/**
 * Raises the cap that has paused a task, and resumes it.
 */
export type RaiseCap = { task: TaskId,
/**
 * Left out, it is the one that the task's next action suggests.
 */
value?: string, };

/**
 * US dollars per million tokens.
 */
export type Rates = { input: number, output: number, cache_read: number, cache_write: number, };

/**
 * Reads a list in Markdown. A cycle or an unknown name is refused with its line.
 */
export type ReadBacklog = { text: string, };

/**
 * The reply is null, and nothing is asked of GitHub, unless the whole text is the address of an issue.
 */
export type ReadIssue = { text: string,
/**
 * A project's name or a folder, to try before the other projects. A folder need not be a project yet.
 */
near?: string, };

export type Reason = Cause | FailureReason;

/**
 * What a restore does about a branch, a tag or a stash entry that has lost its commit.
 */
export type RefOutcome = "recreated" | "put_back" | "copied" | "left";

export type RemoteCheck = { name: string, state: CheckState, url: string | null, };

export type RemoteReview = { author: string, state: ReviewState, };

export type Removal = { "kind": "removed" } | { "kind": "kept", unsaved: Array<LeftPath>, };

/**
 * Its tasks stay.
 */
export type RemoveAutomation = { automation: string, };

export type RemoveGateRule = { rule: number, };

/**
 * Forgets a project and archives its tasks. The folder is not touched.
 */
export type RemoveProject = { project: string, };

export type RemoveRuntime = { runtime: string,
/**
 * The runtime that its agents move to.
 */
replacement?: string, };

export type RemoveSkill = { skill: string, };

export type RemoveTeam = { team: string,
/**
 * The agent or team that takes its open tasks and its automations. With none, the tasks have no assignee.
 */
replacement?: string, };

export type RemoveWakeup = { wakeup: number, };

export type Report = { task: TaskDetail, runs: Array<Run>, history: Array<HistoryEvent>,
/**
 * The last thing an agent posted.
 */
result: string | null, batch: BatchReport | null, };

export type Request = { "command": Command } | { "query": Query };

/**
 * Runs a failed or cancelled run again.
 */
export type Rerun = { run: string,
/**
 * In a new session, and a new folder if Drover made the last one.
 */
fresh: boolean, };

/**
 * Refused while a run holds the folder. It reopens a closed task whose folder Drover made.
 */
export type RestoreCheckpoint = { checkpoint: string, };

/**
 * What a restore will do, or did.
 */
export type RestorePreview = { write: Array<string>, delete: Array<string>, left: Array<LeftPath>, refs: Array<RestoredRef>,
/**
 * The git folders that get back lost commits or files of their own.
 */
repaired: Array<string>, };

export type Restored = {
/**
 * The checkpoint that undoes it.
 */
undo: string, write: Array<string>, delete: Array<string>, left: Array<LeftPath>, refs: Array<RestoredRef>,
/**
 * The git folders that get back lost commits or files of their own.
 */
repaired: Array<string>, };

export type RestoredRef = {
/**
 * Its git folder.
 */
repository: string,
/**
 * In full, such as `refs/heads/main`. Every stash entry is `refs/stash`.
 */
name: string,
/**
 * What it pointed at when the checkpoint was taken.
 */
commit: string, outcome: RefOutcome,
/**
 * The full name of a branch or tag that the restore adds.
 */
kept_as: string | null,
/**
 * All of this as a sentence.
 */
message: string, };

export type ResumeTask = { task: TaskId, };

export type ReviewAction = "commit" | "merge" | "pr" | "discard";

export type ReviewState = "approved" | "changes_requested" | "commented";

/**
 * Why an action waits for the user.
 */
export type Risk = "push" | "publish" | "deploy" | "remote_change" | "history" | "ignored_files" | "database" | "outside_folder" | "privileges" | "download_into_shell" | "not_understood" | "user_rule" | "cli_rule" | "strict" | "requested";

export type RuleEffect = "ask" | "allow";

export type Run = { id: RunId, task: TaskId, agent: string, runtime: string, trigger: Trigger, state: RunState,
/**
 * It has been told to end, and its processes are not gone yet.
 */
stopping: boolean,
/**
 * It is waiting at a gate.
 */
gated: boolean,
/**
 * It has not started, and will not while its task is paused, at a cap or in error.
 */
paused: boolean,
/**
 * What clients offer for it.
 */
actions: Array<RunAction>, attempt: number,
/**
 * The run that it retries or reruns.
 */
follows: RunId | null,
/**
 * The agent whose provider was held, and whose run this would have been.
 */
stands_in_for: string | null,
/**
 * It is an audit, or a retry of one.
 */
audit: boolean, failure_reason: FailureReason | null,
/**
 * The failure in the CLI's own words, or in Drover's if the CLI said nothing.
 */
error: string | null,
/**
 * The failure's name for people, such as "Not signed in".
 */
failure_title: string | null, advice: string | null, cancelled_by: Canceller | null,
/**
 * The task whose run holds the folder that this one waits for.
 */
held_by: TaskId | null, workdir: string | null,
/**
 * Whether it had the sandbox. Null unless it has started.
 */
sandbox: boolean | null,
/**
 * Between its two checkpoints. Null until it is final, and if either is missing.
 */
files_changed: number | null, session: string | null, tokens: Tokens, models: Array<ModelUsage>,
/**
 * The length of its transcript.
 */
events: number, created_at: Time,
/**
 * When a deferred run is due.
 */
start_at: Time | null, started_at: Time | null, finished_at: Time | null,
/**
 * Working time, without sleep or time at a gate. While it runs, as of its last output.
 */
working_ms: number, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

/**
 * Something that the user may do to a run as it now stands.
 */
export type RunAction = "stop" | "rerun";

/**
 * Fires it now, even if it is paused.
 */
export type RunAutomation = { automation: string, };

/**
 * A random UUID. Time-ordered ones would share their first characters, which people type as prefixes.
 */
export type RunId = string;

export type RunState = "deferred" | "queued" | "waiting_local_directory" | "dispatched" | "running" | "completed" | "failed" | "cancelled";

/**
 * Turns the sandbox off for all tasks, and resumes this one, which waits because the sandbox cannot work.
 */
export type RunWithoutSandbox = { task: TaskId, };

export type Runtime = { name: string, title: string, kind: RuntimeKind,
/**
 * Set for a known ACP agent that Drover has found by itself.
 */
proof: Proof | null, enabled: boolean,
/**
 * Turned on, and its executable is there.
 */
online: boolean,
/**
 * Where its executable was found.
 */
path: string | null,
/**
 * The executable the user named, in place of the one on the PATH.
 */
path_override: string | null,
/**
 * The arguments that start an ACP agent.
 */
args: Array<string>,
/**
 * Its version and sign-in are being read.
 */
probing: boolean, install_command: string | null, sign_in_command: string | null, checked_at: Time | null, version: string | null, sign_in: SignIn, billing: Billing,
/**
 * Where the credential comes from, such as `ANTHROPIC_API_KEY`. Never its value.
 */
billing_source: string | null,
/**
 * Why it cannot work now.
 */
problem: Problem | null, };

/**
 * Which CLI a runtime is, and so how Drover talks to it.
 */
export type RuntimeKind = "claude" | "codex" | "gemini" | "opencode" | "copilot" | "acp" | "practice";

export type SandboxStatus = {
/**
 * The global setting. A project or a task may have its own.
 */
enabled: boolean,
/**
 * Why it cannot work on this machine, and the cure.
 */
problem: Problem | null, };

export type SavedAutomation = {
/**
 * The webhook's secret, if it has just been made. Only its hash is kept.
 */
secret: string | null, name: string, prompt: string,
/**
 * An agent or a team.
 */
assignee: string, project: string | null, mode: AutomationMode, model: string | null, effort: string | null, priority: Priority, settings: { [key in SettingKey]?: string }, attachments: Array<Attachment>, schedule: Schedule | null,
/**
 * The URL to POST to.
 */
webhook: string | null,
/**
 * A glob within the project.
 */
watch: string | null,
/**
 * A label on the issues of the project's repository.
 */
label: string | null, paused: PausedBy | null, next_at: Time | null,
/**
 * Which of its webhook, its file trigger and its label are at work.
 */
listening: Array<FiringSource>,
/**
 * Why one of them is not.
 */
problem: string | null,
/**
 * The latest firing that was not skipped.
 */
last: Firing | null, };

export type Schedule = { cron: string, zone: string,
/**
 * Such as "On weekdays at 09:00".
 */
words: string, };

export type SchedulePreview = { coming: Array<Time>, cron: string, zone: string,
/**
 * Such as "On weekdays at 09:00".
 */
words: string, };

export type Scope = { "kind": "global" } | { "kind": "project", project: string, } | { "kind": "task", task: TaskId, };

/**
 * Finds the places that hold all of the words, whatever their case and accents. A word of three letters or more also
 * finds those that start with it. Words in double quotes must stand together.
 */
export type Search = { text: string,
/**
 * Left out, it is 30.
 */
limit?: number, };

export type SearchResults = {
/**
 * A task whose id was typed comes first. Then come titles, instructions, posts and transcripts, each newest first.
 */
hits: Array<Hit>,
/**
 * There are more than it lists.
 */
more: boolean,
/**
 * Older text is still being indexed, so some hits may be missing.
 */
indexing: boolean, };

/**
 * Looks through a whole run, blind to letter case, accents and spacing.
 */
export type SearchTranscript = { run: string, text: string, };

/**
 * Sends the comments to the agent as one message.
 */
export type SendComments = { task: TaskId, comments: Array<LineComment>,
/**
 * About the work as a whole.
 */
note?: string,
/**
 * What the comments are about. It becomes the user's last review, as with `MarkReviewed`.
 */
reviewed?: Comparison, };

export type SendMessage = { task: TaskId, text: string,
/**
 * Left out, it is `now`.
 */
timing?: Timing, attachments?: Array<Attachment>, };

/**
 * Also prices the runs so far whose CLI gave no cost.
 */
export type SetPrice = { model: string,
/**
 * Null goes back to the bundled price.
 */
rates: Rates | null, };

export type SetSetting = { key: SettingKey,
/**
 * Null removes the value from this scope.
 */
value: string | null, scope: Scope, };

export type Setting = { key: SettingKey,
/**
 * In the form it is typed in: `4`, `off`.
 */
value: string,
/**
 * As `value`, for a task that runs as a loop.
 */
value_in_loop: string, default: string,
/**
 * What `value` would be if this scope did not set it.
 */
inherited: string, source: SettingSource, meaning: string,
/**
 * Every value it can take, if they are few.
 */
choices: Array<string>,
/**
 * It cannot differ by project or task.
 */
global_only: boolean, };

export type SettingKey = "default_agent" | "max_concurrent_runs" | "idle_timeout_min" | "agent_timeout_min" | "reconnect_grace_min" | "workspace" | "base_branch" | "setup_command" | "checkpoints" | "max_checkpoint_gb" | "min_free_gb" | "read_only" | "plan_first" | "until_done" | "check_command" | "audit_by_agent" | "max_spend_usd" | "max_item_spend_usd" | "daily_spend_usd" | "max_tokens" | "max_runtime_min" | "max_iterations" | "max_talk_turns" | "max_accept_checks" | "max_wait_min" | "max_window_percent" | "paid_overage" | "skip_while_active" | "close_unchanged" | "webhook_port" | "gate_mode" | "gate_hold_min" | "trust_repo_config" | "waived_guards" | "sandbox" | "sandbox_open" | "editor" | "notifications" | "notify_command" | "keep_awake" | "time_zone";

/**
 * Where a setting's value comes from. Later ones win.
 */
export type SettingSource = "default" | "global" | "project" | "task";

/**
 * Ends the runs, which are retried at the next start, and then the engine.
 */
export type Shutdown = Record<symbol, never>;

export type Side = "old" | "new";

export type SignIn = "unknown" | "signed_in" | "signed_out";

export type Skill = { name: string,
/**
 * As it was when the skill was added.
 */
description: string, source: SkillSource, agents: Array<string>, };

export type SkillSource = { "kind": "folder", path: string, } | { "kind": "git", url: string, reference: string | null, subfolder: string | null, };

export type SkipReason = "still_active" | "missed" | "repeat" | "paused" | "stranger";

/**
 * A stretch of a run's life.
 */
export type Span = { kind: SpanKind, cause: Cause,
/**
 * The cause in a few words.
 */
label: string, from: Time,
/**
 * Null while it lasts.
 */
to: Time | null, };

export type SpanKind = "queue" | "wait" | "work" | "gate";

/**
 * An estimate of cost. It is the figure that caps count.
 */
export type Spend = { cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

/**
 * Runs the current assignee.
 */
export type StartTask = { task: TaskId,
/**
 * In a new session, and a new folder if Drover made the last one.
 */
fresh: boolean, };

/**
 * Gives the practice agent a task in a scratch folder, unless it has an open one.
 */
export type StartTour = Record<symbol, never>;

export type Status = { engine: EngineStatus,
/**
 * The open tasks that are moving, or that stopped short of completing.
 */
tasks: Array<Task>, runs_working: number, runs_queued: number, runs_gated: number, spend_today: Spend,
/**
 * Those that are held or have a usage window.
 */
providers: Array<Provider>, };

export type StopAll = Record<symbol, never>;

export type StopRun = { run: string, };

/**
 * Ends its work now. The reply comes at once; the run is final when its processes are gone.
 */
export type StopTask = { task: TaskId, };

/**
 * The command that a project's files say runs its tests.
 */
export type SuggestCheck = { project: string, };

/**
 * Stops the task, and holds its folder for as long as the caller holds the task's takeover lock.
 */
export type TakeOver = { task: TaskId, };

export type Task = { id: TaskId, kind: TaskKind,
/**
 * The automation that made it.
 */
automation: string | null, title: string, project: string | null,
/**
 * An agent or a team.
 */
assignee: string | null, by_team: boolean,
/**
 * It runs as a loop.
 */
until_done: boolean,
/**
 * It is an Ask: its agents may change nothing.
 */
read_only: boolean,
/**
 * Its agents only read and propose, until the user accepts their plan.
 */
planning: boolean,
/**
 * The user has its session open in a terminal.
 */
taken_over: boolean, pull_request: string | null, pull_request_status: PullRequestStatus | null,
/**
 * The address of the issue that it is for.
 */
issue: string | null,
/**
 * It is the tour's, and its agent is a script.
 */
practice: boolean,
/**
 * Set on a sub-task, and on an item of a batch.
 */
parent: TaskId | null,
/**
 * Set on a batch.
 */
batch: BatchProgress | null,
/**
 * Its `parent` is a batch.
 */
is_item: boolean,
/**
 * The tasks that must land before it starts.
 */
after: Array<TaskId>, prospect: Prospect,
/**
 * About its work as it was last looked at. The strong ones come first.
 */
warnings: Array<Warning>, status: TaskStatus, priority: Priority,
/**
 * Overrides the agent's model.
 */
model: string | null,
/**
 * Overrides the agent's reasoning effort.
 */
effort: string | null,
/**
 * The first open item of its checklist.
 */
step: string | null,
/**
 * How many passes have started, not counting retries and audits.
 */
iteration: number, heartbeat_at: Time | null, activity: Activity,
/**
 * What clients offer for it.
 */
actions: Array<TaskAction>,
/**
 * Its work has completed, but the check on it failed.
 */
check_failed: boolean,
/**
 * Its work has completed, but its files have changed since its latest check or audit.
 */
evidence_outdated: boolean,
/**
 * Set while it is active and close to a cap.
 */
warning: string | null, archived: boolean, created_at: Time, updated_at: Time, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

/**
 * Something that the user may do to a task as it now stands.
 */
export type TaskAction = "start" | "resume" | "pause" | "stop" | "check" | "accept_plan" | "merge" | "duplicate" | "try_another" | "take_over" | "new_thread" | "add_wakeup" | "keep_as_task" | "archive" | "restore" | "delete";

export type TaskDetail = { body: string, attachments: Array<Attachment>,
/**
 * A message would reach an agent that is working, in the same run.
 */
steerable: boolean,
/**
 * Where its agents work, once that is known.
 */
folder: string | null, totals: Totals, plan: Array<PlanItem>,
/**
 * What the agent proposes to do, while that waits to be accepted.
 */
proposal: string | null,
/**
 * The other tries at the same work, oldest first.
 */
alternatives: Array<Task>,
/**
 * Those that are set. A sub-task shares its root task's spend, tokens and time.
 */
caps: Array<CapUse>,
/**
 * Oldest first.
 */
evidence: Array<Evidence>,
/**
 * For a batch, its items.
 */
sub_tasks: Array<Task>,
/**
 * The tasks that come after it, however indirectly, and that have not been dropped.
 */
dependants: Array<Task>, wakeups: Array<Wakeup>, id: TaskId, kind: TaskKind,
/**
 * The automation that made it.
 */
automation: string | null, title: string, project: string | null,
/**
 * An agent or a team.
 */
assignee: string | null, by_team: boolean,
/**
 * It runs as a loop.
 */
until_done: boolean,
/**
 * It is an Ask: its agents may change nothing.
 */
read_only: boolean,
/**
 * Its agents only read and propose, until the user accepts their plan.
 */
planning: boolean,
/**
 * The user has its session open in a terminal.
 */
taken_over: boolean, pull_request: string | null, pull_request_status: PullRequestStatus | null,
/**
 * The address of the issue that it is for.
 */
issue: string | null,
/**
 * It is the tour's, and its agent is a script.
 */
practice: boolean,
/**
 * Set on a sub-task, and on an item of a batch.
 */
parent: TaskId | null,
/**
 * Set on a batch.
 */
batch: BatchProgress | null,
/**
 * Its `parent` is a batch.
 */
is_item: boolean,
/**
 * The tasks that must land before it starts.
 */
after: Array<TaskId>, prospect: Prospect,
/**
 * About its work as it was last looked at. The strong ones come first.
 */
warnings: Array<Warning>, status: TaskStatus, priority: Priority,
/**
 * Overrides the agent's model.
 */
model: string | null,
/**
 * Overrides the agent's reasoning effort.
 */
effort: string | null,
/**
 * The first open item of its checklist.
 */
step: string | null,
/**
 * How many passes have started, not counting retries and audits.
 */
iteration: number, heartbeat_at: Time | null, activity: Activity,
/**
 * What clients offer for it.
 */
actions: Array<TaskAction>,
/**
 * Its work has completed, but the check on it failed.
 */
check_failed: boolean,
/**
 * Its work has completed, but its files have changed since its latest check or audit.
 */
evidence_outdated: boolean,
/**
 * Set while it is active and close to a cap.
 */
warning: string | null, archived: boolean, created_at: Time, updated_at: Time, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

/**
 * A task's number, written `T-12`.
 */
export type TaskId = string;

/**
 * Only a `task` is on the board.
 */
export type TaskKind = "task" | "chat" | "run_only" | "trial";

/**
 * The task's column on the board.
 */
export type TaskStatus = "backlog" | "todo" | "in_progress" | "in_review" | "blocked" | "done" | "cancelled";

export type Team = { name: string,
/**
 * The first is the leader.
 */
members: Array<Member>, };

/**
 * Runs `notify_command` with a test notification. The reply comes when it has ended.
 */
export type TestNotifyCommand = Record<symbol, never>;

/**
 * A wall-clock time: Unix milliseconds in the database, RFC 3339 in JSON.
 */
export type Time = string;

export type Timeline = {
/**
 * Oldest first.
 */
runs: Array<TimelineRun>, total: Totals, by_agent: Array<UsageRow>, by_model: Array<UsageRow>, failed: number, cancelled: number, };

export type TimelineRun = {
/**
 * In order. A parked gate's comes after the run's end.
 */
spans: Array<Span>, id: RunId, task: TaskId, agent: string, runtime: string, trigger: Trigger, state: RunState,
/**
 * It has been told to end, and its processes are not gone yet.
 */
stopping: boolean,
/**
 * It is waiting at a gate.
 */
gated: boolean,
/**
 * It has not started, and will not while its task is paused, at a cap or in error.
 */
paused: boolean,
/**
 * What clients offer for it.
 */
actions: Array<RunAction>, attempt: number,
/**
 * The run that it retries or reruns.
 */
follows: RunId | null,
/**
 * The agent whose provider was held, and whose run this would have been.
 */
stands_in_for: string | null,
/**
 * It is an audit, or a retry of one.
 */
audit: boolean, failure_reason: FailureReason | null,
/**
 * The failure in the CLI's own words, or in Drover's if the CLI said nothing.
 */
error: string | null,
/**
 * The failure's name for people, such as "Not signed in".
 */
failure_title: string | null, advice: string | null, cancelled_by: Canceller | null,
/**
 * The task whose run holds the folder that this one waits for.
 */
held_by: TaskId | null, workdir: string | null,
/**
 * Whether it had the sandbox. Null unless it has started.
 */
sandbox: boolean | null,
/**
 * Between its two checkpoints. Null until it is final, and if either is missing.
 */
files_changed: number | null, session: string | null, tokens: Tokens, models: Array<ModelUsage>,
/**
 * The length of its transcript.
 */
events: number, created_at: Time,
/**
 * When a deferred run is due.
 */
start_at: Time | null, started_at: Time | null, finished_at: Time | null,
/**
 * Working time, without sleep or time at a gate. While it runs, as of its last output.
 */
working_ms: number, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

/**
 * When a message reaches an agent that is working.
 */
export type Timing = "now" | "after_run" | "interrupt";

/**
 * Disjoint counts: `input` holds no cached tokens.
 */
export type Tokens = { input: number, output: number, cache_read: number, cache_write: number, };

export type ToolKind = "command" | "edit" | "read" | "search" | "fetch" | "other";

export type Totals = { tokens: Tokens, runs: number, working_ms: number, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

export type Trial = { runtime: string,
/**
 * It is deleted when the trial ends.
 */
task: TaskId, state: TrialState,
/**
 * One for each step, once it has ended.
 */
findings: Array<TrialFinding>,
/**
 * What cut it short.
 */
problem: Problem | null,
/**
 * The sandbox was on.
 */
sandbox: boolean, started_at: Time, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

export type TrialFinding = { step: TrialStep,
/**
 * The step in words, such as "Runs a command".
 */
label: string, worked: boolean,
/**
 * Why it did not work.
 */
cause: string | null, };

export type TrialState = "running" | "passed" | "failed";

/**
 * What a trial tries, in order.
 */
export type TrialStep = "command" | "gate" | "tool" | "resume";

export type Trigger = "assignment" | "mention" | "message" | "automation" | "wakeup" | "pull_request" | "retry" | "rerun" | "loop" | "audit" | "check";

/**
 * Starts a trial, unless the runtime has one under way. It spends money, so a client asks the user first.
 */
export type TryRuntime = { runtime: string, };

/**
 * Gives a copy of a task to another agent or model, in a folder of its own that starts where the task did.
 */
export type TryTask = { task: TaskId, assignee: Assignee, model?: string, effort?: string, };

export type Usage = { by: UsageGroup, rows: Array<UsageRow>, total: Totals,
/**
 * The commonest first.
 */
failures: Array<FailureCount>, };

export type UsageGroup = "agent" | "model" | "project" | "day";

export type UsageOverTime = { period: Period,
/**
 * One for every period up to now, oldest first.
 */
points: Array<UsagePoint>, };

export type UsagePoint = { start: Time, rows: Array<UsageRow>, };

export type UsageRow = {
/**
 * The agent, model, project or local date.
 */
key: string, tokens: Tokens, runs: number, working_ms: number, cost_usd: number,
/**
 * Some usage was not reported, so the true figure may be higher.
 */
cost_at_least: boolean,
/**
 * Some of it is for a model with no price, counted as the dearest mainstream model of its CLI.
 */
cost_guessed: boolean, };

export type UsageWindow = {
/**
 * For people, such as "5 h" or "week".
 */
name: string, used_percent: number, resets_at: Time | null,
/**
 * Set if it counts only some models, whose names all contain this.
 */
models: string | null, };

/**
 * Agrees to do without the protection that kept the task from starting, in its project from now on, and
 * starts it.
 */
export type WaiveGuard = { task: TaskId, };

export type Wakeup = { id: number, task: TaskId, condition: Condition,
/**
 * Such as "when T-3 is done".
 */
words: string,
/**
 * What the agent is told when it fires.
 */
note: string,
/**
 * The agent that set it.
 */
agent: string | null, times_left: number,
/**
 * How its command last failed, which is where a mistyped one shows.
 */
last_try: string | null,
/**
 * Set if it goes by the clock.
 */
next_at: Time | null, expires_at: Time, };

export type Warning = { code: WarningCode,
/**
 * An item of a batch does not land with it until the user accepts it.
 */
strong: boolean,
/**
 * As the diff names it. Null if it is about the work as a whole.
 */
file: string | null,
/**
 * In the new file. For something that was removed, it is the line that it had in the old one.
 */
line: number | null,
/**
 * One sentence. It never holds a secret.
 */
message: string, };

/**
 * The strong ones come first.
 */
export type WarningCode = "secret_added" | "check_changed" | "test_removed" | "test_skipped" | "old_tests_fail" | "ignored_changed" | "assertion_lost" | "error_silenced" | "dependency_added" | "no_change" | "no_check";
