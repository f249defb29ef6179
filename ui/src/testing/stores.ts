// Notes every store that is made, so that a test can put them back as a new window would find them.

import type * as RealStores from "../lib/store";

const resets: (() => void)[] = [];
const savedTexts = new Set<RealStores.Store<string>>();

export function watched(real: typeof RealStores): typeof RealStores {
  return {
    ...real,
    createStore: (initial) => {
      const store = real.createStore(initial);
      resets.push(() => store.set(initial));
      return store;
    },
    savedText: (key) => {
      savedTexts.add(real.savedText(key));
      return real.savedText(key);
    },
  };
}

/** Resets what lives only as long as the window. */
export function resetMemory(): void {
  for (const reset of resets) reset();
}

/** Resets what outlives the window. */
export function resetStorage(): void {
  for (const store of savedTexts) store.set("");
  localStorage.clear();
}
