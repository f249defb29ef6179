import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useRef } from "react";
import type { Task, TaskId } from "../../api/generated";
import { TaskMenu } from "../task/TaskMenu";
import { TaskRow } from "./TaskRow";
import "./tasks.css";

const ROW_PX = 54;

type Props = {
  tasks: Task[];
  /** The index of the row that the keyboard is on, or -1. */
  cursor: number;
  showProject: boolean;
  onOpen: (task: TaskId) => void;
  onCursor: (task: TaskId) => void;
  loadMore: (() => void) | null;
};

export function TaskList({ tasks, cursor, showProject, onOpen, onCursor, loadMore }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: tasks.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => tasks[index]?.id ?? index, [tasks]),
    estimateSize: () => ROW_PX,
    overscan: 8,
  });
  const rows = list.getVirtualItems();

  const nearEnd = (rows.at(-1)?.index ?? 0) >= tasks.length - 10;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  // The cursor's task decides, not its index: a task arriving above it must not move the focus.
  const cursorTask = tasks[cursor]?.id;
  const reveal = useEffectEvent(() =>
    list.scrollToIndex(cursor, {
      onSettled: () => scroller.current?.querySelector<HTMLElement>("[data-cursor=true] button")?.focus(),
    }),
  );
  useEffect(() => {
    // A row that was clicked has the focus already, and must not move under the pointer.
    if (cursorTask && !document.activeElement?.matches("input, [data-cursor=true] button")) reveal();
  }, [cursorTask]);

  return (
    <div className="page-scroll" ref={scroller}>
      <ul className="task-list" aria-label="Tasks" style={{ height: list.getTotalSize() }}>
        {rows.map(({ index, key, start }) => {
          const task = tasks[index];
          return (
            task && (
              <li key={key} data-cursor={index === cursor} style={{ top: start, height: ROW_PX }}>
                <TaskMenu
                  task={task}
                  row={
                    <button
                      type="button"
                      className="task-row"
                      onClick={() => onOpen(task.id)}
                      onFocus={() => onCursor(task.id)}
                    >
                      <TaskRow task={task} showProject={showProject} />
                    </button>
                  }
                />
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
