import type { ReactNode } from "react";
import type { Action } from "../../api/action";
import type { Task } from "../../api/generated";
import { Ago, Clock, Countdown } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { Sentence } from "../../kit/Sentence";
import { activityBadge } from "../tasks/badges";
import { isHeld } from "../warnings/words";
import { CheckAgain } from "./CheckAgain";
import { NextButton } from "./NextButton";

/** Why the task is or is not moving, and the one thing that continues it. */
export function Banner({ task, action }: { task: Task; action: Action }): ReactNode {
  const { activity } = task;
  const [message, advice] = isHeld(task) ? [activity.advice, null] : [activity.message, activity.advice];
  const badge = activityBadge(task);
  return (
    <section className="banner" aria-label="Activity" data-tone={badge.tone} data-state={activity.state}>
      <Mark badge={badge} />
      <div className="banner-text selectable">
        <p role="status">
          <Sentence text={message} />
        </p>
        {advice && (
          <p className="muted">
            <Sentence text={advice} />
          </p>
        )}
        {task.warning && <p className="muted">{task.warning}</p>}
        {activity.resume_at && (
          <p className="muted">
            Continues at <Clock time={activity.resume_at} />, <Countdown to={activity.resume_at} />
          </p>
        )}
      </div>
      <span className="banner-since">
        <span className="banner-state">{badge.label}</span> <Ago time={activity.since} />
      </span>
      <CheckAgain task={task} action={action} />
      <NextButton task={task} action={action} />
    </section>
  );
}
