import { Archive, ArchiveRestore, ArrowRight, Layers } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Task } from "../../api/generated";
import { useRead } from "../../api/read";
import { go, route } from "../../app/route";
import { attempt } from "../../app/Toast";
import { MenuItems, RowMenu } from "../../kit/ActionMenu";
import { bulkCommands } from "../bulk/kinds";
import { selected } from "../tasks/selection";
import { checks, moves, runActions, toggleArchived } from "./actions";
import { copies } from "./copies";
import { openActions } from "./open";

type Props = { task: Task; gate?: string };

/** Gives a task's row its context menu. */
export function TaskMenu({ row, ...about }: Props & { row: ReactElement }): ReactNode {
  return (
    <RowMenu row={row}>
      <Items {...about} />
    </RowMenu>
  );
}

/** Mounted, and so reading, only while the menu is open. */
function Items({ task, gate }: Props): ReactNode {
  const { id, archived, is_item, parent } = task;
  const { data: runs, isPending } = useRead("ListRuns", { task: id });
  const selection = selected.get();
  if (route.get().view === "tasks" && selection.size > 1 && selection.has(id)) {
    return <MenuItems entries={bulkCommands(selection, archived)} />;
  }
  if (isPending) return null;
  return (
    <MenuItems
      entries={[
        { label: "Open", icon: ArrowRight, onSelect: () => go({ view: "task", task: id }) },
        is_item &&
          !!parent && {
            label: "Open its batch",
            icon: Layers,
            onSelect: () => go({ view: "task", task: parent }),
          },
        ...runActions(task, runs ?? [], { task: id, gate }),
        ...checks(task),
        ...openActions(task, runs ?? []),
        ...copies(task),
        ...moves(task).filter(({ rare }) => !rare),
        {
          label: archived ? "Restore from the archive" : "Archive",
          icon: archived ? ArchiveRestore : Archive,
          onSelect: () => attempt(() => toggleArchived(task)),
        },
      ]}
    />
  );
}
