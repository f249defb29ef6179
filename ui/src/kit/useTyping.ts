import { type DOMAttributes, type SyntheticEvent, useState } from "react";
import type { Unsaved } from "../lib/draft";

type TextField = HTMLInputElement | HTMLTextAreaElement;
type Typing = Unsaved & { listeners: Pick<DOMAttributes<HTMLElement>, "onFocus" | "onInput"> };

/** A picker's search box sends its events here too, but it is outside the form and holds nothing to keep. */
function textField({ target, currentTarget }: SyntheticEvent): TextField | null {
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  return isField && currentTarget.contains(target) ? target : null;
}

/** Whether a text field of the form that has the `listeners` differs from what it first held. */
export function useTyping(): Typing {
  const [first] = useState(() => new Map<TextField, string>());
  const [dirty, setDirty] = useState(false);
  return {
    dirty,
    clear: () => setDirty(false),
    listeners: {
      onFocus: (event) => {
        const field = textField(event);
        if (field && !first.has(field)) first.set(field, field.value);
      },
      onInput: () => setDirty([...first].some(([field, text]) => field.value !== text)),
    },
  };
}
