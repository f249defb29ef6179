import { useEffect } from "react";
import type { TaskId } from "../../api/generated";
import { lookAtWork, reloadChanges } from "../../api/handEdits";

/** Looks for edits to the open task's files when its page opens, and whenever the user comes back to the window. */
export function useHandEdits(task: TaskId): void {
  useEffect(() => {
    const onFocus = (): void => {
      void lookAtWork(task);
      void reloadChanges(task);
    };
    void lookAtWork(task);
    window.addEventListener("focus", onFocus);
    return () => window.removeEventListener("focus", onFocus);
  }, [task]);
}
