import type { Event, RunId } from "../../api/generated";
import { query } from "../../api/host";

const COPY_CHARS_MAX = 16 * 1024 * 1024;

function plain(event: Event): string {
  switch (event.kind) {
    case "text":
      return event.continues ? event.text : `\n\n${event.text}`;
    case "thinking":
      return event.continues ? event.text : `\n\n[thinking] ${event.text}`;
    case "tool_call":
      return `\n\n[${event.name}] ${event.summary}\n${event.input}`;
    case "tool_result":
      return `\n[${event.is_error ? "failed" : "result"}] ${event.output}`;
    case "permission":
      return `\n[${event.allowed ? "allowed" : "denied"}] ${event.summary}`;
    default:
      return `\n\n[${event.kind}] ${event.text}`;
  }
}

/** The whole run as text, for the clipboard. */
export async function plainTranscript(run: RunId): Promise<string> {
  let text = "";
  let after = 0;
  while (text.length < COPY_CHARS_MAX) {
    const page = await query("GetTranscript", { run, after, limit: 2000 });
    const last = page.at(-1);
    if (!last) return text.trimStart();
    text += page.map(plain).join("");
    after = last.seq;
  }
  return `${text.trimStart()}\n\n[Cut here: too long to copy. \`drover logs ${run}\` prints all of it.]`;
}
