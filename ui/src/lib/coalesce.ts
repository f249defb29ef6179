/**
 * Returns a trigger for `job`. The first call runs it at once; any number of calls while it runs, or in
 * the `gapMs` after, run it once more.
 */
export function coalesce(job: () => Promise<void>, gapMs: number): () => void {
  let busy = false;
  let again = false;
  const rest = (): void => {
    busy = false;
    if (again) trigger();
  };
  const trigger = (): void => {
    again = busy;
    if (busy) return;
    busy = true;
    void job().finally(() => setTimeout(rest, gapMs));
  };
  return trigger;
}
