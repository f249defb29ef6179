import { useEffect, useState } from "react";

/** Longer than a double click, and than it takes to notice that something has appeared. */
const STEADY_MS = 600;

/** Whether `shown` has stayed the same for long enough that a click or a key can be meant for it. */
export function useSteady(shown: string): boolean {
  const [steady, setSteady] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSteady(shown), STEADY_MS);
    return () => {
      clearTimeout(timer);
      setSteady(undefined);
    };
  }, [shown]);
  return steady === shown;
}
