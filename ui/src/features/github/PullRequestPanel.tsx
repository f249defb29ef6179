import { Check, ChevronRight, CircleDashed, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { PullRequestStatus, RemoteCheck, Task } from "../../api/generated";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { Toggle } from "../../kit/fields";
import { Ago, Countdown } from "../../kit/figures";
import { Link } from "../../kit/Link";
import { Mark, MarkedLabel } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { reveal } from "../gates/reveal";
import { CHECKS, CONFLICTS, checksBadge, numbered, REVIEWS, stateBadge, worstFirst } from "./badges";
import "./github.css";

/** What GitHub last said of a task's pull request. It ends the thread, as the merge box ends GitHub's page. */
export function PullRequestPanel({ task }: { task: Task }): ReactNode {
  const { pull_request: url, pull_request_status: status } = task;
  const action = useAction();
  if (!url || !status) return null;
  const badge = stateBadge(status);
  const follow = (keep_green?: boolean): void =>
    action.run(() => command("FollowPullRequest", { task: task.id, keep_green }));
  return (
    <section className="card pull-request" aria-label="Pull request">
      <header className="card-row">
        <span className="pull-request-state" data-tone={badge.tone}>
          <MarkedLabel badge={badge} />
        </span>
        <h2 className="grow truncate">
          <Link url={url}>{numbered("Pull request", url)}</Link> <span className="muted">into</span>{" "}
          <code className="quoted selectable">{reveal(status.base)}</code>
        </h2>
        <LastAsked status={status} />
        {status.can_follow && (
          <Button small icon={RefreshCw} title="Ask GitHub now" onClick={() => follow()}>
            Refresh
          </Button>
        )}
      </header>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
      <ProblemNote problem={status.problem} />
      {status.state === "open" && status.seen_at && (
        <>
          <Checks checks={status.checks} />
          <Reviews status={status} />
          <p className="card-row">
            {status.conflicts ? <Mark badge={CONFLICTS} /> : <Check data-tone="success" />}
            {status.conflicts ? "It conflicts with" : "No known conflict with"} {reveal(status.base)}
          </p>
        </>
      )}
      {/* No agent is sent to fix a batch's pull request. */}
      {status.followed && !task.batch && (
        <footer className="card-row">
          <Toggle label="Keep it green" on={status.keep_green} onChange={follow} />
          <p className="grow">
            Keep it green{" "}
            <span className="field-hint">
              {status.keep_green
                ? "Drover pushes its fixes without asking."
                : "Each fix waits for you to push it."}
            </span>
          </p>
          <span className="field-hint figure">
            {status.rounds} of {status.rounds_max} rounds of fixes used
          </span>
        </footer>
      )}
    </section>
  );
}

function LastAsked({ status }: { status: PullRequestStatus }): ReactNode {
  const { followed, seen_at, next_look_at } = status;
  if (followed && !next_look_at) return <span className="field-hint">Asking GitHub…</span>;
  return (
    <span className="field-hint figure">
      {seen_at ? (
        <>
          Looked <Ago time={seen_at} />
        </>
      ) : (
        "No look yet"
      )}
      {next_look_at && (
        <>
          , next <Countdown to={next_look_at} />
        </>
      )}
    </span>
  );
}

/** The list is folded while all have passed, unless the user has chosen. */
function Checks({ checks }: { checks: RemoteCheck[] }): ReactNode {
  const [isOpen = checks.some(({ state }) => state !== "passed"), setOpen] = useState<boolean>();
  const badge = checksBadge(checks);
  if (!badge) return <Absent>No checks on its last commit</Absent>;
  return (
    <div>
      <button type="button" className="card-row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Mark badge={badge} />
        <span className="grow">{badge.label}</span>
        <ChevronRight className="faint" />
      </button>
      {isOpen && (
        <ul className="pull-request-checks" aria-label="Checks">
          {worstFirst(checks).map(({ name, state, url }, at) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two checks can have the same name.
            <li key={at} className="row">
              <Mark badge={CHECKS[state]} />
              <span className="grow truncate">
                <Link url={url}>{reveal(name)}</Link>
              </span>
              <span className="faint">{CHECKS[state].label}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Reviews({ status: { reviews } }: { status: PullRequestStatus }): ReactNode {
  if (reviews.length === 0) return <Absent>No reviews yet</Absent>;
  return (
    <ul className="card-row pull-request-reviews" aria-label="Reviews">
      {reviews.map(({ author, state }) => (
        <li key={author}>
          <MarkedLabel badge={{ ...REVIEWS[state], label: `${reveal(author)} ${REVIEWS[state].label}` }} />
        </li>
      ))}
    </ul>
  );
}

function Absent({ children }: { children: string }): ReactNode {
  return (
    <p className="card-row faint">
      <CircleDashed />
      {children}
    </p>
  );
}
