import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useLeaving } from "./Discard";
import { Input } from "./fields";

type Props = Omit<ComponentProps<typeof Input>, "onText"> & {
  value: string;
  /** Calls `saved` once the text is stored. Until then the field keeps what was typed. */
  onSave: (text: string, saved: () => void) => void;
};

/** Saves on Enter or on leaving. Esc asks before it goes back, and an update from outside never replaces an edit. */
export function InPlaceInput({ value, onSave, ...rest }: Props): ReactNode {
  const [edit, setEdit] = useState<{ text: string; savedOver?: string } | null>(null);
  if (edit?.savedOver !== undefined && edit.savedOver !== value) setEdit(null);
  const dirty = !!edit && edit.savedOver === undefined && edit.text !== value;
  const revert = (): void => setEdit(null);
  const { leave, question } = useLeaving({ dirty, clear: revert }, revert);
  const save = (): void => {
    // The question takes the focus, which is no reason to save.
    if (!edit || edit.savedOver !== undefined || question) return;
    if (edit.text === value) revert();
    else onSave(edit.text, () => setEdit((now) => (now === edit ? { ...edit, savedOver: value } : now)));
  };
  // A field that is removed, as when a key opens another view, is told of no blur.
  const saveOnRemoval = useEffectEvent(save);
  useEffect(() => () => saveOnRemoval(), []);
  return (
    <>
      <Input
        {...rest}
        value={edit?.text ?? value}
        onText={(text) => setEdit({ text })}
        onBlur={save}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.nativeEvent.isComposing) save();
          if (event.key !== "Escape") return;
          if (!edit) return event.currentTarget.blur();
          // It concerns only the edit, and leaves open a dialog that the field is in.
          event.stopPropagation();
          leave();
        }}
      />
      {question}
    </>
  );
}
