// A task's text that starts with the address of an issue.

import type { AddTask, Issue } from "../../api/generated";

/**
 * Splits a text into its first word and the user's note, if that word could be an issue's address. Only the engine
 * knows whether it is one. This spares it the question for ordinary text.
 */
export function splitAddress(text: string): { address: string; note: string } {
  const [first = ""] = text.trim().split(/\s/, 1);
  if (!/\/issues\/\d/i.test(first)) return { address: "", note: "" };
  return { address: first, note: text.trim().slice(first.length).trim() };
}

export function issueFields(
  { url, title, body }: Issue,
  note: string,
): Pick<AddTask, "issue" | "title" | "body"> {
  return { issue: url, title, body: note ? `${body}\n\nFrom the user:\n${note}` : body };
}
