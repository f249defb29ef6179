import { useEffect, useRef } from "react";
import { type Action, useAction } from "../../api/action";
import type { TaskId } from "../../api/generated";
import { reloadChanges } from "../../api/handEdits";
import { query } from "../../api/host";
import { announceProblem } from "../../app/Toast";
import { createStore, useStore } from "../../lib/store";

/** For each task with work under way, the last event before it began. A dialog that is reopened finds it here. */
const underWay = createStore<Partial<Record<TaskId, number>>>({});

/** `after` is set while the work goes on, whose steps are the history's events past that id. */
export type Landing = Action & { after: number | undefined };

/** Carries out a merge or a pull request, which can take minutes and goes on if its dialog is closed. */
export function useLanding(task: TaskId): Landing {
  const action = useAction();
  const after = useStore(underWay)[task];
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  const follow = async (work: () => Promise<unknown>): Promise<void> => {
    const history = await query("GetHistory", { task });
    underWay.set({ ...underWay.get(), [task]: history.at(-1)?.id ?? 0 });
    try {
      await work();
    } catch (problem) {
      // The cause may be that the files have changed.
      void reloadChanges(task);
      if (!isOpen.current) announceProblem(problem);
      throw problem;
    } finally {
      underWay.set({ ...underWay.get(), [task]: undefined });
    }
  };
  return {
    ...action,
    after,
    pending: action.pending || after !== undefined,
    run: (work) => {
      if (after === undefined) action.run(() => follow(work));
    },
  };
}
