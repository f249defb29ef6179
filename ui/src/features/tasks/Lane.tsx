import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import type { CountTasks, Task } from "../../api/generated";
import { query as ask } from "../../api/host";
import { ProblemNote } from "../../kit/ProblemNote";
import { useStore } from "../../lib/store";
import { cursor, destination } from "./cursor";

/** The tasks in memory are those in view, and about this many on either side. */
const MARGIN = 25;

type Props = {
  lane: string;
  label: string;
  className: string;
  query: CountTasks;
  count: number;
  rowPx: number;
  /** Gives a button. */
  children: (task: Task) => ReactNode;
};

/** A scrolling column of any number of tasks. */
export function Lane({ lane, label, className, query, count, rowPx, children }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    overscan: 4,
  });
  const rows = list.getVirtualItems();
  const step = (index: number): number => Math.floor(index / MARGIN) * MARGIN;
  const offset = Math.max(step(rows[0]?.index ?? 0) - MARGIN, 0);
  const page = { ...query, offset, limit: step(rows.at(-1)?.index ?? 0) + 2 * MARGIN - offset };
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["ListTasks", page, "lane"],
    queryFn: async () => ({ offset, tasks: await ask("ListTasks", page) }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const taskAt = (index: number): Task | undefined => data?.tasks[index - data.offset];

  const wanted = useStore(destination);
  useEffect(() => {
    if (wanted?.lane === lane) list.scrollToIndex(wanted.index);
  }, [wanted, lane, list]);
  useEffect(() => {
    const box = scroller.current;
    if (!box || !data || isPlaceholderData) return;
    if (wanted?.lane === lane) {
      const [own, there] = [
        `[data-task="${wanted.task}"]`,
        `[data-index="${Math.min(wanted.index, count - 1)}"]`,
      ];
      const row = (box.querySelector(own) ?? box.querySelector(there))?.querySelector("button");
      if (row) destination.set(null);
      row?.focus();
    }
  });
  // The cursor stays with its task as that moves. For a moment two lanes can have it, so only news counts.
  useEffect(() => {
    const at = cursor.get();
    const index = data?.tasks.findIndex(({ id }) => id === at?.task) ?? -1;
    if (at && data && index >= 0) cursor.set({ ...at, lane, index: index + data.offset });
  }, [data, lane]);

  const selected = useStore(cursor)?.task;
  return (
    <div className="page-scroll" ref={scroller}>
      <ProblemNote problem={error} />
      <ul className={className} aria-label={label} style={{ height: list.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const task = taskAt(index);
          return (
            <li
              key={task?.id ?? index}
              data-task={task?.id}
              data-index={index}
              data-cursor={!!task && task.id === selected}
              aria-posinset={index + 1}
              aria-setsize={count}
              style={{ top: start, height: rowPx }}
              onFocus={() => cursor.set({ lane, index, task: task?.id })}
            >
              {task && children(task)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
