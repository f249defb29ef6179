import { useCallback, useSyncExternalStore } from "react";

/** Whether the window is at least this wide. */
export function useWide(px: number): boolean {
  const subscribe = useCallback((changed: () => void) => {
    window.addEventListener("resize", changed);
    return () => window.removeEventListener("resize", changed);
  }, []);
  return useSyncExternalStore(subscribe, () => window.innerWidth >= px);
}
