import { Toggle } from "@base-ui/react/toggle";
import { ToggleGroup } from "@base-ui/react/toggle-group";
import type { ReactNode } from "react";
import "./segmented.css";

type Props<T extends string> = {
  label: string;
  value: T;
  options: Record<T, { label: string }>;
  onChange: (value: T) => void;
};

export function Segmented<T extends string>({ label, value, options, onChange }: Props<T>): ReactNode {
  return (
    <ToggleGroup
      className="segmented"
      aria-label={label}
      value={[value]}
      onValueChange={([next]) => next && onChange(next)}
    >
      {(Object.keys(options) as T[]).map((option) => (
        <Toggle key={option} value={option}>
          {options[option].label}
        </Toggle>
      ))}
    </ToggleGroup>
  );
}
