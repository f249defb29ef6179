import type { Command } from "../../app/commands";
import { searchKey } from "../../lib/searchKey";

/** The commands that hold every typed word, those whose label does so first. */
export function matching(commands: Command[], typed: string): Command[] {
  const wanted = searchKey(typed);
  if (!wanted) return commands.filter(({ rare }) => !rare);
  const holds = (text: string): boolean =>
    wanted.split(" ").every((word) => ` ${searchKey(text)}`.includes(` ${word}`));
  const rank = ({ label }: Command): number =>
    searchKey(label).startsWith(wanted) ? 0 : holds(label) ? 1 : 2;
  return commands
    .filter(({ label, also = "" }) => holds(`${label} ${also}`))
    .toSorted((a, b) => rank(a) - rank(b));
}
