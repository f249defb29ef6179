// A list of tasks on the fake host, for tests of the list and the board.

import { screen } from "@testing-library/react";
import type { CountTasks, QueryReplies, Task, TaskId } from "../api/generated";
import { anAgent } from "./builders";
import { host } from "./host";

type TaskList = {
  /** Changes a task, and announces it as the engine does. */
  edit: (id: TaskId, fields: Partial<Task>) => Task;
  remove: (id: TaskId) => void;
};

/** Answers the reads of `initial`, in its order. */
export function serveTasks(initial: Task[]): TaskList {
  let tasks = initial;
  const find = (id: TaskId): Task => tasks.find((task) => task.id === id) as Task;
  const matching = ({ statuses, archived = false, search = "" }: CountTasks): Task[] =>
    tasks.filter(
      (task) =>
        task.archived === archived &&
        (statuses?.includes(task.status) ?? true) &&
        task.title.includes(search),
    );
  const edit: TaskList["edit"] = (id, fields) => {
    tasks = tasks.map((task) => (task.id === id ? { ...task, ...fields } : task));
    void host.announce({ kind: "task", task: id });
    return find(id);
  };
  host.answer({
    ListAgents: [anAgent(), anAgent({ name: "codex" })],
    ListTeams: [],
    ListRuns: [],
    FindTask: ({ task }) => find(task),
    ListTasks: ({ offset = 0, limit = tasks.length, ...filter }) =>
      matching(filter).slice(offset, offset + limit),
    CountTasks: (filter) => {
      const counts: QueryReplies["CountTasks"] = {};
      for (const { status } of matching(filter)) counts[status] = (counts[status] ?? 0) + 1;
      return counts;
    },
    EditTask: ({ task, archived = false }) => edit(task, { archived }),
  });
  return {
    edit,
    remove: (id) => {
      tasks = tasks.filter((task) => task.id !== id);
      void host.announce({ kind: "task", task: id });
    },
  };
}

/** A task's row or card. */
export function findRow(id: TaskId): Promise<HTMLElement> {
  return screen
    .findByText(id, { selector: "[data-row] *" })
    .then((part) => part.closest("button") as HTMLElement);
}
