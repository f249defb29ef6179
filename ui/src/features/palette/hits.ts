import type { Hit } from "../../api/generated";
import { go } from "../../app/route";
import { openThreadAt } from "../thread/place";
import { openTranscriptAt } from "../transcript/place";

export function hitKey({ task, place }: Hit): string {
  return [task, ...Object.values(place)].join(" ");
}

/** Opens the task at the place where `words` were found. */
export function openHit({ task, place }: Hit, words: string): void {
  if (place.kind === "transcript") openTranscriptAt({ task, run: place.run, seq: place.seq, words });
  else if (place.kind === "post") openThreadAt({ task, post: place.post, words });
  else if (place.kind === "instruction") openThreadAt({ task, words });
  else go({ view: "task", task });
}
