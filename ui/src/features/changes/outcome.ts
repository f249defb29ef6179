import type { LeftPath, RestorePreview } from "../../api/generated";
import { command } from "../../api/host";
import { count } from "../../lib/format";

/** What an action did to the files. `undo` is the checkpoint that takes it back. */
export type Outcome = {
  text: string;
  undo?: string | null;
  /** The paths that the user should know of, by heading. */
  lists?: Record<string, (string | LeftPath)[]>;
  history?: Pick<RestorePreview, "refs" | "repaired">;
};

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export async function restore(checkpoint: string, said: string): Promise<Outcome> {
  const {
    undo,
    write,
    delete: deleted,
    left,
    ...history
  } = await command("RestoreCheckpoint", { checkpoint });
  const text = `${said}: ${count(write.length, "file")} written, ${deleted.length.toLocaleString()} deleted.`;
  return { text, undo, lists: { "Left as they are": left }, history };
}
