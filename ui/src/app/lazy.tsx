// Components whose code is read only when they are first shown. `React.lazy` would hold each back for 300 ms.

import { type ComponentType, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { type Hold, holdKeys } from "./heldKeys";
import { announceProblem } from "./Toast";

/** A dialog that takes longer to take the focus must not leave the keyboard dead. */
const FOCUS_WAIT_MS = 2000;

type Load<P> = () => Promise<ComponentType<P>>;

export type Lazy<P> = ((props: P) => ReactNode) & { preload: () => Promise<void> };

/** `useHold` decides how long the keys that are typed meanwhile are held. */
function lazy<P extends object>(load: Load<P>, useHold: (isLoaded: boolean) => void): Lazy<P> {
  let known: ComponentType<P> | undefined;
  const preload = async (): Promise<void> => {
    known ??= await load();
  };
  // biome-ignore lint/correctness/noComponentHookFactories: the factory is called once, at module level.
  function Loader(props: P): ReactNode {
    const [Loaded, setLoaded] = useState(() => known);
    useLayoutEffect(() => {
      if (!Loaded) preload().then(() => setLoaded(() => known), announceProblem);
    }, [Loaded]);
    useHold(!!Loaded);
    return Loaded && <Loaded {...props} />;
  }
  return Object.assign(Loader, { preload });
}

/** Holds keys from the first render, if `needed` then, and returns the hold. */
function useHeldKeys(needed: boolean): { current: Hold | null } {
  const hold = useRef<Hold | null>(null);
  const [holds] = useState(needed);
  useLayoutEffect(() => {
    if (!holds) return undefined;
    hold.current = holdKeys();
    return hold.current.drop;
  }, [holds]);
  return hold;
}

function useHoldUntilShown(isLoaded: boolean): void {
  const hold = useHeldKeys(!isLoaded);
  useEffect(() => {
    if (isLoaded) hold.current?.release();
  }, [isLoaded, hold]);
}

function useHoldUntilFocused(isLoaded: boolean): void {
  const hold = useHeldKeys(true);
  const [opener] = useState(() => document.activeElement);
  useEffect(() => {
    if (!isLoaded) return undefined;
    const release = (): void => void hold.current?.release();
    const check = (): void => {
      if (document.activeElement !== opener && document.activeElement?.closest(".modal")) release();
    };
    check();
    document.addEventListener("focusin", check);
    const timer = setTimeout(release, FOCUS_WAIT_MS);
    return () => {
      document.removeEventListener("focusin", check);
      clearTimeout(timer);
    };
  }, [isLoaded, opener, hold]);
}

/** Keys that are pressed while it loads act once it is shown. */
export function lazyView<P extends object>(load: Load<P>): Lazy<P> {
  return lazy(load, useHoldUntilShown);
}

/** Render it only while it is open. What is typed before it has the focus goes to its focused field. */
export function lazyDialog<P extends object>(load: Load<P>): Lazy<P> {
  return lazy(load, useHoldUntilFocused);
}
