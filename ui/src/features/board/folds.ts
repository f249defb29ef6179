import type { TaskStatus } from "../../api/generated";
import { savedText, useStore } from "../../lib/store";
import { STATUSES } from "../tasks/badges";

export const COLUMNS = Object.keys(STATUSES) as TaskStatus[];

/** The folded columns, each followed by a comma. */
const folds = savedText("board-folds");

export function useOpenColumns(): TaskStatus[] {
  const folded = (useStore(folds) || "backlog,cancelled,").split(",");
  return COLUMNS.filter((status) => !folded.includes(status));
}

export function toggleFold(open: TaskStatus[], toggled: TaskStatus): void {
  folds.set(`${COLUMNS.filter((status) => open.includes(status) === (status === toggled)).join()},`);
}
