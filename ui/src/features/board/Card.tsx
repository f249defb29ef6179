import { useDraggable } from "@dnd-kit/core";
import { memo, type ReactNode, useEffect, useRef } from "react";
import type { Task } from "../../api/generated";
import { go } from "../../app/route";
import { Cost, Countdown } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { TaskMenu } from "../task/TaskMenu";
import { activityBadge, PRIORITIES } from "../tasks/badges";
import { Marks } from "../tasks/Marks";

export const CARD_PX = 102;

export const Card = memo(function Card({ task }: { task: Task }): ReactNode {
  const { setNodeRef, listeners, isDragging } = useDraggable({ id: task.id, data: task });
  // The release after a drag that was called off would count as a click.
  const dragged = useRef(false);
  useEffect(() => {
    dragged.current ||= isDragging;
  }, [isDragging]);
  const card = (
    <button
      type="button"
      className="board-card"
      data-row={task.id}
      ref={setNodeRef}
      data-lifted={isDragging}
      {...listeners}
      onPointerDownCapture={() => {
        dragged.current = false;
      }}
      onClick={({ detail }) => (detail === 0 || !dragged.current) && go({ view: "task", task: task.id })}
    >
      <CardFace task={task} />
    </button>
  );
  return <TaskMenu task={task} row={card} />;
});

export function CardFace({ task }: { task: Task }): ReactNode {
  const { activity, priority } = task;
  const badge = activityBadge(task);
  // At rest the column says it all, and there is room for who and where.
  const atRest = activity.state === "idle" || badge.tone === "success";
  return (
    <>
      <span className="board-card-facts">
        <span className="figure">{task.id}</span>
        <Marks task={task} />
        <span className="grow truncate">
          {task.practice ? "Practice" : !task.is_item && !task.batch && task.project}
        </span>
        {priority !== "normal" && (
          <span
            className="marked"
            role="img"
            aria-label={`${PRIORITIES[priority].label} priority`}
            title={PRIORITIES[priority].label}
          >
            <Mark badge={PRIORITIES[priority]} />
          </span>
        )}
        <Cost of={task} hideZero />
      </span>
      <span className="board-card-title" title={task.title}>
        {task.title}
      </span>
      <span className="board-card-facts" title={activity.message}>
        {!atRest && (
          <span className="marked" data-tone={badge.tone}>
            <Mark badge={badge} />
            <span className="truncate">{badge.label}</span>
          </span>
        )}
        <span className="board-card-end truncate">
          {activity.resume_at ? <Countdown to={activity.resume_at} /> : (task.assignee ?? "Unassigned")}
        </span>
      </span>
    </>
  );
}
