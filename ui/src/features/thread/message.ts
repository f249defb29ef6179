// A task's message box, as other screens reach it without loading it.

import type { TaskId } from "../../api/generated";
import { type Store, savedText } from "../../lib/store";

export const COMPOSER_ID = "composer";

export function messageDraft(task: TaskId): Store<string> {
  return savedText(`draft:${task}`);
}

/** The focus was asked for while the task's page was still opening. */
let awaited = false;

export function focusComposer(): void {
  const box = document.getElementById(COMPOSER_ID);
  awaited = !box;
  box?.focus();
}

export function focusComposerIfAwaited(): void {
  if (awaited) focusComposer();
}
