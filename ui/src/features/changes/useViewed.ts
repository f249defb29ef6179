import { useCallback, useMemo, useRef, useState } from "react";
import type { ChangedFile, TaskId } from "../../api/generated";
import { reloadChanges } from "../../api/handEdits";
import { command } from "../../api/host";
import { announceProblem } from "../../app/Toast";

type Marks = ReadonlyMap<string, { version: string; viewed: boolean }>;

const NO_MARKS: Marks = new Map();

export type MarkViewed = (files: ChangedFile[], viewed: boolean) => void;

/** Gives the files with their Viewed marks, and the way to set them. A mark shows before the engine has it. */
export function useViewed(task: TaskId, files: ChangedFile[]): [ChangedFile[], MarkViewed] {
  const [unconfirmed, setUnconfirmed] = useState(NO_MARKS);
  const latest = useRef(NO_MARKS);
  const queue = useRef<Promise<unknown>>(Promise.resolve());

  const mark = useCallback<MarkViewed>(
    (some, viewed) => {
      const marks = new Map(latest.current);
      for (const { path, version } of some) marks.set(path, { version, viewed });
      latest.current = marks;
      setUnconfirmed(marks);
      // In order, so that marking and unmarking a file cannot swap.
      const versions = some.map(({ path, version }) => ({ path, version }));
      queue.current = queue.current
        .then(() => command("MarkViewed", { task, files: versions, viewed }))
        .catch(announceProblem);
      void queue.current.then(async () => {
        // Reading the changes starts git, so only the last of a burst does it.
        if (latest.current === marks) await reloadChanges(task);
        if (latest.current !== marks) return;
        latest.current = NO_MARKS;
        setUnconfirmed(NO_MARKS);
      });
    },
    [task],
  );

  const marked = useMemo(() => {
    if (unconfirmed.size === 0) return files;
    return files.map((file) => {
      const own = unconfirmed.get(file.path);
      return own?.version === file.version && own.viewed !== file.viewed
        ? { ...file, viewed: own.viewed }
        : file;
    });
  }, [files, unconfirmed]);
  return [marked, mark];
}
