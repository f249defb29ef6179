import type { Condition, TaskStatus } from "../../api/generated";
import { invalid } from "../../api/problem";
import { parseSpan, startTime } from "../new-task/when";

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

export function condition({ kind, at, every, task, status, command }: Typed, now: Date): Condition {
  switch (kind) {
    case "at":
      return { kind, at: startTime(at, now).toISOString() };
    case "every": {
      const every_ms = parseSpan(every.replace(/^\s*every\s/i, ""));
      if (every_ms) return { kind, every_ms };
      throw invalid(
        every.trim() ? `“${every.trim()}” is not an interval.` : "The interval is empty.",
        `Write it like ${INTERVAL_EXAMPLES}.`,
      );
    }
    case "status":
      if (task) return { kind, task, status };
      throw invalid("There is no task to wait for.", "Choose one, or another condition.");
    case "sub_tasks":
      return { kind };
    case "command":
      return { kind, command };
  }
}
