import { Select } from "@base-ui/react/select";
import { Check, ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import "./popup.css";

export type Option<T extends string> = { value: T; label: string; icon?: ReactNode; hint?: string };

type Props<T extends string> = {
  label: string;
  value: T;
  options: Option<T>[];
  onChange: (value: T) => void;
  /** Without a frame, for rows of properties. */
  quiet?: boolean;
  id?: string;
};

export function Picker<T extends string>({
  label,
  value,
  options,
  onChange,
  quiet,
  id,
}: Props<T>): ReactNode {
  const current = options.find((option) => option.value === value);
  return (
    <Select.Root<T>
      value={value}
      onValueChange={(next, { reason }) => {
        // Typing on a closed list would choose too, and a stray shortcut must not change a task.
        if (next !== null && next !== value && reason === "item-press") onChange(next);
      }}
    >
      <Select.Trigger
        id={id}
        aria-label={label}
        title={label}
        render={<Button variant={quiet ? "quiet" : "plain"} small={quiet} />}
      >
        {current?.icon}
        <span className="picker-value truncate">{current?.label ?? value}</span>
        {!quiet && <ChevronDown className="faint" />}
      </Select.Trigger>
      <Select.Portal>
        <Select.Positioner className="popup-layer" alignItemWithTrigger={false} align="start" sideOffset={4}>
          <Select.Popup className="popup">
            {options.map((option) => (
              <Select.Item key={option.value} value={option.value} className="popup-item">
                {option.icon}
                <Select.ItemText className="truncate">{option.label}</Select.ItemText>
                <span className="popup-hint truncate">{option.hint}</span>
                <Check visibility={option.value === value ? "visible" : "hidden"} />
              </Select.Item>
            ))}
          </Select.Popup>
        </Select.Positioner>
      </Select.Portal>
    </Select.Root>
  );
}
