import { useEffect, useEffectEvent } from "react";

export const MOD = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

const TYPING = "input, textarea, [contenteditable]";
const POPUP = "[role=dialog], [role=alertdialog], [role=menu], [role=listbox]";

/** Keys are `event.key` in lower case, after `mod+` for Ctrl or ⌘. Bare keys never act while typing. */
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target instanceof Element ? event.target : document.body;
    const mod = event.ctrlKey || event.metaKey;
    if (event.defaultPrevented || event.altKey || target.closest(POPUP)) return;
    if (document.querySelector(".modal")) return;
    if (!mod && target.closest(TYPING)) return;
    const shortcut = shortcuts[`${mod ? "mod+" : ""}${event.key.toLowerCase()}`];
    if (!shortcut) return;
    event.preventDefault();
    shortcut();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => press(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
