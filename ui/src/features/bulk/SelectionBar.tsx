import { X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useCommands } from "../../app/commands";
import { lazyDialog } from "../../app/lazy";
import { useSelectRow } from "../../app/selection";
import { Button, IconButton } from "../../kit/Button";
import { ariaKeys, hint, useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { cursor, destination } from "../tasks/cursor";
import { select, selected } from "../tasks/selection";
import { bulkCommands, bulkDialog, KINDS } from "./kinds";
import "./bulk.css";

const BulkDialog = lazyDialog(() => import("./BulkDialog").then((module) => module.BulkDialog));

/** Offers what can be done to the selected tasks. With none selected, the same keys act on the task at the cursor. */
export function SelectionBar({ archived }: { archived: boolean }): ReactNode {
  const tasks = useStore(selected);
  const atCursor = useStore(cursor)?.task;
  const request = useStore(bulkDialog);
  const isSelecting = tasks.size > 0;
  const commands = isSelecting
    ? bulkCommands(tasks, archived)
    : // The Run menu already stops a single task.
      atCursor
      ? bulkCommands([atCursor], archived).filter(({ kind }) => kind !== "stop")
      : [];
  // The Run menu acts on one task, so it must not seem to act on several.
  useSelectRow(isSelecting ? undefined : atCursor);
  useCommands(isSelecting || !atCursor ? "Selected tasks" : atCursor, commands);
  useShortcuts(Object.fromEntries(commands.map(({ shortcut, onSelect }) => [shortcut, onSelect])));
  useEffect(() => () => bulkDialog.set(null), []);

  // The bar may be about to go, so the place to come back to is the cursor.
  const backToRows = (): void => destination.set(cursor.get());
  return (
    <>
      {isSelecting && (
        <section className="selection-bar" aria-label="Selection">
          <span className="strong figure" role="status">
            {tasks.size} selected
          </span>
          {commands.map(({ kind, icon, shortcut, onSelect }) => (
            <Button
              key={kind}
              variant="quiet"
              icon={icon}
              title={hint(KINDS[kind].verb, shortcut)}
              aria-keyshortcuts={ariaKeys(shortcut)}
              onClick={onSelect}
            >
              {KINDS[kind].verb}…
            </Button>
          ))}
          <IconButton
            icon={X}
            label="Clear the selection"
            title={hint("Clear the selection", "select_none")}
            onClick={() => {
              select([]);
              backToRows();
            }}
          />
        </section>
      )}

      {request && (
        <BulkDialog
          {...request}
          onClose={() => {
            bulkDialog.set(null);
            backToRows();
          }}
        />
      )}
    </>
  );
}
