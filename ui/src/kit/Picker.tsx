import { ChevronDown } from "lucide-react";
import { cloneElement, type KeyboardEvent, type ReactNode, useState } from "react";
import { Button } from "./Button";
import { loadedPopups, loadPopups, usePopups } from "./usePopups";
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

/** One that appears before the popups have loaded is a plain button, until it is first opened. */
export function Picker<T extends string>({
  label,
  value,
  options,
  onChange,
  quiet,
  id,
}: Props<T>): ReactNode {
  const current = options.find((option) => option.value === value);
  const [wasLoaded] = useState(() => loadedPopups.get() !== null);
  const [opened, setOpened] = useState(false);
  const popups = usePopups(wasLoaded || opened);
  const trigger = (
    <Button aria-label={label} title={label} variant={quiet ? "quiet" : "plain"} small={quiet}>
      {current?.icon}
      <span className="picker-value truncate">{current?.label ?? value}</span>
      {!quiet && <ChevronDown className="faint" />}
    </Button>
  );
  if (popups) return <popups.PickerList startsOpen={opened} {...{ trigger, id, value, options, onChange }} />;
  return cloneElement(trigger, {
    id,
    role: "combobox",
    "aria-haspopup": "listbox",
    "aria-expanded": false,
    onPointerEnter: loadPopups,
    onFocus: loadPopups,
    onClick: () => setOpened(true),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      setOpened(true);
    },
  });
}
