import { useSyncExternalStore } from "react";

/** A value that outlives the components that show it. */
export type Store<T> = {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
};

export function createStore<T>(initial: T): Store<T> {
  let value = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set: (next) => {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

const saved = new Map<string, Store<string>>();

/** A text that also outlives the window, such as a draft or a preference. Empty is unset. */
export function savedText(key: string): Store<string> {
  const known = saved.get(key);
  if (known) return known;
  const store = createStore(localStorage.getItem(key) ?? "");
  store.subscribe(() => {
    localStorage.removeItem(key);
    try {
      if (store.get()) localStorage.setItem(key, store.get());
    } catch {
      // Over the storage quota, the text still lives as long as the window.
    }
  });
  saved.set(key, store);
  return store;
}
