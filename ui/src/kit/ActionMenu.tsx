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
            {entries
              .filter((entry) => entry !== false)
              .map(({ label, icon: Icon, danger, onSelect }) => (
                <Menu.Item key={label} className="popup-item" data-danger={danger} onClick={onSelect}>
                  <Icon />
                  {label}
                </Menu.Item>
              ))}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
