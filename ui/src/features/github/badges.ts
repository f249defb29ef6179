// How a pull request, its checks and its reviews are shown.

import {
  Check,
  Clock,
  FileDiff,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  MessageSquare,
  TriangleAlert,
  X,
} from "lucide-react";
import type {
  CheckState,
  PullRequestState,
  PullRequestStatus,
  RemoteCheck,
  ReviewState,
} from "../../api/generated";
import type { Badge } from "../../kit/Mark";

const STATES: Record<PullRequestState, Badge> = {
  open: { label: "Open", icon: GitPullRequest, tone: "success" },
  merged: { label: "Merged", icon: GitMerge, tone: "accent" },
  closed: { label: "Closed", icon: GitPullRequestClosed, tone: "danger" },
};

const DRAFT: Badge = { label: "Draft", icon: GitPullRequestDraft, tone: "neutral" };

export const CHECKS: Record<CheckState, Badge> = {
  failed: { label: "Failed", icon: X, tone: "danger" },
  pending: { label: "Running", icon: Clock, tone: "warning" },
  passed: { label: "Passed", icon: Check, tone: "success" },
};

export const REVIEWS: Record<ReviewState, Badge> = {
  changes_requested: { label: "requested changes", icon: FileDiff, tone: "danger" },
  approved: { label: "approved", icon: Check, tone: "success" },
  commented: { label: "commented", icon: MessageSquare, tone: "neutral" },
};

export const CONFLICTS: Badge = { label: "It has conflicts", icon: TriangleAlert, tone: "warning" };

const WORST_FIRST: CheckState[] = ["failed", "pending", "passed"];

export function stateBadge({ state, draft }: PullRequestStatus): Badge {
  return state === "open" && draft ? DRAFT : STATES[state];
}

export function worstFirst(checks: RemoteCheck[]): RemoteCheck[] {
  return WORST_FIRST.flatMap((state) => checks.filter((check) => check.state === state));
}

/** Counts the checks in each state, under the icon of the worst. */
export function checksBadge(checks: RemoteCheck[]): Badge | undefined {
  const groups = WORST_FIRST.map((state) => ({
    badge: CHECKS[state],
    size: checks.filter((check) => check.state === state).length,
  })).filter(({ size }) => size > 0);
  const counts = groups.map(({ badge, size }) => `${size} ${badge.label.toLowerCase()}`);
  return groups[0] && { ...groups[0].badge, label: `Checks: ${counts.join(", ")}` };
}

/** Names an issue or a pull request by its address, as in "Issue #41". */
export function numbered(noun: string, url: string): string {
  const number = /\/(\d+)$/.exec(url)?.[1];
  return number ? `${noun} #${number}` : noun;
}
