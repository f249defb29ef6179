import { Info } from "lucide-react";
import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { count } from "../../lib/format";
import { isWritten, useDrafts } from "./drafts";

/** Says that the work is about to land with comments on it that the agent has not had. */
export function UnsentNote({ task }: { task: TaskId }): ReactNode {
  const unsent = useDrafts(task).filter(isWritten).length;
  if (unsent === 0) return null;
  return (
    <p className="row">
      <Info data-tone="warning" />
      You have not sent {count(unsent, "comment")} on this work.
    </p>
  );
}
