import type { Condition, TaskStatus } from "../../api/generated";
import { parseInterval } from "../../api/host";
import { invalid } from "../../api/problem";
import { startTime } from "../new-task/when";

/** Every kind's fields, as typed, so that trying another kind loses nothing. */
export type Typed = {
  kind: Condition["kind"];
  at: string;
  every: string;
  task: string;
  status: TaskStatus;
  command: string;
};

export const INTERVAL_EXAMPLES = "10 min, 2 h or 1 day";

export async function condition({ kind, at, every, task, status, command }: Typed): Promise<Condition> {
  switch (kind) {
    case "at":
      return { kind, at: await startTime(at) };
    case "every":
      return { kind, every_ms: await parseInterval(every) };
    case "status":
      if (task) return { kind, task, status };
      throw invalid("There is no task to wait for.", "Choose one, or another condition.");
    case "sub_tasks":
      return { kind };
    case "command":
      return { kind, command };
  }
}
