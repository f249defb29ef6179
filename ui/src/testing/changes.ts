// A task's changes for component tests, with an engine that keeps the Viewed marks.

import type { ChangedFile, Changes, Comparison, DiffLine, FileDiff, Hunk } from "../api/generated";
import { host } from "./host";

const KINDS = { "+": "added", "-": "removed", " ": "context" } as const;

export const COMPARISON: Comparison = { folder: 1, unmerged: true, from: "base", to: "work" };

export function aFile(path: string, fields?: Partial<ChangedFile>): ChangedFile {
  return {
    path,
    status: "modified",
    old_path: null,
    old_mode: "100644",
    new_mode: "100644",
    added: 1,
    removed: 1,
    binary: false,
    version: "1",
    viewed: false,
    generated: false,
    ...fields,
  };
}

/** Each line starts with its sign, as in a patch. `oldStart` and `newStart` are the first numbers. */
export function aHunk(patch: string[], oldStart = 1, newStart = oldStart): Hunk {
  let [old, now] = [oldStart, newStart];
  const lines = patch.map((line): DiffLine => {
    const kind = KINDS[line[0] as keyof typeof KINDS];
    return {
      kind,
      old_number: kind === "added" ? null : old++,
      new_number: kind === "removed" ? null : now++,
      text: line.slice(1),
      no_newline: false,
    };
  });
  return { header: `@@ -${oldStart} +${newStart} @@`, lines };
}

export function aDiff(...hunks: Hunk[]): FileDiff {
  return { hunks, binary: false, cut: false };
}

export function someChanges(files: ChangedFile[], fields?: Partial<Changes>): Changes {
  return {
    files,
    left_out: [],
    comparison: COMPARISON,
    partial: false,
    folder: null,
    actions: ["merge", "pr", "discard"],
    message: "Fix the login",
    last_review: null,
    ...fields,
  };
}

/** Answers for these changes. A file that is not among the `diffs` has one changed line. */
export function answerChanges(changes: Changes, diffs: Record<string, FileDiff> = {}): void {
  host.answer({
    GetChanges: () => changes,
    GetDiffs: ({ files }) =>
      files.map(({ path }) => diffs[path] ?? aDiff(aHunk([`-old ${path}`, `+new ${path}`]))),
    MarkViewed: ({ files, viewed }) => {
      for (const file of changes.files)
        if (files.some(({ path }) => path === file.path)) file.viewed = viewed;
      return null;
    },
    GetInbox: [],
    GetHistory: [],
    LookAtWork: null,
  });
}
