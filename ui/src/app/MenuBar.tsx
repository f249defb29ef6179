import { type ReactNode, useEffect } from "react";
import type { TaskId } from "../api/generated";
import { describeView } from "../api/host";
import { useRead } from "../api/read";
import { checks, moves, runActions } from "../features/task/actions";
import { openActions } from "../features/task/open";
import { useShortcuts } from "../lib/shortcuts";
import { useStore } from "../lib/store";
import { useCommands } from "./commands";
import { taskItems } from "./intents";
import { palette, type Route } from "./route";
import { type Selection, selectedRow } from "./selection";

/** Draws nothing: it keeps the native menu bar, the palette and the window's title in step with the page. */
export function MenuBar({ at }: { at: Route }): ReactNode {
  const row = useStore(selectedRow);
  const open = at.view === "task" ? at.task : null;
  const selection = at.view === "task" ? at : row;
  return selection ? <Selected selection={selection} open={open} /> : <Described open={null} actions={[]} />;
}

function Selected({ selection, open }: { selection: Selection; open: TaskId | null }): ReactNode {
  const task = useRead("GetTask", { task: selection.task }).data;
  const runs = useRead("ListRuns", { task: selection.task }).data;
  const actions = task && runs ? [...runActions(task, runs, selection), ...openActions(task, runs)] : [];
  useCommands(selection.task, [...actions, ...(task ? [...checks(task), ...moves(task)] : [])]);
  const items = Object.fromEntries(actions.map(({ name, onSelect }) => [name, onSelect]));
  useShortcuts({ ...items, move_task: () => palette.set("Move to ") });
  useEffect(() => {
    taskItems.set(items);
    return () => taskItems.set({});
  });
  return <Described open={open} actions={actions.map(({ name }) => name)} />;
}

function Described({ open, actions }: { open: TaskId | null; actions: string[] }): ReactNode {
  const names = actions.join();
  useEffect(() => {
    describeView({ title: open ? `${open} – Drover` : "Drover", task: open, actions: names.split(",") });
  }, [open, names]);
  return null;
}
