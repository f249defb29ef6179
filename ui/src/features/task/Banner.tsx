import { Bot } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Action } from "../../api/action";
import type { NextAction, Task } from "../../api/generated";
import { command } from "../../api/host";
import { go } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { Ago, Clock, Countdown } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { Sentence } from "../../kit/Sentence";
import { activityLook } from "../tasks/looks";
import { assignee, useAgents } from "../tasks/pickers";
import { focusComposer } from "../thread/Composer";

/** Why the task is or is not moving, and the one thing that continues it. */
export function Banner({ task, action }: { task: Task; action: Action }): ReactNode {
  const { activity } = task;
  const look = activityLook(activity);
  return (
    <section className="banner" aria-label="Activity" data-tone={look.tone} data-state={activity.state}>
      <Mark look={look} />
      <div className="banner-text selectable">
        <p role="status">
          <Sentence text={activity.message} />
        </p>
        {activity.advice && (
          <p className="muted">
            <Sentence text={activity.advice} />
          </p>
        )}
        {activity.resume_at && (
          <p className="muted">
            Continues at <Clock time={activity.resume_at} />, <Countdown to={activity.resume_at} />
          </p>
        )}
      </div>
      <span className="banner-since">
        <span className="banner-state">{look.label}</span> <Ago time={activity.since} />
      </span>
      {activity.action && <NextButton task={task} next={activity.action} action={action} />}
    </section>
  );
}

type NextProps = { task: Task; next: NextAction; action: Action };

function NextButton({ task: { id: task, activity }, next, action }: NextProps): ReactNode {
  const agents = useAgents();
  const button = (label: string, onClick?: () => void): ReactElement => (
    <Button variant="primary" onClick={onClick}>
      {label}
    </Button>
  );
  const sends = (work: () => Promise<unknown>) => (): void => action.run(work);
  switch (next.kind) {
    case "start":
      return button(
        "Start",
        sends(() => command("StartTask", { task, fresh: false })),
      );
    case "resume":
      return button(
        activity.resume_at ? "Start now" : "Resume",
        sends(() => command("ResumeTask", { task })),
      );
    case "rerun":
      return button(
        "Rerun",
        sends(() => command("Rerun", { run: next.run, fresh: false })),
      );
    case "review":
      return button(
        "Mark done",
        sends(() => command("EditTask", { task, status: "done" })),
      );
    case "decide":
      return button(
        "Approve",
        sends(() => command("ApproveGate", { gate: next.gate, always: false })),
      );
    case "reply":
      return button("Reply", focusComposer);
    case "fix_runtime":
      return button("Check the runtime", () => go({ view: "agents", runtime: next.runtime }));
    case "assign":
      if (agents.length === 0) return button("Add an agent", () => go({ view: "agents" }));
      return (
        <ActionMenu
          trigger={button("Assign")}
          entries={agents.map(({ name }) => ({
            label: name,
            icon: Bot,
            onSelect: sends(() => command("EditTask", { task, assignee: assignee(name) })),
          }))}
        />
      );
  }
}
