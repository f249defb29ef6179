import type { KeyboardEvent, ReactNode } from "react";
import "./segmented.css";

type Props<T extends string> = {
  label: string;
  value: T;
  options: Record<T, { label: string }>;
  onChange: (value: T) => void;
};

const STEPS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget.parentElement?.children ?? [])] as HTMLElement[];
  buttons.at((buttons.indexOf(event.currentTarget) + step) % buttons.length)?.focus();
}

/** Chooses one of a few. Tab stops at the chosen one, and the arrow keys reach the others. */
export function Segmented<T extends string>({ label, value, options, onChange }: Props<T>): ReactNode {
  return (
    <fieldset className="segmented" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          tabIndex={option === value || !(value in options) ? 0 : -1}
          onClick={() => option !== value && onChange(option)}
          onKeyDown={moveFocus}
        >
          {options[option].label}
        </button>
      ))}
    </fieldset>
  );
}
