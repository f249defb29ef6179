import { invalid } from "../../api/problem";

/** A `stored` variable's value is never sent to the window, so an empty one means unchanged. */
export type EnvRow = { key: number; name: string; value: string; stored: boolean };

export function envRows(stored: string[]): EnvRow[] {
  return stored.map((name, key) => ({ key, name, value: "", stored: true }));
}

/** The variables to set and, as null, the ones to remove. */
export function envChanges(stored: string[], rows: EnvRow[]): Record<string, string | null> {
  const changes = new Map<string, string | null>(stored.map((name) => [name, null]));
  const seen = new Set<string>();
  for (const row of rows) {
    const name = row.name.trim();
    if (!name && !row.value) continue;
    if (!name) throw invalid("A variable has a value but no name.", "Name it, or remove its row.");
    if (seen.has(name)) throw invalid(`${name} is listed twice.`, "Remove one of its rows.");
    seen.add(name);
    if (row.stored && !row.value) changes.delete(name);
    else changes.set(name, row.value);
  }
  return Object.fromEntries(changes);
}
