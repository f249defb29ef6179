import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Task, TaskId, Warning } from "../../api/generated";
import { go, soughtWarning } from "../../app/route";
import { Sentence } from "../../kit/Sentence";
import { count } from "../../lib/format";
import { reveal } from "../gates/reveal";
import { isQuiet, WARNINGS, warningKey } from "./words";
import "./warnings.css";

/** With `task`, each warning's place leads to that line of the task's diff. */
export function Warnings({ of, task }: { of: Warning[]; task?: TaskId }): ReactNode {
  if (of.length === 0) return null;
  return (
    <ul className="warnings" aria-label="Warnings" tabIndex={of.length > 3 ? 0 : undefined}>
      {[...new Map(of.map((warning) => [warningKey(warning), warning]))].map(([key, warning]) => (
        <li key={key}>
          <WarningText warning={warning}>
            <Place warning={warning} task={task} />
          </WarningText>
        </li>
      ))}
    </ul>
  );
}

export function WarningText({ warning, children }: { warning: Warning; children?: ReactNode }): ReactNode {
  const weakTone = isQuiet(warning) ? "neutral" : "warning";
  return (
    <p className="warning" data-tone={warning.strong ? "danger" : weakTone}>
      {warning.strong ? <TriangleAlert role="img" aria-label="Strong warning" /> : <Info />}
      <span>
        {/* A quiet one's sentence says no more than its name. */}
        {!isQuiet(warning) && <b>{WARNINGS[warning.code]} </b>}
        <span className="muted selectable">
          <Sentence text={warning.message} />
        </span>{" "}
        {children}
      </span>
    </p>
  );
}

function Place({ warning, task }: { warning: Warning; task: TaskId | undefined }): ReactNode {
  if (warning.file === null) return null;
  const place = reveal(warning.file) + (warning.line === null ? "" : `:${warning.line}`);
  // No diff has an ignored file to go to.
  if (!task || warning.code === "ignored_changed")
    return <span className="mono faint selectable">{place}</span>;
  const show = (): void => {
    go({ view: "task", task, changes: true });
    soughtWarning.set(warning);
  };
  return (
    <button type="button" className="link mono" onClick={show}>
      {place}
    </button>
  );
}

/** Marks a row or a card whose task has a strong warning. */
export function WarningMark({ task }: { task: Task }): ReactNode {
  const strong = task.warnings.filter((warning) => warning.strong);
  if (strong.length === 0) return null;
  const names = new Set(strong.map(({ code }) => WARNINGS[code]));
  const label = `${count(strong.length, "strong warning")}: ${[...names].join(", ")}`;
  return (
    <span className="task-mark figure" data-tone="danger" role="img" aria-label={label} title={label}>
      <TriangleAlert />
      {strong.length}
    </span>
  );
}
