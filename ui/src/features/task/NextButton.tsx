import { Bot } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Action } from "../../api/action";
import type { Activity, Task } from "../../api/generated";
import { command } from "../../api/host";
import { gateDialog, go, route } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { useStore } from "../../lib/store";
import { AcceptButtons } from "../batch/AcceptButtons";
import { PushButtons } from "../changes/PushButtons";
import { ReviewButtons } from "../changes/ReviewButtons";
import { RaiseCap } from "../loops/RaiseCap";
import { assignee, useAgents } from "../tasks/pickers";
import { focusComposer } from "../thread/message";
import { requestStatus } from "./actions";
import { PlanButton } from "./PlanButton";

const RESUMES: Partial<Record<Activity["reason"], string>> = {
  taken_over: "Hand back",
  no_base: "Try again",
  red_base: "Start anyway",
  not_landed: "Try again",
  predecessor_dropped: "Go on without it",
};

type Props = { task: Task; action: Action; variant?: "primary" | "plain"; held?: boolean };

/** The one thing that continues a task. */
export function NextButton({ task: whole, action, variant = "primary", held }: Props): ReactNode {
  const { id: task, activity } = whole;
  const agents = useAgents();
  const at = useStore(route);
  const button = (label: string, onClick?: () => void): ReactElement => (
    <Button variant={variant} held={held} onClick={onClick}>
      {label}
    </Button>
  );
  const sends = (work: () => Promise<unknown>) => (): void => action.run(work);
  const resume = (label: string): ReactElement => (
    <Button variant="quiet" held={held} onClick={sends(() => command("ResumeTask", { task }))}>
      {label}
    </Button>
  );
  const next = activity.action;
  if (!next) return null;
  switch (next.kind) {
    case "start":
      return button(
        "Start",
        sends(() => command("StartTask", { task, fresh: false })),
      );
    case "resume":
      return button(
        activity.resume_at ? "Start now" : (RESUMES[activity.reason] ?? "Resume"),
        sends(() => command("ResumeTask", { task })),
      );
    case "raise_cap":
      return (
        <RaiseCap task={whole} cap={next.key} suggested={next.suggested} variant={variant} held={held} />
      );
    case "waive_guard":
      return button(
        "Run without it",
        sends(() => command("WaiveGuard", { task })),
      );
    case "run_without_sandbox":
      return (
        <>
          {resume("Check again")}
          {button(
            "Run without the sandbox",
            sends(() => command("RunWithoutSandbox", { task })),
          )}
        </>
      );
    case "open_in_sandbox":
      return (
        <>
          {resume("Resume")}
          {button(
            whole.project ? "Open it for the project" : "Open it for the task",
            sends(() => command("OpenInSandbox", { task })),
          )}
        </>
      );
    case "rerun":
      return button(
        "Rerun",
        sends(() => command("Rerun", { run: next.run, fresh: false })),
      );
    case "accept_warnings":
      return <AcceptButtons task={task} variant={variant} held={held} />;
    case "accept_plan":
      return <PlanButton task={task} variant={variant} held={held} />;
    case "push":
      return <PushButtons task={task} variant={variant} held={held} />;
    case "review":
      if (whole.batch) {
        // The batch's own page has the report as a tab.
        if (at.view === "task" && at.task === task) return null;
        return button("Open the report", () => go({ view: "task", task }));
      }
      return (
        <ReviewButtons
          task={task}
          // Its review is on GitHub now, so nothing here is urged.
          variant={activity.reason === "pull_request_open" ? "plain" : variant}
          held={held}
          onDone={sends(() => requestStatus(task, "done"))}
        />
      );
    case "decide":
      return button("Review…", () => gateDialog.set({ gate: next.gate }));
    case "reply":
      return (
        <>
          {whole.kind === "task" && activity.state === "completed" && (
            <Button variant="quiet" held={held} onClick={sends(() => requestStatus(task, "done"))}>
              Mark done
            </Button>
          )}
          {button("Reply", () => {
            go({ view: "task", task, thread: true });
            focusComposer();
          })}
        </>
      );
    case "stop":
      return button(
        "Stop",
        sends(() => command("StopTask", { task })),
      );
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
