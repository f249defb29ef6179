import { memo, type ReactNode } from "react";
import type { Task } from "../../api/generated";
import { go } from "../../app/route";
import { Ago, Cost, Countdown } from "../../kit/figures";
import { Mark, MarkedLabel } from "../../kit/Mark";
import { TaskMenu } from "../task/TaskMenu";
import { activityBadge, PRIORITIES, STATUSES } from "./badges";
import { Marks } from "./Marks";
import "./tasks.css";

type Props = { task: Task; showProject: boolean };

export const ROW_PX = 54;

export const TaskRow = memo(function TaskRow({ task, showProject }: Props): ReactNode {
  const { activity } = task;
  const badge = activityBadge(task);
  const row = (
    <button
      type="button"
      className="task-row"
      data-row={task.id}
      onClick={() => go({ view: "task", task: task.id })}
    >
      <Mark badge={badge} />
      <span className="task-row-main">
        <span className="row">
          <span className="task-row-title truncate">{task.title}</span>
          <Marks task={task} />
          {task.practice && <span className="tag">Practice</span>}
          {task.priority !== "normal" && (
            <span className="task-row-priority">
              <MarkedLabel badge={PRIORITIES[task.priority]} />
            </span>
          )}
        </span>
        <span className="task-row-note">
          <span className="figure">{task.id}</span>
          <span className="unseen">{badge.label}</span>
          <span className="truncate" data-tone={badge.tone === "success" ? "neutral" : badge.tone}>
            {activity.message}
          </span>
          {activity.resume_at && <Countdown to={activity.resume_at} />}
        </span>
      </span>
      {showProject && <span className="task-row-project truncate">{task.project}</span>}
      <span className="task-row-agent truncate">{task.assignee}</span>
      <span className="task-row-status">
        <MarkedLabel badge={{ ...STATUSES[task.status], tone: "neutral" }} />
      </span>
      <span className="task-row-end">
        <span className="muted">
          <Cost of={task} hideZero />
        </span>
        <Ago time={activity.since} />
      </span>
    </button>
  );
  return <TaskMenu task={task} row={row} />;
});
