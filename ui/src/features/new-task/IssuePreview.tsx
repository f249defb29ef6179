import { CircleDot, Info, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../kit/Button";
import { Link } from "../../kit/Link";
import { LongText } from "../../kit/LongText";
import { Mark } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { reveal } from "../gates/reveal";
import { numbered } from "../github/badges";
import type { IssueLookup } from "./useIssue";

/** The issue that the new task will be for, or why it cannot be read. */
export function IssuePreview({ lookup }: { lookup: IssueLookup }): ReactNode {
  if (lookup.state === "none") return null;
  if (lookup.state === "reading") {
    return (
      <p className="card-row new-task-issue muted" role="status">
        <Mark badge={{ label: "Reading", icon: LoaderCircle, tone: "accent" }} />
        Reading the issue…
      </p>
    );
  }
  const ignore = (
    <Button variant="quiet" small title="Make a task of the text as it is" onClick={lookup.ignore}>
      Use as plain text
    </Button>
  );
  if (lookup.state === "failed") {
    return (
      <div className="new-task-issue">
        <ProblemNote problem={lookup.problem} />
        <div className="row">
          <Button small onClick={lookup.retry}>
            Try again
          </Button>
          {ignore}
        </div>
      </div>
    );
  }
  const { url, title, body, project, task } = lookup.issue;
  return (
    <section className="card-row new-task-issue" aria-label="Issue">
      <CircleDot data-tone="success" />
      <div className="grow">
        <header className="row">
          <h3 className="grow strong selectable">{reveal(title)}</h3>
          {ignore}
        </header>
        <p className="field-hint">
          <Link url={url}>{numbered("Issue", url)}</Link> in {project}.{" "}
          {!task &&
            (lookup.note
              ? "What follows the address goes to the agent as your note."
              : "To add a note of your own, write it after the address.")}
        </p>
        {task ? (
          <p className="row" role="status">
            <Info data-tone="warning" />
            {task} is already open for this issue.
          </p>
        ) : (
          <details>
            <summary className="field-hint">What the agent gets</summary>
            <LongText text={body} scrolls />
          </details>
        )}
      </div>
    </section>
  );
}
