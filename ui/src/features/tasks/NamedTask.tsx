import type { ReactNode } from "react";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Mark } from "../../kit/Mark";
import { STATUSES } from "./badges";

/** The task whose id is in the search box, which the list's filters may leave out. */
export function NamedTask({ search }: { search: string }): ReactNode {
  const hit = useRead("Search", { text: search, limit: 1 }, { off: !/\d$/.test(search), brief: true }).data
    ?.hits[0];
  if (hit?.place.kind !== "id") return null;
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
