import { Layers, Search, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read";
import { ProjectNav } from "../features/projects/ProjectNav";
import { Button } from "../kit/Button";
import { MOD, useShortcuts } from "../lib/shortcuts";
import { dialog, go, listOf, palette, type Route } from "./route";
import { VIEWS } from "./views";

export function Sidebar({ at }: { at: Route }): ReactNode {
  const newTask = (): void => dialog.set("new-task");
  const newBatch = (): void => dialog.set("new-batch");
  useShortcuts({
    c: newTask,
    "mod+n": newTask,
    "mod+b": newBatch,
    "mod+k": () => palette.set(""),
    "?": () => go({ view: "settings", section: "Shortcuts" }),
    "mod+,": () => go({ view: "settings" }),
    ...Object.fromEntries(VIEWS.map(({ view }, index) => [`mod+${index + 1}`, () => go({ view })])),
  });
  const project = at.view === "tasks" ? at.project : undefined;
  const open = at.view === "task" ? at.task : "";
  const task = useRead("GetTask", { task: open }, { off: !open }).data;
  const current = open ? listOf(task).view : at.view;
  return (
    <nav className="sidebar" aria-label="Main">
      <Button icon={SquarePen} onClick={newTask} aria-keyshortcuts="C">
        <span className="grow">New task</span>
        <kbd aria-hidden>C</kbd>
      </Button>
      <ul>
        <li>
          <button type="button" className="nav-item" onClick={newBatch}>
            <Layers />
            <span className="grow">New batch</span>
            <kbd aria-hidden>{MOD} B</kbd>
          </button>
        </li>
        <li>
          <button type="button" className="nav-item" onClick={() => palette.set("")}>
            <Search />
            <span className="grow">Search</span>
            <kbd aria-hidden>{MOD} K</kbd>
          </button>
        </li>
        {VIEWS.map(({ view, label, icon: Icon }, index) => (
          <li key={view}>
            <button
              type="button"
              className="nav-item"
              title={`${label} (${MOD}+${index + 1})`}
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
