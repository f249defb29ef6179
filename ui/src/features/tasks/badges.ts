import {
  ArrowDown,
  ArrowUp,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleX,
  ClipboardList,
  Clock,
  Contrast,
  Equal,
  Flame,
  Gauge,
  GitPullRequest,
  GitPullRequestArrow,
  GitPullRequestClosed,
  HardDrive,
  History,
  Layers,
  LoaderCircle,
  MessageCircleQuestion,
  ShieldAlert,
  ShieldQuestion,
  TriangleAlert,
} from "lucide-react";
import type { ActivityState, Cause, Priority, Task, TaskStatus } from "../../api/generated";
import type { Badge } from "../../kit/Mark";

export const STATUSES: Record<TaskStatus, Badge> = {
  backlog: { label: "Backlog", icon: CircleDashed, tone: "neutral" },
  todo: { label: "To do", icon: Circle, tone: "neutral" },
  in_progress: { label: "In progress", icon: Contrast, tone: "accent" },
  in_review: { label: "In review", icon: CircleDot, tone: "success" },
  blocked: { label: "Blocked", icon: CircleSlash, tone: "warning" },
  done: { label: "Done", icon: CircleCheck, tone: "neutral" },
  cancelled: { label: "Cancelled", icon: CircleX, tone: "neutral" },
};

export const CLOSED_STATUSES: TaskStatus[] = ["done", "cancelled"];

export function isClosed({ status }: Pick<Task, "status">): boolean {
  return CLOSED_STATUSES.includes(status);
}

export const PRIORITIES: Record<Priority, Badge> = {
  urgent: { label: "Urgent", icon: Flame, tone: "danger" },
  high: { label: "High", icon: ArrowUp, tone: "neutral" },
  normal: { label: "Normal", icon: Equal, tone: "neutral" },
  low: { label: "Low", icon: ArrowDown, tone: "neutral" },
};

export const ACTIVITIES: Record<ActivityState, Badge> = {
  idle: { label: "Idle", icon: CircleMinus, tone: "neutral" },
  running: { label: "Running", icon: LoaderCircle, tone: "accent" },
  rate_limited: { label: "Rate limited", icon: Gauge, tone: "warning" },
  waiting: { label: "Waiting", icon: Clock, tone: "neutral" },
  paused: { label: "Paused", icon: CirclePause, tone: "neutral" },
  gated: { label: "Needs approval", icon: ShieldQuestion, tone: "warning" },
  awaiting_user: { label: "Needs an answer", icon: MessageCircleQuestion, tone: "warning" },
  completed: { label: "Completed", icon: CircleCheck, tone: "success" },
  error: { label: "Failed", icon: CircleAlert, tone: "danger" },
};

/** The causes that have a word of their own, since their state's would mislead. */
const CAUSES: Partial<Record<string, Badge>> = {
  plan_ready: { label: "Plan ready", icon: ClipboardList, tone: "warning" },
  checking_base: { ...ACTIVITIES.running, label: "Checking the base" },
  no_base: { label: "Cannot start", icon: TriangleAlert, tone: "warning" },
  red_base: { label: "Cannot start", icon: TriangleAlert, tone: "warning" },
  landing: { ...ACTIVITIES.running, label: "Landing" },
  strong_warning: { label: "Held", icon: TriangleAlert, tone: "warning" },
  not_landed: { label: "Cannot land", icon: TriangleAlert, tone: "warning" },
  items_left: { label: "Items left", icon: Layers, tone: "warning" },
  predecessor: { ...ACTIVITIES.waiting, label: "Waits its turn" },
  predecessor_stuck: { ...ACTIVITIES.paused, label: "Held up" },
  predecessor_dropped: { ...ACTIVITIES.paused, label: "Held up", tone: "warning" },
  pull_request_open: { label: "On GitHub", icon: GitPullRequest, tone: "neutral" },
  pull_request_sync: { ...ACTIVITIES.running, label: "Syncing" },
  push_ready: { label: "Ready to push", icon: GitPullRequestArrow, tone: "warning" },
  pull_request_stuck: { label: "Needs help", icon: TriangleAlert, tone: "warning" },
  pull_request_closed: { label: "Not merged", icon: GitPullRequestClosed, tone: "warning" },
} satisfies Partial<Record<Cause, Badge>>;

export const OUTDATED: Badge = { label: "Check outdated", icon: History, tone: "warning" };

export function activityBadge({
  activity,
  check_failed,
  evidence_outdated,
}: Pick<Task, "activity" | "check_failed" | "evidence_outdated">): Badge {
  const { state, reason, action, stale, stalled } = activity;
  if (stale) return { label: "No engine", icon: TriangleAlert, tone: "warning" };
  if (stalled) return { label: "Stalled", icon: TriangleAlert, tone: "warning" };
  if (reason === "queued") return { ...ACTIVITIES.waiting, label: "Queued" };
  if (action?.kind === "raise_cap") return { ...ACTIVITIES.paused, label: "At its cap", tone: "warning" };
  if (reason === "sandbox_unavailable" || reason === "sandbox_wall")
    return { label: "Paused", icon: ShieldAlert, tone: "warning" };
  if (reason === "low_disk" || reason === "disk_cap")
    return { label: "Disk nearly full", icon: HardDrive, tone: "warning" };
  const own = CAUSES[reason];
  if (own) return own;
  if (evidence_outdated) return OUTDATED;
  if (check_failed) return { label: "Check failed", icon: TriangleAlert, tone: "warning" };
  // Every other wait ends by itself.
  if (state === "waiting" && reason === "runtime_offline") return { ...ACTIVITIES.waiting, tone: "warning" };
  return ACTIVITIES[state];
}
