import { useEffect, useEffectEvent } from "react";
import { EDIT_KEYS, SHORTCUTS, type Shortcut } from "./shortcutTable";
import { type Store, savedText } from "./store";

const IS_MAC = navigator.userAgent.includes("Mac");
export const MOD = IS_MAC ? "⌘" : "Ctrl";

const TYPING = "input:not([type=checkbox], [type=radio]), textarea, [contenteditable]";
const POPUP = "[role=dialog], [role=alertdialog], [role=menu], [role=listbox]";

const KEY_NAMES: Record<string, string> = {
  mod: MOD,
  alt: IS_MAC ? "⌥" : "Alt",
  escape: "Esc",
  arrowup: "↑",
  arrowdown: "↓",
  arrowleft: "←",
  arrowright: "→",
  pageup: "PgUp",
  pagedown: "PgDn",
  plus: "+",
};

/** The keys that the user has chosen in place of the defaults, by shortcut, as JSON. */
export const chosenKeys: Store<string> = savedText("shortcuts");

type Chosen = Partial<Record<Shortcut, string[]>>;

let parsed: { text: string; chosen: Chosen } = { text: "", chosen: {} };

function chosen(): Chosen {
  const text = chosenKeys.get();
  if (text !== parsed.text) parsed = { text, chosen: parseChosen(text) };
  return parsed.chosen;
}

function parseChosen(text: string): Chosen {
  const isKeys = (keys: unknown): boolean =>
    Array.isArray(keys) && keys.every((key) => typeof key === "string");
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text)).filter(([, keys]) => isKeys(keys)));
  } catch {
    // Nothing is saved, or it is damaged. Either way the defaults apply.
    return {};
  }
}

export function keysOf(shortcut: Shortcut): string[] {
  return chosen()[shortcut] ?? SHORTCUTS[shortcut].keys;
}

/** Keys equal to the defaults are not saved, so that they follow a later release's defaults. */
export function chooseKeys(shortcut: Shortcut, keys: string[]): void {
  const isDefault = keys.join(" ") === SHORTCUTS[shortcut].keys.join(" ");
  const text = JSON.stringify({ ...chosen(), [shortcut]: isDefault ? undefined : keys });
  chosenKeys.set(text === "{}" ? "" : text);
}

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/**
 * Names a key press, as in `j`, `?`, `shift+arrowdown` or `mod+alt+shift+r`, where `mod` is Ctrl or ⌘.
 * A symbol or a digit never has `shift`, since layouts differ in which of them need it.
 */
export function pressOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press): string {
  // ⌥ and layouts such as Russian give other characters for the letter keys.
  const isForeign = key.length === 1 && key > "~" && /^Key[A-Z]$/.test(code);
  const name = (isForeign ? code.slice(3) : ({ " ": "space", "+": "plus" }[key] ?? key)).toLowerCase();
  const isSymbol = name === "plus" || /^[^a-z]$/.test(name);
  const held = [(ctrlKey || metaKey) && "mod", altKey && "alt", shiftKey && !isSymbol && "shift"];
  return [...held.filter(Boolean), name].join("+");
}

export function isPressOf(shortcut: Shortcut, event: Press): boolean {
  return keysOf(shortcut).includes(pressOf(event));
}

/** Whether a press can be told apart from typing, so that it also acts in a text box and from the menu bar. */
export function actsWhileTyping(press: string): boolean {
  if (press in EDIT_KEYS) return false;
  return press.startsWith("mod+") || /(^|\+)f\d+$/.test(press);
}

/** Writes a press for the user, as in `Ctrl Shift R`. */
export function spell(press: string, separator = " "): string {
  const capitalised = (part: string): string => part.charAt(0).toUpperCase() + part.slice(1);
  return press
    .split("+")
    .map((part) => KEY_NAMES[part] ?? capitalised(part))
    .join(separator);
}

/** A tooltip such as `Timeline (I)`, with the present keys. Call it while rendering. */
export function hint(label: string, shortcut: Shortcut): string {
  const [first] = keysOf(shortcut);
  return first ? `${label} (${spell(first, "+")})` : label;
}

/** The present keys as a value for `aria-keyshortcuts`. */
export function ariaKeys(shortcut: Shortcut): string | undefined {
  const named = keysOf(shortcut).map((press) => press.replace("mod+", IS_MAC ? "meta+" : "control+"));
  return named.join(" ") || undefined;
}

/**
 * Binds shortcuts for as long as the component is mounted. A `false` or missing handler leaves its keys free.
 * Nothing acts under a dialog or in a menu, and bare keys do not act while typing.
 */
export function useShortcuts(handlers: Partial<Record<Shortcut, (() => unknown) | false>>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target instanceof Element ? event.target : document.body;
    if (event.defaultPrevented || target.closest(POPUP) || document.querySelector(".modal")) return;
    const press = pressOf(event);
    if (!actsWhileTyping(press) && target.closest(TYPING)) return;
    for (const [shortcut, handler] of Object.entries(handlers)) {
      if (!handler || !keysOf(shortcut as Shortcut).includes(press)) continue;
      event.preventDefault();
      handler();
      return;
    }
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
