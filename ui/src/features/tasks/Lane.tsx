import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type MouseEvent, type ReactNode, useRef } from "react";
import type { CountTasks, Task } from "../../api/generated";
import { query as ask } from "../../api/host";
import { cache } from "../../api/read";
import { attempt } from "../../app/Toast";
import { ProblemNote } from "../../kit/ProblemNote";
import { useStore } from "../../lib/store";
import { cursor, type Spot } from "./cursor";
import { extend, selected, toggle } from "./selection";
import { useLaneCursor } from "./useLaneCursor";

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

type PageRead = {
  queryKey: unknown[];
  queryFn: () => Promise<{ offset: number; limit: number; tasks: Task[] }>;
};

function pageRead(query: CountTasks, offset: number, limit: number): PageRead {
  const request = { ...query, offset, limit };
  return {
    queryKey: ["ListTasks", request, "lane"],
    queryFn: async () => ({ offset, limit, tasks: await ask("ListTasks", request) }),
  };
}

/** Reads the tasks that a lane shows first. */
export function readLaneAhead(query: CountTasks): Promise<void> {
  return cache.prefetchQuery(pageRead(query, 0, 2 * MARGIN));
}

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
  const limit = step(rows.at(-1)?.index ?? 0) + 2 * MARGIN - offset;
  const {
    data: page,
    error,
    isPlaceholderData,
  } = useQuery({
    ...pageRead(query, offset, limit),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const onFocus = useLaneCursor({
    lane,
    count,
    scroller,
    page,
    isOutdated: isPlaceholderData,
    isDrawn: (index) => rows.some((row) => row.index === index),
    scrollTo: list.scrollToIndex,
  });

  // A press moves the cursor before its click comes, and a range starts where the cursor was.
  const pressedFrom = useRef<Spot | null>(null);
  const selectOnClick = (event: MouseEvent<HTMLElement>, spot: Spot): void => {
    const { currentTarget: item, target } = event;
    // The row's menu is drawn elsewhere, but React sends its clicks here too.
    if (!(target instanceof Element) || !item.contains(target)) return;
    if (!target.matches("input") && !event.shiftKey && !event.ctrlKey && !event.metaKey) return;
    event.stopPropagation();
    if (event.shiftKey) attempt(() => extend(pressedFrom.current, spot, query));
    else toggle(spot);
    item.querySelector("button")?.focus();
  };

  const atCursor = useStore(cursor)?.task;
  const chosen = useStore(selected);
  return (
    <div className="page-scroll task-lane" ref={scroller} tabIndex={-1} data-selecting={chosen.size > 0}>
      <ProblemNote problem={error} />
      <ul
        className={className}
        aria-label={label}
        style={{ height: list.getTotalSize() }}
        onFocus={onFocus}
        onPointerDownCapture={() => {
          pressedFrom.current = cursor.get();
        }}
      >
        {rows.map(({ index, start }) => {
          const task = page?.tasks[index - page.offset];
          const spot = { lane, index, task: task?.id };
          return (
            <li
              key={task?.id ?? index}
              data-task={task?.id}
              data-index={index}
              data-cursor={!!task && task.id === atCursor}
              data-selected={!!task && chosen.has(task.id)}
              aria-posinset={index + 1}
              aria-setsize={count}
              style={{ top: start, height: rowPx }}
              onFocus={({ target, currentTarget }) => target !== currentTarget && cursor.set(spot)}
              onClickCapture={(event) => selectOnClick(event, spot)}
            >
              {task && children(task)}
              {task && (
                <input
                  type="checkbox"
                  className="task-check"
                  aria-label={`Select ${task.id}`}
                  tabIndex={-1}
                  checked={chosen.has(task.id)}
                  readOnly
                />
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
