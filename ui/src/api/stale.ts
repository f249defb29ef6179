import type { Change } from "./generated";
import type { QueryType } from "./host";

/** The changes that can alter each reply. A new query does not compile until it is listed. */
const SOURCES: Record<QueryType, Change["kind"][]> = {
  GetStatus: ["task", "settings", "runtimes", "agents"],
  GetDependents: ["task", "agents", "runtimes", "automations"],
  ListTeams: ["agents"],
  ListSkills: ["agents"],
  GetRecipients: ["task", "agents"],
  ListProjects: ["projects", "task"],
  ListRuntimes: ["runtimes"],
  ListTrials: ["runtimes"],
  GetSandbox: ["runtimes", "settings"],
  ListAgents: ["agents", "settings"],
  ListTasks: ["task", "projects", "agents"],
  CountTasks: ["task", "projects", "agents"],
  FindTask: ["task", "projects", "agents", "settings", "automations"],
  GetTask: ["task", "projects", "agents", "settings", "automations"],
  GetThread: ["task", "agents"],
  GetHistory: ["task"],
  GetReport: ["task", "agents", "settings"],
  GetNews: ["task"],
  ReadBacklog: [],
  ReadIssue: [],
  ListIssues: [],
  PreviewBatch: ["settings"],
  ListRuns: ["task", "agents", "settings"],
  GetRun: ["task", "agents", "settings"],
  GetTimeline: ["task", "agents", "settings"],
  GetTranscript: [],
  SearchTranscript: [],
  Search: [],
  ListModels: [],
  GetFile: [],
  SuggestCheck: [],
  ListWakeups: ["task", "agents"],
  ListAutomations: ["automations", "task", "projects", "agents", "settings"],
  GetAutomation: ["automations", "task", "projects", "agents", "settings"],
  ListFirings: ["automations", "task", "settings"],
  PreviewSchedule: [],
  GetInbox: ["task", "projects", "agents", "settings", "automations"],
  ListGates: ["task", "agents"],
  GetGate: ["task", "agents"],
  ListGateRules: ["settings", "projects"],
  ListCheckpoints: ["task"],
  GetChanges: ["task"],
  DraftPullRequest: ["task"],
  LookAtWork: [],
  GetDiffs: [],
  PreviewRestore: [],
  GetDiskUse: ["settings"],
  ListSettings: ["settings", "agents"],
  GetUsage: ["task", "settings", "agents", "projects"],
  GetUsageOverTime: ["task", "settings", "agents", "projects"],
  ListPrices: ["settings"],
};

export function isStale(type: QueryType, args: { task?: string }, change: Change): boolean {
  if (change.kind === "everything") return true;
  if (change.kind === "task" && args.task !== undefined && args.task !== change.task) return false;
  return SOURCES[type].includes(change.kind);
}
