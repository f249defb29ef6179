import { Layers, Search, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read";
import { ProjectNav } from "../features/projects/ProjectNav";
import { Button } from "../kit/Button";
import { Keys } from "../kit/Keys";
import { ariaKeys, chosenKeys, hint, useShortcuts } from "../lib/shortcuts";
import { useStore } from "../lib/store";
import { dialog, go, listOf, palette, type Route } from "./route";
import { VIEWS } from "./views";

export function Sidebar({ at }: { at: Route }): ReactNode {
  const newTask = (): void => dialog.set("new-task");
  const newBatch = (): void => dialog.set("new-batch");
  useStore(chosenKeys);
  useShortcuts({
    new_task: newTask,
    new_batch: newBatch,
    add_project: () => dialog.set("add-project"),
    palette: () => palette.set(""),
    shortcuts: () => go({ view: "settings", section: "Shortcuts" }),
    ...Object.fromEntries(VIEWS.map(({ view }) => [view, () => go({ view })])),
  });
  const project = at.view === "tasks" ? at.project : undefined;
  const open = at.view === "task" ? at.task : "";
  const task = useRead("GetTask", { task: open }, { off: !open }).data;
  const current = open ? listOf(task).view : at.view;
  return (
    <nav className="sidebar" aria-label="Main">
      <Button icon={SquarePen} onClick={newTask} aria-keyshortcuts={ariaKeys("new_task")}>
        <span className="grow">New task</span>
        <Keys of="new_task" aria-hidden />
      </Button>
      <ul>
        <li>
          <button type="button" className="nav-item" onClick={newBatch}>
            <Layers />
            <span className="grow">New batch</span>
            <Keys of="new_batch" aria-hidden />
          </button>
        </li>
        <li>
          <button type="button" className="nav-item" onClick={() => palette.set("")}>
            <Search />
            <span className="grow">Search</span>
            <Keys of="palette" aria-hidden />
          </button>
        </li>
        {VIEWS.map(({ view, label, icon: Icon }) => (
          <li key={view}>
            <button
              type="button"
              className="nav-item"
              title={hint(label, view)}
              aria-current={view === current && !project ? "page" : undefined}
              onClick={() => go({ view })}
            >
              <Icon />
              {label} {view === "inbox" && <InboxCount />}
            </button>
          </li>
        ))}
      </ul>
      <ProjectNav current={project} />
    </nav>
  );
}

function InboxCount(): ReactNode {
  const items = useRead("GetInbox", {}).data;
  if (!items?.length) return null;
  return (
    <span
      className="nav-count figure"
      data-tone={items.some(({ kind }) => kind !== "review") ? "warning" : "neutral"}
    >
      {items.length}
    </span>
  );
}
