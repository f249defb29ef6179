import { useEffect } from "react";
import type { Matches, RunId } from "../../api/generated";
import { watchTranscript } from "../../api/live";
import { useRead } from "../../api/read";
import { coalesce } from "../../lib/coalesce";
import { useSettled } from "../../lib/useSettled";

/** Each search reads the whole run. */
const GAP_MS = 2000;

/** The events of a run that hold `typed`, kept up as the run goes on. */
export function useMatches(run: RunId, typed: string): { matches: Matches | undefined; problem: unknown } {
  const text = useSettled(typed);
  const off = !text.trim();
  const { data, error, refetch } = useRead("SearchTranscript", { run, text }, { off, brief: true });
  useEffect(() => {
    if (off) return;
    const again = async (): Promise<void> => void (await refetch({ cancelRefetch: false }));
    return watchTranscript(run, coalesce(again, GAP_MS));
  }, [run, off, refetch]);
  return { matches: text === typed ? data : undefined, problem: error };
}
