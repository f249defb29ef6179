import type { Changes, Run, TaskDetail, TaskId } from "../../api/generated";
import { useRead } from "../../api/read";

/** One try at a task. Its `changes` take longer to read than the rest. */
export type Try = { task: TaskDetail; runs: Run[]; changes: Changes | undefined };

export function useTry(id: TaskId): [Try | undefined, problem: unknown] {
  const task = useRead("GetTask", { task: id });
  const runs = useRead("ListRuns", { task: id });
  const changes = useRead("GetChanges", { task: id }, { fresh: true });
  return [
    task.data && runs.data && { task: task.data, runs: runs.data, changes: changes.data },
    task.error ?? runs.error ?? changes.error,
  ];
}
