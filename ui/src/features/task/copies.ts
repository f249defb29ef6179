import { Copy, GitFork } from "lucide-react";
import type { Task, TaskId } from "../../api/generated";
import { command } from "../../api/host";
import type { Command } from "../../app/commands";
import { go, route } from "../../app/route";
import { announce, attempt } from "../../app/Toast";
import { createStore, type Store } from "../../lib/store";

/** The task whose page is to show the dialog for another try. */
export const tryDialog: Store<TaskId | null> = createStore<TaskId | null>(null);

async function duplicate(task: TaskId): Promise<void> {
  const copy = await command("DuplicateTask", { task });
  go({ view: "task", task: copy.id });
  announce(`${copy.id} is a copy of ${task}, in the backlog.`);
}

function askForTry(task: TaskId): void {
  const at = route.get();
  if (at.view !== "task" || at.task !== task) go({ view: "task", task });
  tryDialog.set(task);
}

/** The ways to make another task from this one. */
export function copies({ id, actions }: Task): (Command | false)[] {
  return [
    actions.includes("try_another") && {
      label: "Try with another agent…",
      icon: GitFork,
      also: "model effort retry again",
      onSelect: () => askForTry(id),
    },
    actions.includes("duplicate") && {
      label: "Duplicate",
      icon: Copy,
      also: "copy clone",
      onSelect: () => attempt(() => duplicate(id)),
    },
  ];
}
