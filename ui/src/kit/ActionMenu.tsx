import { ContextMenu } from "@base-ui/react/context-menu";
import { Menu } from "@base-ui/react/menu";
import { Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { IconButton } from "./Button";
import "./popup.css";

export type MenuEntry = { label: string; icon: LucideIcon; danger?: boolean; onSelect: () => void };

type Props = {
  /** `false` leaves an entry out. */
  entries: (MenuEntry | false)[];
} & ({ label: string } | { trigger: ReactElement });

export function ActionMenu({ entries, ...opener }: Props): ReactNode {
  return (
    <Menu.Root>
      <Menu.Trigger
        render={"trigger" in opener ? opener.trigger : <IconButton icon={Ellipsis} label={opener.label} />}
      />
      <Menu.Portal>
        <Menu.Positioner className="popup-layer" align="end" sideOffset={4}>
          <Menu.Popup className="popup">
            <MenuItems entries={entries} />
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

/** Gives a row a context menu, whose children are `MenuItems`. */
export function RowMenu({ row, children }: { row: ReactElement; children: ReactNode }): ReactNode {
  return (
    <ContextMenu.Root>
      <ContextMenu.Trigger
        render={row}
        onContextMenuCapture={(event) => {
          // Text keeps the system's menu, with Copy and Paste.
          if (isOnText(event.target)) event.stopPropagation();
        }}
      />
      <ContextMenu.Portal>
        <ContextMenu.Positioner className="popup-layer" sideOffset={4}>
          <ContextMenu.Popup className="popup" data-context>
            {children}
          </ContextMenu.Popup>
        </ContextMenu.Positioner>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}

function isOnText(target: EventTarget): boolean {
  if (!(target instanceof Element)) return false;
  return (
    target.matches("input, textarea") || (!!target.closest(".selectable") && !getSelection()?.isCollapsed)
  );
}

export function MenuItems({ entries }: Pick<Props, "entries">): ReactNode {
  return entries
    .filter((entry) => entry !== false)
    .map(({ label, icon: Icon, danger, onSelect }) => (
      <Menu.Item key={label} className="popup-item" data-danger={danger} onClick={onSelect}>
        <Icon />
        {label}
      </Menu.Item>
    ));
}
