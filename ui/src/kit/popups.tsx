// The parts of menus and pickers that need Base UI. It is large, so `usePopups` loads them on first use.

import { Menu } from "@base-ui/react/menu";
import { Select } from "@base-ui/react/select";
import { Check } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { MenuEntry } from "./ActionMenu";
import type { Option } from "./Picker";

/** A menu opens under a button, or at the pointer. `byKey` puts the keyboard on its first item. */
export type Opening = { anchor: Element | { x: number; y: number }; byKey: boolean };

type MenuProps = Opening & { onClose: () => void; children: ReactNode };

/** When it closes, `lib/focus.ts` gives the focus back. */
export function MenuPopup({ anchor, byKey, onClose, children }: MenuProps): ReactNode {
  const atPointer = !(anchor instanceof Element);
  return (
    <Menu.Root open onOpenChange={onClose}>
      <Menu.Portal>
        <Menu.Positioner
          className="popup-layer"
          anchor={atPointer ? { getBoundingClientRect: () => new DOMRect(anchor.x, anchor.y) } : anchor}
          align={atPointer ? "start" : "end"}
          sideOffset={4}
        >
          <Menu.Popup
            className="popup"
            finalFocus={false}
            onFocus={({ target, currentTarget }) => {
              if (byKey && target === currentTarget)
                target.querySelector<HTMLElement>(".popup-item")?.focus();
            }}
            onKeyDown={(event) => {
              if (event.key !== "Tab") return;
              event.preventDefault();
              onClose();
            }}
          >
            {children}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

export function MenuItem({ label, icon: Icon, danger, onSelect }: MenuEntry): ReactNode {
  return (
    <Menu.Item className="popup-item" data-danger={danger} onClick={onSelect}>
      <Icon />
      {label}
    </Menu.Item>
  );
}

type ListProps<T extends string> = {
  trigger: ReactElement;
  id: string | undefined;
  startsOpen: boolean;
  value: T;
  options: Option<T>[];
  onChange: (value: T) => void;
};

export function PickerList<T extends string>(props: ListProps<T>): ReactNode {
  const { trigger, id, startsOpen, value, options, onChange } = props;
  return (
    <Select.Root<T>
      value={value}
      defaultOpen={startsOpen}
      onValueChange={(next, { reason }) => {
        // Typing on a closed list would choose too, and a stray shortcut must not change a task.
        if (next !== null && next !== value && reason === "item-press") onChange(next);
      }}
    >
      <Select.Trigger id={id} render={trigger} />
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
