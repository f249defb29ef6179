// What the user has typed and not yet sent. It is saved at each key, so it survives closing, navigation and restarts.

import { useMemo } from "react";
import { type Store, savedText, useStore } from "./store";

/** What a dialog needs to know before it closes. */
export type Unsaved = {
  /** It differs from what the form started with. */
  dirty: boolean;
  /** The dialog shows it again next time, so the user may also close it and keep the draft. */
  keepable?: boolean;
  clear: () => void;
};

export type Draft<T> = Unsaved & { value: T; edit: (fields: Partial<T>) => void };

export type TextDraft = Unsaved & { value: string; set: (text: string) => void };

function parse<T>(saved: string): Partial<T> {
  try {
    const fields: unknown = JSON.parse(saved);
    return typeof fields === "object" && fields !== null ? fields : {};
  } catch {
    return {};
  }
}

/** The fields that differ from `initial`. */
function edited<T extends object>(fields: Partial<T>, initial: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && JSON.stringify(value) !== JSON.stringify(initial[name as keyof T]);
  return Object.fromEntries(Object.entries(fields).filter(differs)) as Partial<T>;
}

/**
 * The fields of a form, which must be JSON. Only the edited ones are saved, so the others follow `initial`.
 * `key` names both the form and what it edits, as in `agent:reviewer`.
 */
export function useDraft<T extends object>(key: string, initial: T): Draft<T> {
  const store = savedText(`form:${key}`);
  const saved = useStore(store);
  const fields = useMemo(() => parse<T>(saved), [saved]);
  return {
    value: { ...initial, ...fields },
    dirty: Object.keys(edited(fields, initial)).length > 0,
    edit: (more) => {
      const next = edited({ ...parse<T>(store.get()), ...more }, initial);
      store.set(Object.keys(next).length > 0 ? JSON.stringify(next) : "");
    },
    clear: () => store.set(""),
  };
}

/** The draft of a form with one text. */
export function useTextDraft(key: string, initial = ""): TextDraft {
  const { value, edit, dirty, clear } = useDraft(key, { text: initial });
  return { value: value.text, set: (text) => edit({ text }), dirty, clear };
}

/** A large draft as a store. Its parts keep their identity between edits, so rows that show them can be memoised. */
export function savedValue<T extends object>(key: string, blank: T): Store<T> {
  const saved = savedText(key);
  let last = { text: "", value: blank };
  return {
    get: () => {
      const text = saved.get();
      if (text !== last.text) last = { text, value: { ...blank, ...parse<T>(text) } };
      return last.value;
    },
    set: (value) => {
      last = { text: value === blank ? "" : JSON.stringify(value), value };
      saved.set(last.text);
    },
    subscribe: saved.subscribe,
  };
}

/** Several drafts that are kept or discarded as one, such as a text and its attachments. */
export function together(...drafts: Unsaved[]): Unsaved {
  return {
    dirty: drafts.some(({ dirty }) => dirty),
    clear: () => {
      for (const draft of drafts) draft.clear();
    },
  };
}
