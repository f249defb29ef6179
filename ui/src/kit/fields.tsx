import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef } from "react";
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
    <button
      type="button"
      role="switch"
      className="toggle"
      aria-label={label}
      title={label}
      aria-checked={on}
      onClick={() => onChange(!on)}
    >
      <span className="toggle-thumb" />
    </button>
  );
}
