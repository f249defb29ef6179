import type { ReactNode } from "react";
import { go } from "../../app/route";
import { Mark } from "../../kit/Mark";
import { STATUSES } from "./badges";
import { useNamedTask } from "./useNamedTask";

/** The task whose id is in the search box, which the list's filters may leave out. */
export function NamedTask({ search }: { search: string }): ReactNode {
  const hit = useNamedTask(search);
  if (!hit) return null;
  return (
    <button type="button" className="named-task" onClick={() => go({ view: "task", task: hit.task })}>
      <Mark badge={STATUSES[hit.status]} />
      <span className="figure">Open {hit.task}</span>
      <span className="grow truncate muted">{hit.title}</span>
      <span className="faint">{hit.archived ? "Archived" : STATUSES[hit.status].label}</span>
      <kbd>Enter</kbd>
    </button>
  );
}
