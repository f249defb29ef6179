import {
  CalendarClock,
  CircleAlert,
  CircleCheck,
  CirclePause,
  CircleStop,
  Clock,
  FolderLock,
  LoaderCircle,
  ShieldQuestion,
} from "lucide-react";
import type { Canceller, Run, RunState, Trigger } from "../../api/generated";
import type { Badge } from "../../kit/Mark";

const STATES: Record<RunState, Badge> = {
  deferred: { label: "Scheduled", icon: CalendarClock, tone: "neutral" },
  queued: { label: "Queued", icon: Clock, tone: "neutral" },
  waiting_local_directory: { label: "Waiting", icon: FolderLock, tone: "neutral" },
  dispatched: { label: "Starting", icon: LoaderCircle, tone: "accent" },
  running: { label: "Working", icon: LoaderCircle, tone: "accent" },
  completed: { label: "Completed", icon: CircleCheck, tone: "success" },
  failed: { label: "Failed", icon: CircleAlert, tone: "danger" },
  cancelled: { label: "Cancelled", icon: CircleStop, tone: "neutral" },
};

export const TRIGGERS: Record<Trigger, string> = {
  assignment: "Assignment",
  message: "Message",
  automation: "Automation",
  wakeup: "Wake-up",
  pull_request: "Pull request",
  retry: "Retry",
  rerun: "Rerun",
  mention: "Mention",
  loop: "Iteration",
  audit: "Audit",
  check: "Check only",
};

export const CANCELLERS: Record<Canceller, string> = {
  user: "Stopped by you",
  redirected: "Interrupted by your message",
  taken_over: "You took over",
  task_closed: "The task was closed",
  task_archived: "The task was archived",
  task_deleted: "The task was deleted",
  task_reassigned: "The task was reassigned",
  task_moved_to_backlog: "The task moved to the backlog",
  agent_archived: "The agent was archived",
  left_team: "The agent left the team",
  superseded: "Another run took its place",
  cap: "A cap was reached",
  counting: "Interrupted to count its usage",
  low_disk: "The disk was nearly full",
  sandbox_wall: "Its set-up command met the sandbox's wall",
  gate_parked: "Its gate went unanswered",
  approved_action_failed: "An action that you approved failed",
};

export function isActive(run: Run): boolean {
  return run.finished_at === null;
}

/** Its CLI has been started and has not ended. */
export function isWorking(run: Run): boolean {
  return run.state === "dispatched" || run.state === "running";
}

export function runBadge(run: Run): Badge {
  if (run.gated && !run.stopping) return { label: "Waiting for you", icon: ShieldQuestion, tone: "warning" };
  if (run.paused) return { label: "Paused", icon: CirclePause, tone: "neutral" };
  return run.stopping && isActive(run)
    ? { label: "Stopping", icon: LoaderCircle, tone: "neutral" }
    : STATES[run.state];
}
