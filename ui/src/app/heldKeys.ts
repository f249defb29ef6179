// Holds what is typed while a dialog or a view is on its way, and passes it on once that is there.

type Held = KeyboardEvent | { pasted: string };

export type Hold = {
  /** Passes everything on to whatever has the focus, in order. */
  release: () => Promise<void>;
  drop: () => void;
};

export function holdKeys(): Hold {
  const held: Held[] = [];
  const stop = new AbortController();
  let replaying = false;
  let released = false;

  const hold = (event: Event, item: Held): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
    held.push(item);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // These belong to the system or the menu bar, which would not act on a copy.
    const isCommand = (event.ctrlKey || event.metaKey) !== event.altKey && event.key !== "Enter";
    if (!replaying && !isCommand && !event.isComposing) hold(event, event);
  };
  const onPaste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData("text/plain");
    if (pasted) hold(event, { pasted });
  };
  window.addEventListener("keydown", onKeyDown, { capture: true, signal: stop.signal });
  window.addEventListener("paste", onPaste, { capture: true, signal: stop.signal });

  return {
    release: async () => {
      if (released) return;
      released = true;
      let wasText = false;
      while (held.length > 0) {
        // React first draws what the last key did, which for text needs no new task. New keys queue up meanwhile.
        await (wasText ? null : new Promise((resolve) => setTimeout(resolve)));
        replaying = true;
        const next = held.shift();
        wasText = !!next && replay(next);
        replaying = false;
      }
      stop.abort();
    },
    drop: () => {
      // A key that is being passed on may itself have closed the dialog, and the rest are for what follows.
      if (!released) stop.abort();
    },
  };
}

/** A copy of an event reaches its handlers but edits nothing, so the edit is made here. Returns whether it was text. */
function replay(item: Held): boolean {
  const target = document.activeElement ?? document.body;
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  const field = isField && target.selectionStart !== null ? target : null;
  if ("pasted" in item) {
    if (field) edit(field, item.pasted);
    return true;
  }
  const { key, code, shiftKey, ctrlKey, metaKey, altKey } = item;
  const init = { key, code, shiftKey, ctrlKey, metaKey, altKey, bubbles: true, cancelable: true };
  if (!target.dispatchEvent(new KeyboardEvent("keydown", init)) || !field) return false;
  if ([...key].length === 1) edit(field, key);
  else if (key === "Backspace") edit(field, "");
  else if (key === "Enter" && field instanceof HTMLTextAreaElement) edit(field, "\n");
  else if (key === "Enter") field.form?.requestSubmit();
  return key !== "Enter";
}

/** Replaces the selection. With no text and no selection, it deletes the character before the caret. */
function edit(field: HTMLInputElement | HTMLTextAreaElement, text: string): void {
  const end = field.selectionEnd ?? 0;
  let before = field.value.slice(0, field.selectionStart ?? 0);
  if (!text && before.length === end) before = before.replace(/.$/su, "");
  // React ignores a value that is set through the element's own property.
  Reflect.set(Object.getPrototypeOf(field), "value", before + text + field.value.slice(end), field);
  field.setSelectionRange(before.length + text.length, before.length + text.length);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
