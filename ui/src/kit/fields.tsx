import { Switch } from "@base-ui/react/switch";
import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import "./fields.css";

type FieldProps = { label: string; hint?: string; children: (id: string) => ReactNode };

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
      {hint && <p className="field-hint">{hint}</p>}
    </div>
  );
}

type InputProps = ComponentProps<"input"> & { onText: (text: string) => void; mono?: boolean };

export function Input({ onText, mono, ...rest }: InputProps): ReactNode {
  return (
    <input
      className={mono ? "input mono" : "input"}
      autoComplete="off"
      spellCheck={false}
      onChange={(event) => onText(event.target.value)}
      {...rest}
    />
  );
}

type InPlaceProps = Omit<InputProps, "onText"> & {
  value: string;
  /** Calls `saved` once the text is stored. Until then the field keeps what was typed. */
  onSave: (text: string, saved: () => void) => void;
};

/** Saves on Enter or on leaving; Escape goes back. An update from outside never replaces an edit. */
export function InPlaceInput({ value, onSave, ...rest }: InPlaceProps): ReactNode {
  const [edit, setEdit] = useState<{ text: string; savedOver?: string } | null>(null);
  if (edit?.savedOver !== undefined && edit.savedOver !== value) setEdit(null);
  const save = (): void => {
    if (!edit || edit.savedOver !== undefined) return;
    if (edit.text === value) setEdit(null);
    else onSave(edit.text, () => setEdit((now) => (now === edit ? { ...edit, savedOver: value } : now)));
  };
  return (
    <Input
      {...rest}
      value={edit?.text ?? value}
      onText={(text) => setEdit({ text })}
      onBlur={save}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !event.nativeEvent.isComposing) save();
        if (event.key !== "Escape") return;
        if (!edit) return event.currentTarget.blur();
        // It takes back the edit, and leaves open a dialog that the field is in.
        event.stopPropagation();
        setEdit(null);
      }}
    />
  );
}

type TextBoxProps = Omit<ComponentProps<"textarea">, "ref"> & {
  value: string;
  onText: (text: string) => void;
  /** Enter calls it, and Shift+Enter starts a new line. */
  onEnter?: () => void;
};

/** A text area that grows with its text, up to its `max-height`. */
export function TextBox({ value, onText, onEnter, onKeyDown, ...rest }: TextBoxProps): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "auto";
    if (value) box.current.style.height = `${box.current.scrollHeight + 2}px`;
  }, [value]);
  return (
    <textarea
      className="input"
      {...rest}
      ref={box}
      onFocus={({ currentTarget }) => {
        // A draft goes on at its end.
        if (!currentTarget.selectionEnd) currentTarget.setSelectionRange(value.length, value.length);
      }}
      value={value}
      onChange={(event) => onText(event.target.value)}
      onKeyDown={(event) => {
        onKeyDown?.(event);
        // WebKit ends a composition before the Enter that confirms it, which only the key code reveals.
        const composing = event.nativeEvent.isComposing || event.keyCode === 229;
        if (!onEnter || event.key !== "Enter" || event.shiftKey || composing) return;
        event.preventDefault();
        onEnter();
      }}
    />
  );
}

type ToggleProps = { label: string; on: boolean; onChange: (on: boolean) => void };

export function Toggle({ label, on, onChange }: ToggleProps): ReactNode {
  return (
    <Switch.Root className="toggle" aria-label={label} title={label} checked={on} onCheckedChange={onChange}>
      <Switch.Thumb className="toggle-thumb" />
    </Switch.Root>
  );
}
