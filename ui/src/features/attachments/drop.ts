import { useEffect, useEffectEvent } from "react";
import { watchDrops } from "../../api/host";
import { createStore, useStore } from "../../lib/store";

const hovering = createStore(false);
/** A drop goes to the newest, which is a dialog's if one is open. */
const takers: ((paths: string[]) => void)[] = [];
watchDrops(hovering.set, (paths) => takers.at(-1)?.(paths));

/** Takes the files that are dropped on the window, and says whether some are being held over it. */
export function useDrop(take: (paths: string[]) => void): boolean {
  const onDrop = useEffectEvent(take);
  useEffect(() => {
    const taker = (paths: string[]): void => onDrop(paths);
    takers.push(taker);
    return () => void takers.splice(takers.indexOf(taker), 1);
  }, []);
  return useStore(hovering);
}
