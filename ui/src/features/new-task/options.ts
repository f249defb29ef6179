import type { Priority, SettingKey, TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { useDraft } from "../../lib/draft";
import type { Chosen } from "../loops/LoopOptions";
import { useUsualProject } from "./defaults";

export type Start = "now" | "later" | "backlog";
export type Access = "work" | "plan" | "ask";

/** What is left out follows the project's settings. */
export type Options = {
  project?: string;
  agent?: string | null;
  model?: string;
  effort?: string;
  access?: Access;
  workspace?: string;
  settings?: Chosen;
  start?: Start;
  when?: string;
  priority?: Priority;
  after?: TaskId[];
};

/** Those under More are left out, so that a task without the sandbox does not make the next one so. */
const LASTING_SETTINGS: SettingKey[] = ["until_done", "check_command", "max_spend_usd", "max_iterations"];

/** The options that say how the user works in a project, as opposed to those about one task. */
function lasting({ agent, model, effort, access, workspace, settings = {}, start }: Options): Options {
  const kept = LASTING_SETTINGS.filter((key) => settings[key]).map((key) => [key, settings[key]]);
  return {
    agent,
    model: model || undefined,
    effort: effort || undefined,
    access,
    workspace,
    settings: kept.length > 0 ? Object.fromEntries(kept) : undefined,
    start: start === "backlog" ? start : undefined,
  };
}

type TaskOptions = {
  options: Options;
  choose: (options: Options) => void;
  /** Something other than the project has been chosen, now or for the last task. */
  hasChoices: boolean;
  /** Drops what was chosen for this draft. */
  discard: () => void;
  /** Drops what is remembered as well. */
  reset: () => void;
  /** Ends the draft, and keeps its lasting options for the project's next task. */
  remember: () => void;
};

/** The project that is chosen for the task being written. `listed` is the project in view. */
export function useChosenProject(listed: string | undefined): string {
  const chosen = useDraft<Options>("new-task", {}).value.project;
  const usual = useUsualProject();
  const projects = useRead("ListProjects", {}).data;
  const isGone = !!chosen && projects?.every(({ name }) => name !== chosen);
  return (isGone ? undefined : chosen) ?? listed ?? usual;
}

/** The options of the task being written, over those of the last task in its project. */
export function useTaskOptions(project: string, isForIssue: boolean): TaskOptions {
  const draft = useDraft<Options>("new-task", {});
  const last = useDraft<Options>(`last-task:${project}`, {});
  const options = useAssignable({ ...last.value, ...draft.value });
  // An issue's pull request needs a branch, so its task works in place only if that is chosen for it.
  const isOnlyRemembered = isForIssue && options.workspace === "in_place" && !draft.value.workspace;
  return {
    options: isOnlyRemembered ? { ...options, workspace: undefined } : options,
    choose: draft.edit,
    hasChoices: Object.keys(options).some((name) => name !== "project"),
    discard: draft.clear,
    reset: () => {
      last.clear();
      draft.clear();
      draft.edit({ project: draft.value.project });
    },
    remember: () => {
      last.edit(lasting(options));
      draft.clear();
    },
  };
}

/** Leaves out an assignee that has since been archived or removed, and the model that was chosen for it. */
function useAssignable(options: Options): Options {
  const agents = useRead("ListAgents", {}).data?.filter(({ archived }) => !archived);
  const teams = useRead("ListTeams", {}).data;
  const { agent, model: _model, effort: _effort, ...rest } = options;
  const isGone = agent && agents && teams && ![...agents, ...teams].some(({ name }) => name === agent);
  return isGone ? rest : options;
}
