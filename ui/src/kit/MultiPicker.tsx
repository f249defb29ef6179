import { Popover } from "@base-ui/react/popover";
import { Command as Menu } from "cmdk";
import { Check } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import "./popup.css";

type Props = { label: string; trigger: ReactElement; children: ReactNode };

/** Chooses several of many. Its child is a `Choices`, which is mounted only while it is open. */
export function MultiPicker({ label, trigger, children }: Props): ReactNode {
  return (
    <Popover.Root>
      <Popover.Trigger render={trigger} />
      <Popover.Portal>
        <Popover.Positioner className="popup-layer" align="start" sideOffset={4}>
          <Popover.Popup className="popup multi-picker" aria-label={label}>
            {children}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}

type ChoicesProps<T> = {
  placeholder: string;
  search: string;
  onSearch: (text: string) => void;
  /** Those that match the search. */
  options: { value: T; name: string; title: ReactNode }[];
  chosen: T[];
  onChange: (chosen: T[]) => void;
};

export function Choices<T extends string | number>(props: ChoicesProps<T>): ReactNode {
  const { placeholder, search, onSearch, options, chosen, onChange } = props;
  const toggle = (value: T): void =>
    onChange(chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value]);
  return (
    <Menu label={placeholder} shouldFilter={false} loop vimBindings={false}>
      <Menu.Input placeholder={placeholder} value={search} onValueChange={onSearch} />
      <Menu.List label="Matches" hidden={options.length === 0}>
        {options.map(({ value, name, title }) => (
          <Menu.Item
            key={value}
            className="popup-item"
            value={String(value)}
            aria-checked={chosen.includes(value)}
            onSelect={() => toggle(value)}
          >
            <span className="figure faint">{name}</span>
            <span className="grow truncate">{title}</span>
            <Check visibility={chosen.includes(value) ? "visible" : "hidden"} />
          </Menu.Item>
        ))}
      </Menu.List>
      {options.length === 0 && <p className="faint">Nothing matches.</p>}
    </Menu>
  );
}
