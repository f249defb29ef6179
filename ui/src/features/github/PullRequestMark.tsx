import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../api/generated";
import { Mark } from "../../kit/Mark";
import { CONFLICTS, checksBadge, numbered, stateBadge } from "./badges";

/** A pull request's state and, while it is open, how its checks stand or that it conflicts. */
export function PullRequestMark({ task }: { task: Task }): ReactNode {
  const { pull_request: url, pull_request_status: status } = task;
  if (!url) return null;
  const name = numbered("Pull request", url);
  const state = status && stateBadge(status);
  const health =
    status?.state === "open" ? (status.conflicts ? CONFLICTS : checksBadge(status.checks)) : null;
  const label = [state ? `${name}: ${state.label}` : name, health?.label].filter(Boolean).join(". ");
  return (
    <span className="task-mark" role="img" aria-label={label} title={label}>
      {state ? <Mark badge={state} /> : <GitPullRequest data-tone="neutral" />}
      {health && <Mark badge={health} />}
    </span>
  );
}
