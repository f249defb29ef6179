import type { Gate } from "../../api/generated";
import { command } from "../../api/host";
import { type Store, savedText } from "../../lib/store";
import { moveToMessage } from "../thread/message";

export type Answer = "approve" | "always" | "deny";

/** The gates whose answer is on its way. The engine can announce one as settled before it replies. */
const answering = new Set<string>();

export function noteDraft(gate: string): Store<string> {
  return savedText(`note:${gate}`);
}

/** Sends the answer, with the note if one was typed. */
export async function answerGate(gate: string, answer: Answer): Promise<void> {
  const draft = noteDraft(gate);
  const note = draft.get().trim() ? draft.get() : undefined;
  answering.add(gate);
  try {
    if (answer === "deny") await command("DenyGate", { gate, note });
    else await command("ApproveGate", { gate, always: answer === "always", note });
    draft.set("");
  } finally {
    answering.delete(gate);
  }
}

/** Moves the note of a gate that was settled elsewhere to its task's message box. */
export function rescueNote({ id, task }: Gate): void {
  if (!answering.has(id)) moveToMessage(noteDraft(id), task);
}
