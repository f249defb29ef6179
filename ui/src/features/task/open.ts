import { Code, FolderOpen, Terminal } from "lucide-react";
import type { Run, Task, TaskId } from "../../api/generated";
import { openTaskFolder, type Tool } from "../../api/host";
import type { Command } from "../../app/commands";
import { attempt } from "../../app/Toast";

/** `name` is also the item's name in the native menu bar. */
type OpenAction = Command & { name: Tool };

const TOOLS: Omit<OpenAction, "onSelect">[] = [
  { name: "editor", label: "Open in editor", icon: Code, also: "folder code ide" },
  { name: "terminal", label: "Open in terminal", icon: Terminal, also: "folder shell console" },
  {
    name: "file_manager",
    label: "Show in file manager",
    icon: FolderOpen,
    also: "open folder finder explorer",
  },
];

/** The ways to open a task's folder. One with no project has no folder until a run has started. */
export function openActions({ id, project }: Task, runs: Run[]): OpenAction[] {
  if (!project && !runs.some((run) => run.started_at)) return [];
  return TOOLS.map((tool) => ({
    ...tool,
    shortcut: tool.name,
    onSelect: () => attempt(() => openTaskFolder(id, tool.name)),
  }));
}

/** `path` is as the task's diff gives it. */
export function openFile(task: TaskId, path: string, line?: number): void {
  attempt(() => openTaskFolder(task, "editor", { path, line }));
}
