import { Ellipsis, type LucideIcon } from "lucide-react";
import { cloneElement, type MouseEvent, type ReactElement, type ReactNode, useState } from "react";
import { createPortal } from "react-dom";
import { IconButton } from "./Button";
import type { Opening } from "./popups";
import { loadPopups, usePopups } from "./usePopups";
import "./popup.css";

export type MenuEntry = { label: string; icon: LucideIcon; danger?: boolean; onSelect: () => void };

type Props = {
  /** `false` leaves an entry out. */
  entries: (MenuEntry | false)[];
} & ({ label: string } | { trigger: ReactElement });

type Opener = ReactElement<Record<string, unknown>>;

export function ActionMenu({ entries, ...opener }: Props): ReactNode {
  const [opening, setOpening] = useState<Opening | null>(null);
  const trigger = "trigger" in opener ? opener.trigger : <IconButton icon={Ellipsis} label={opener.label} />;
  const open = ({ currentTarget, detail }: MouseEvent<HTMLElement>): void => {
    // On macOS a click does not focus a button, and the focus must have a place to return to.
    currentTarget.focus();
    setOpening(opening ? null : { anchor: currentTarget, byKey: detail === 0 });
  };
  return (
    <>
      {cloneElement(trigger as Opener, {
        "aria-haspopup": "menu",
        "aria-expanded": !!opening,
        "data-popup-open": opening ? "" : undefined,
        onPointerEnter: loadPopups,
        onFocus: loadPopups,
        onClick: open,
      })}
      {opening && (
        <OpenMenu opening={opening} onClose={() => setOpening(null)}>
          <MenuItems entries={entries} />
        </OpenMenu>
      )}
    </>
  );
}

/** Gives a row a context menu, whose children are `MenuItems`. */
export function RowMenu({ row, children }: { row: ReactElement; children: ReactNode }): ReactNode {
  const [opening, setOpening] = useState<Opening | null>(null);
  const open = (event: MouseEvent): void => {
    // Text keeps the system's menu, with Copy and Paste. A dialog that the row has opened is not part of it.
    if (isOnText(event.target) || !event.currentTarget.contains(event.target as Node)) return;
    event.preventDefault();
    event.stopPropagation();
    setOpening({ anchor: { x: event.clientX, y: event.clientY }, byKey: false });
  };
  // The press that asks for the menu can end in a click on the row, before the menu is there to cover it.
  const onClickCapture = (event: MouseEvent): void => {
    if (opening && event.currentTarget.contains(event.target as Node)) event.stopPropagation();
  };
  return (
    <>
      {cloneElement(row as Opener, {
        "data-popup-open": opening ? "" : undefined,
        onContextMenu: open,
        onClickCapture,
      })}
      {opening && (
        <OpenMenu opening={opening} onClose={() => setOpening(null)}>
          {children}
        </OpenMenu>
      )}
    </>
  );
}

function isOnText(target: EventTarget): boolean {
  if (!(target instanceof Element)) return false;
  return (
    target.matches("input, textarea") || (!!target.closest(".selectable") && !getSelection()?.isCollapsed)
  );
}

type OpenProps = { opening: Opening; onClose: () => void; children: ReactNode };

function OpenMenu({ opening, ...rest }: OpenProps): ReactNode {
  const popups = usePopups(true);
  // Base UI leaves focus guards where it is rendered, and a list may hold only its rows.
  return popups && createPortal(<popups.MenuPopup {...opening} {...rest} />, document.body);
}

export function MenuItems({ entries }: Pick<Props, "entries">): ReactNode {
  const popups = usePopups(true);
  return popups && entries.map((entry) => entry && <popups.MenuItem key={entry.label} {...entry} />);
}
