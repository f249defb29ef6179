// A task's message box, as other screens reach it without loading it.

import type { TaskId } from "../../api/generated";
import { announce } from "../../app/Toast";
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

/** Keeps an answer to something that no longer asks for one, by moving it to the task's message box. */
export function moveToMessage(answer: Store<string>, task: TaskId): void {
  if (!answer.get().trim()) return;
  const message = messageDraft(task);
  message.set([message.get(), answer.get()].filter(Boolean).join("\n\n"));
  answer.set("");
  announce(`That was settled before you answered. Your text is in the message box of ${task}.`);
}
