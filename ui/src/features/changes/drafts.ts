// Comments that have not been sent. Each keystroke is saved, as a row that scrolls away is unmounted.

import { useMemo } from "react";
import type { DiffLine, LineComment, TaskId } from "../../api/generated";
import { createStore, type Store, savedText, useStore } from "../../lib/store";

export type Anchor = Omit<LineComment, "text">;

const QUOTE_CHARS = 400;

type Wanted = { path: string; key: string };

/** The comment that should take the focus, by its `anchorKey`. */
export const wantsFocus: Store<Wanted | null> = createStore<Wanted | null>(null);

export function lineAnchor(path: string, line: DiffLine): Anchor {
  return {
    path,
    line: line.new_number ?? line.old_number ?? undefined,
    removed: line.kind === "removed",
    quote: [...line.text.slice(0, 2 * QUOTE_CHARS)].slice(0, QUOTE_CHARS).join(""),
  };
}

/** It holds the quote, so a comment never shows under other text that has taken its line's number. */
export function anchorKey({ path, line, removed, quote }: Anchor): string {
  return JSON.stringify([path, line, removed, quote]);
}

const saved = (task: TaskId): Store<string> => savedText(`comments:${task}`);
const parse = (text: string): LineComment[] => (text ? JSON.parse(text) : []);

export function useDrafts(task: TaskId): LineComment[] {
  const text = useStore(saved(task));
  return useMemo(() => parse(text), [text]);
}

function update(task: TaskId, change: (drafts: LineComment[]) => LineComment[]): void {
  const drafts = change(parse(saved(task).get()));
  saved(task).set(drafts.length > 0 ? JSON.stringify(drafts) : "");
}

export function isWritten({ text }: LineComment): boolean {
  return text.trim() !== "";
}

export function startDraft(task: TaskId, anchor: Anchor): void {
  const key = anchorKey(anchor);
  update(task, (drafts) => {
    const kept = drafts.filter(isWritten);
    return kept.some((draft) => anchorKey(draft) === key) ? kept : [...kept, { ...anchor, text: "" }];
  });
  wantsFocus.set({ path: anchor.path, key });
}

export function editDraft(task: TaskId, anchor: Anchor, text: string): void {
  update(task, (drafts) =>
    drafts.map((draft) => (anchorKey(draft) === anchorKey(anchor) ? { ...draft, text } : draft)),
  );
}

/** One that has been edited since is kept. */
export function removeDrafts(task: TaskId, gone: LineComment[]): void {
  update(task, (drafts) =>
    drafts.filter(
      (draft) => !gone.some((it) => anchorKey(it) === anchorKey(draft) && it.text === draft.text),
    ),
  );
}
