// What the command palette offers. Whatever is on screen adds its own commands for as long as it is.

import { useEffect, useId } from "react";
import type { MenuEntry } from "../kit/ActionMenu";
import type { Shortcut } from "../lib/shortcutTable";

export type Command = MenuEntry & {
  /** Its keys are shown beside it. */
  shortcut?: Shortcut;
  /** Other words that find it. */
  also?: string;
  /** It is listed only once something has been typed. */
  rare?: boolean;
};

export type CommandGroup = { heading: string; commands: Command[] };

const offered = new Map<string, CommandGroup>();

export function useCommands(heading: string, commands: (Command | false)[]): void {
  const id = useId();
  useEffect(() => {
    offered.set(id, { heading, commands: commands.filter((command) => command !== false) });
  });
  useEffect(() => () => void offered.delete(id), [id]);
}

/** Groups of one heading are merged, and a command that two of them offer is listed once. */
export function offeredCommands(): CommandGroup[] {
  const groups = new Map<string, Map<string, Command>>();
  for (const { heading, commands } of offered.values()) {
    const group = groups.get(heading) ?? new Map();
    for (const command of commands) group.set(command.label, { ...group.get(command.label), ...command });
    groups.set(heading, group);
  }
  return [...groups].map(([heading, commands]) => ({ heading, commands: [...commands.values()] }));
}
