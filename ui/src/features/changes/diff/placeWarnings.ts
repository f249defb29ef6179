import type { DiffLine, Warning } from "../../../api/generated";

/** Finds the line of a file's diff that a warning is about. One about a removal has the old file's number. */
export function lineOf<T extends DiffLine>({ code, line }: Warning, lines: T[]): T | undefined {
  if (line === null) return undefined;
  const removed = lines.find(({ kind, old_number }) => kind === "removed" && old_number === line);
  const present = lines.find(({ new_number }) => new_number === line);
  if (code === "test_removed" || code === "assertion_lost") return removed ?? present;
  return present?.kind === "added" ? present : (removed ?? present);
}
