import {
  DndContext,
  DragOverlay,
  PointerSensor,
  pointerWithin,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { ChevronsRightLeft } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { CountTasks, QueryReplies, Task, TaskStatus } from "../../api/generated";
import { IconButton } from "../../kit/Button";
import { Mark } from "../../kit/Mark";
import { moveTo } from "../task/actions";
import { STATUSES } from "../tasks/badges";
import { Lane } from "../tasks/Lane";
import { CARD_PX, Card, CardFace } from "./Card";
import { COLUMNS, toggleFold, useOpenColumns } from "./folds";
import "./board.css";

const HINTS: Record<TaskStatus, string> = {
  backlog: "Keep a task here for later. It does not start.",
  todo: "Drop a task from the backlog here to start it.",
  in_progress: "A task comes here when its run starts.",
  in_review: "Completed work waits here for you.",
  blocked: "An agent that cannot go on puts its task here.",
  done: "Drop a task here once you are happy with it.",
  cancelled: "Drop a task here to call it off.",
};

/** Less is a click. */
const DRAG = { activationConstraint: { distance: 5 } };

type Props = { query: CountTasks; counts: QueryReplies["CountTasks"] };

export function Board({ query, counts }: Props): ReactNode {
  const open = useOpenColumns();
  const [lifted, setLifted] = useState<Task>();
  return (
    <DndContext
      sensors={useSensors(useSensor(PointerSensor, DRAG))}
      collisionDetection={pointerWithin}
      autoScroll={{ canScroll: (element) => element.matches(".board") }}
      onDragStart={({ active }) => setLifted(active.data.current as Task)}
      onDragCancel={() => setLifted(undefined)}
      onDragEnd={({ over }) => {
        if (lifted && over && over.id !== lifted.status) moveTo(lifted.id, over.id as TaskStatus);
        setLifted(undefined);
      }}
    >
      <div className="board">
        {COLUMNS.map((status) => (
          <Column
            key={status}
            status={status}
            query={query}
            count={counts[status] ?? 0}
            open={open.includes(status)}
            onToggle={() => toggleFold(open, status)}
          />
        ))}
      </div>
      <DragOverlay dropAnimation={null}>
        {lifted && (
          <div className="board-card" data-flying>
            <CardFace task={lifted} />
          </div>
        )}
      </DragOverlay>
    </DndContext>
  );
}

type ColumnProps = {
  status: TaskStatus;
  query: CountTasks;
  count: number;
  open: boolean;
  onToggle: () => void;
};

function Column({ status, query, count, open, onToggle }: ColumnProps): ReactNode {
  const { setNodeRef, isOver } = useDroppable({ id: status });
  const badge = STATUSES[status];
  const heading = (
    <>
      <Mark badge={badge} />
      <span className="strong">{badge.label}</span>
      <span className="figure faint">{count.toLocaleString()}</span>
    </>
  );
  return (
    <div className="board-column" ref={setNodeRef} data-status={status} data-open={open} data-over={isOver}>
      {open ? (
        <>
          <header>
            <h2>{heading}</h2>
            <IconButton
              icon={ChevronsRightLeft}
              small
              data-row={`column:${status}`}
              label={`Fold ${badge.label}`}
              onClick={onToggle}
            />
          </header>
          {count === 0 ? (
            <p>{HINTS[status]}</p>
          ) : (
            <Lane
              lane={status}
              label={badge.label}
              className="board-cards"
              query={{ ...query, statuses: [status] }}
              count={count}
              rowPx={CARD_PX}
            >
              {(task) => <Card task={task} />}
            </Lane>
          )}
        </>
      ) : (
        <button
          type="button"
          data-row={`column:${status}`}
          title={`Unfold ${badge.label}`}
          aria-expanded={false}
          onClick={onToggle}
        >
          <span>{heading}</span>
        </button>
      )}
    </div>
  );
}
