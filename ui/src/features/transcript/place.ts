import { useEffect, useState } from "react";
import type { RunId, TaskId } from "../../api/generated";
import { go } from "../../app/route";
import { createStore, useStore } from "../../lib/store";

/** An event of a run. `words` are what the user searched for. */
export type TranscriptPlace = { task: TaskId; run: RunId; seq: number; words: string };

/** Where a run's transcript is to open, as soon as it shows. */
const soughtPlace = createStore<TranscriptPlace | null>(null);

export function openTranscriptAt(place: TranscriptPlace): void {
  go({ view: "task", task: place.task, run: place.run });
  soughtPlace.set(place);
}

/**
 * Takes over the place that was asked for, so that the next visit to the run starts at its end again. `visit`
 * differs for each request. Once the user is `finding` something else, the place is given up.
 */
export function useTranscriptPlace(
  run: RunId,
  finding: boolean,
): (TranscriptPlace & { visit: string }) | undefined {
  const asked = useStore(soughtPlace);
  const [taken, setTaken] = useState<{ place?: TranscriptPlace; count: number }>({ count: 0 });
  useEffect(() => {
    if (asked?.run !== run) return;
    setTaken(({ count }) => ({ place: asked, count: count + 1 }));
    soughtPlace.set(null);
  }, [asked, run]);
  useEffect(() => {
    if (finding) setTaken(({ count }) => ({ count }));
  }, [finding]);
  return taken.place && { ...taken.place, visit: `place ${taken.count}` };
}
