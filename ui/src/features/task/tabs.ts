// Which tab of a task's page is open, and the keys and commands that lead to the others.

import { ClipboardList, FileDiff, Layers, MessageSquare, ScrollText } from "lucide-react";
import type { Run, RunId, TaskDetail, TaskId } from "../../api/generated";
import type { Command } from "../../app/commands";
import { go } from "../../app/route";
import { isWorking } from "../runs/badges";

type Tab = "report" | "plan" | "thread" | "transcript" | "changes";

/** What the route asks for. With none of these, the task's first tab is open. */
export type TabRequest = { openRun: RunId | undefined; changes: boolean; thread: boolean };

export type Tabs = {
  current: Tab;
  /** The tab that the task opens on. */
  first: Tab;
  /** The run whose transcript is open. */
  openRun: Run | undefined;
  /** The run that the Transcript tab leads to. */
  latestRun: Run | undefined;
  hasChanges: boolean;
  showFirst: () => void;
  showThread: () => void;
  showTranscript: () => void;
  showChanges: () => void;
};

export function tabsOf(id: TaskId, task: TaskDetail | undefined, runs: Run[], request: TabRequest): Tabs {
  const openRun = runs.find((run) => run.id === request.openRun);
  const latestRun = runs.findLast(isWorking) ?? runs.findLast((run) => run.started_at) ?? runs.at(-1);
  const first = task?.batch ? "report" : task?.proposal ? "plan" : "thread";
  const show = (run?: RunId): void => go({ view: "task", task: id, run, thread: !run });
  return {
    current: request.changes ? "changes" : openRun ? "transcript" : request.thread ? "thread" : first,
    first,
    openRun,
    latestRun,
    hasChanges: !!task?.batch || !!latestRun,
    showFirst: () => go({ view: "task", task: id }),
    showThread: () => show(),
    showTranscript: () => show(latestRun?.id),
    showChanges: () => go({ view: "task", task: id, changes: true }),
  };
}

/** Lists the palette's ways to the tabs that are not open. */
export function tabCommands(tabs: Tabs): (Command | false)[] {
  const { current, first } = tabs;
  return [
    first === "report" &&
      current !== "report" && { label: "Show the report", icon: Layers, onSelect: tabs.showFirst },
    first === "plan" &&
      current !== "plan" && {
        label: "Show the plan",
        icon: ClipboardList,
        also: "accept amend",
        onSelect: tabs.showFirst,
      },
    current !== "thread" && { label: "Show the thread", icon: MessageSquare, onSelect: tabs.showThread },
    tabs.hasChanges &&
      current !== "changes" && {
        label: "Show the changes",
        icon: FileDiff,
        shortcut: "changes",
        also: "diff review merge commit",
        onSelect: tabs.showChanges,
      },
    !!tabs.latestRun &&
      current !== "transcript" && {
        label: "Show the transcript",
        icon: ScrollText,
        shortcut: "transcript",
        also: "logs",
        onSelect: tabs.showTranscript,
      },
  ];
}
